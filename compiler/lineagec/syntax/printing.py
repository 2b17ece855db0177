"""What both printers share: a Document as plain values in their shortest form, and line breaking."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from lineagec.macroedges.matching import DEFAULT_MATCH, MatchOptions
from lineagec.model.details import Details, Field, attributes
from lineagec.model.template import EdgeType
from lineagec.syntax.document import (
    ColumnEntry,
    Columns,
    Document,
    FlowDeclaration,
    NodeBody,
    NodeDeclaration,
    ResourceDeclaration,
    Text,
)

WIDTH = 110
Values = dict[str, Any]


class Block(Values):
    """A map of named things, which reads best with a line for each."""


def document_values(document: Document) -> list[Values]:
    """Return the Document as one map, or as several if it names a resource or an annotated node twice."""
    canvases = Block()
    for name, nodes, hide in document.canvases:
        canvas = canvases.setdefault(name.text, {"nodes": [], "hide": []})
        canvas["nodes"] += _texts(nodes)
        canvas["hide"] += _texts(hide)
    annotations = ((node.text, _details(said)) for node, said in document.annotations)
    first, *later = _blocks((each.name.text, _resource(each)) for each in document.resources) or [Block()]
    notes, *later_notes = _blocks(annotations) or [Block()]
    main = _given(
        layers={
            name.text: {"type": kind.text, "unchecked": "true"} if unchecked else kind.text
            for name, kind, unchecked in document.layers
        },
        resources=first,
        aliases=Block((name.text, path.text) for name, path in document.aliases),
        flows=[_flow(flow) for flow in document.flows],
        annotate=notes,
        canvases=Block((name, _given(**canvas)) for name, canvas in canvases.items()),
    )
    return [
        main,
        *({"resources": resources} for resources in later),
        *({"annotate": each} for each in later_notes),
    ]


def _given(**values: Any) -> Values:
    plain = {key: value.text if isinstance(value, Text) else value for key, value in values.items()}
    return {key: value for key, value in plain.items() if value or value == ""}


def _blocks(entries: Iterable[tuple[str, Any]]) -> list[Block]:
    """A map cannot hold a key twice, so a repeated one starts the next map."""
    blocks: list[Block] = []
    for key, value in entries:
        if not blocks or key in blocks[-1]:
            blocks.append(Block())
        blocks[-1][key] = value
    return blocks


def _texts(values: Sequence[Text]) -> list[str]:
    return [value.text for value in values]


def _one_or_list(values: Sequence[str]) -> str | list[str]:
    return values[0] if len(values) == 1 else list(values)


def _details(details: Details) -> Values:
    if not details:
        return {}
    fields = {field.value: details[field].values[0] for field in Field if field in details}
    return fields | _given(
        attributes={name: _one_or_list(each) for name, each in attributes(details).items()}
    )


def _resource(resource: ResourceDeclaration) -> Values:
    return _given(
        type=resource.type,
        layer=resource.layer,
        template=resource.template,
        levels=_texts(resource.levels),
        holds=resource.holds,
        roles={name.text: role.text for name, role in resource.roles},
        external=resource.external,
        description=resource.description,
        nodes=_nodes(resource.nodes),
    )


def _nodes(nodes: Sequence[NodeDeclaration]) -> Block | list[Block]:
    blocks = _blocks((path.text, _node(body)) for path, body in nodes)
    return blocks[0] if len(blocks) == 1 else blocks


def _node(body: NodeBody) -> Values:
    like = body.like
    return _given(
        type=body.type,
        **{"as": body.alias},
        resource=body.resource,
        external=body.external,
        like=like and ({"node": like.node.text, "edges": "true"} if like.edges else like.node),
        **_details(body.details),
        columns=_columns(body.columns),
        nodes=_nodes(body.nodes),
    )


def _columns(columns: Columns) -> list[str] | Values:
    bodies = {name: values for name, body in columns.bodies.items() if (values := _node(body))}
    return {name: bodies.get(name, {}) for name in columns.names} if bodies else list(columns.names)


def _flow(flow: FlowDeclaration) -> Values:
    options = flow.options
    return _given(
        **{"from": _one_or_list(_texts(flow.sources))},
        to=_one_or_list(_texts(flow.targets)),
        type=None if options.type is EdgeType.DIRECT else options.type.lower(),
        via=options.via,
        map=options.strategy and options.strategy.value,
        external="true" if options.external else None,
        unchecked="true" if options.unchecked else None,
        match=_match(options.match),
        **{"except": _texts(options.excepted)},
        match_tables=_match(options.match_tables),
        except_tables=_texts(options.excepted_tables),
        **_details(options.details),
        columns=Block((entry.target.text, _entry(entry)) for entry in options.columns),
        filter=_texts(options.filters),
    )


def _entry(entry: ColumnEntry) -> Values:
    return _given(**{"from": _one_or_list(_texts(entry.sources))}, **_details(entry.details))


def _match(match: MatchOptions) -> Values:
    return {
        key: "true" if value is True else value if isinstance(value, str) else _one_or_list(value)
        for key, value in match._asdict().items()
        if value != getattr(DEFAULT_MATCH, key)
    }


def wrapped(head: str, items: Sequence[str], tail: str, indent: str) -> Iterator[str]:
    """Yield a list in brackets: on the line of its head if it fits, and else on lines of its own."""
    line = f"{head}{', '.join(items)}{tail}"
    if len(line) <= WIDTH or not items:
        yield line
        return
    yield head
    line = f"{indent}{items[0]},"
    for item in items[1:]:
        if len(line) + len(item) + 2 > WIDTH:
            yield line
            line = f"{indent}{item},"
        else:
            line += f" {item},"
    yield line
    yield indent + tail
