"""Keeping the routes that run through tables and columns which the scripts drop in the end."""

from collections.abc import Iterator, Mapping, Sequence, Set

from lineagec.inputs.sink import InputFlow, facts
from lineagec.model.details import Field, Rendered, field_values
from lineagec.model.graph import Node
from lineagec.model.template import EdgeType


def bypassed(flows: Sequence[InputFlow], dropped: Set[Node], heirs: Mapping[Node, Node]) -> list[InputFlow]:
    """Return the flows with each route through dropped nodes as one flow.

    What nothing feeds got its rows outside the input. Its heir, which now has its name, stands for it.
    """
    feeding: dict[Node, list[InputFlow]] = {}
    for flow in flows:
        if flow.target in dropped:
            feeding.setdefault(flow.target, []).append(flow)

    def into(node: Node) -> list[InputFlow]:
        if node.leaf:
            return [*feeding.get(node, ()), *feeding.get(node.table, ())]
        columns = (flow for leaf in node.leaves() for flow in feeding.get(leaf, ()) if flow.source)
        wholes = (flow._replace(source=flow.source and flow.source.table, details={}) for flow in columns)
        return [*feeding.get(node, ()), *wholes]

    def routes(last: InputFlow) -> Iterator[InputFlow]:
        pending, seen = [last], set()
        for flow in pending:
            if flow.source is None or flow.source not in dropped:
                if flow.source is not flow.target and (flow.source or flow.type is EdgeType.DIRECT):
                    yield flow
            elif (flow.source, flow.type) not in seen:
                seen.add((flow.source, flow.type))
                before = into(flow.source)
                pending += [_joined(each, flow) for each in before]
                if flow.source in heirs and not any(each.type is EdgeType.DIRECT for each in before):
                    pending.append(flow._replace(source=heirs[flow.source]))

    kept = [
        route
        for flow in flows
        if flow.target not in dropped
        for route in (routes(flow) if flow.source in dropped else [flow])
    ]
    sourced = {flow.target for flow in kept if flow.source and flow.type is EdgeType.DIRECT}
    stated = {flow.target for flow in flows if flow.source is None}
    return [
        flow
        for flow in kept
        if flow.source or flow.target in stated or (flow.target.leaf and flow.target not in sourced)
    ]


def _joined(first: InputFlow, second: InputFlow) -> InputFlow:
    earlier = (*second.earlier, first.origin)
    joined = second._replace(source=first.source, job=second.job or first.job, earlier=earlier)
    if EdgeType.FILTER in (first.type, second.type):
        return joined._replace(type=EdgeType.FILTER, details={})
    inners, outers = (field_values(each.details, Field.LOGIC) for each in (first, second))
    inner, outer = " or ".join(inners), " or ".join(outers)
    logic = f"{outer}, where {first.target.name} is {inner}" if inner and outer else inner or outer
    return joined._replace(details=facts(second.origin, logic=Rendered(logic, [*outers, *inners])))
