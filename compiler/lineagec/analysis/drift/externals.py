"""Reports how the project's external nodes differ from the export's, and the flows that this breaks."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import filterfalse

from lineagec.diagnostics.codes import Code
from lineagec.diagnostics.problems import Nearest, Note, Problems
from lineagec.diagnostics.wording import listing
from lineagec.formats.manta import manta_attributes
from lineagec.importing.manta.pull import DATA_TYPE, still_selected
from lineagec.importing.manta.pulled_files import PulledFile, identity
from lineagec.model.graph import Graph, Node
from lineagec.model.origin import Origin, file_id
from lineagec.queries.compare import by_first_fit, counterparts
from lineagec.queries.walk import breadth_first

UPDATE_HINT = "`lineagec drift --update` pulls it again"

_LIKELIEST = by_first_fit(
    lambda ours, theirs: ours.name == theirs.name and not theirs.type,  # Only a link names it.
    # A node that is wholly ours need not be in Manta yet, so one that is merely like it is another node.
    lambda ours, theirs: ours.name == theirs.name and bool(_topmost_external(ours)),
    lambda ours, theirs: ours.type == theirs.type and bool(_topmost_external(ours)),
    lambda ours, _: bool(_topmost_external(ours)),
)


def _match(ours: Iterable[Node], theirs: Iterable[Node]) -> list[tuple[Node, Node]]:
    """Pair siblings that have one name and type, as nearly all do, and then the likeliest of the rest."""
    left = {(each.name, each.kind.name): each for each in theirs}
    pairs = {node: left.pop((node.name, node.kind.name), None) for node in ours}
    if left:
        pairs.update(_LIKELIEST([node for node in pairs if not pairs[node]], left.values()))
    return [(node, other) for node, other in pairs.items() if other]


class ExternalsCheck:
    """Only the topmost difference of a branch is reported."""

    def __init__(self, graph: Graph, export: Graph, pulled: Sequence[PulledFile], problems: Problems) -> None:
        self._graph, self._export, self._problems = graph, export, problems
        self._pulled_files = {each.file.id for each in pulled}
        self._scanned = {key: value for each in pulled for key, value in each.scanned.items()}
        tops = {
            top for paths in {each.pull.selected for each in pulled} for top in still_selected(export, paths)
        }
        self._selected = {node for top in tops for node in top.walk()}
        """The export's nodes whose every child was pulled."""
        self._job_leaves = {
            edge.source for edge in graph.edges if edge.external and edge.flow.job is edge.source.parent
        }
        """An external flow's `via` sums up a scanner's work, in leaves that the scanner does not have."""
        self._faults: dict[Node, tuple[Node, str]] = {}
        """For each node whose edges would miss, the node at fault and what has become of it."""
        self.counterparts = dict(counterparts(graph.roots, export.roots, _match))
        """The export's node for each of ours that it has."""

    def run(self) -> None:
        self._check_children(None, self._graph.roots, self._export.roots)
        for node in filter(self.counterparts.__contains__, self._graph.walk()):
            theirs = self.counterparts[node]
            if node.name != theirs.name or node.kind.name != theirs.kind.name:
                self._report_changed(node, theirs)
            if node.external and (node.details or theirs.details or self._scanned):
                self._check_attributes(node, theirs)
            if node.children or theirs.children:
                self._check_children(node, list(node.children.values()), list(theirs.children.values()))
        self._report_broken_flows()

    def _check_children(self, parent: Node | None, ours: Sequence[Node], theirs: Sequence[Node]) -> None:
        paired = set(map(self.counterparts.get, ours))
        unpaired = list(filterfalse(self.counterparts.__contains__, ours))
        own_names = {node.name.casefold() for node in unpaired if not node.external}
        added = [each for each in theirs if each not in paired and each.name.casefold() not in own_names]
        removed = []
        for node in filterfalse(self._job_leaves.__contains__, unpaired):
            if node.external and node.leaf:
                removed.append(node)
                self._break(node, "is gone")
            else:
                for gone in _topmost_external(node):
                    self._report_gone(gone, added if gone is node else ())
        if parent and parent.external:
            if self.counterparts[parent] not in self._selected:
                # Whoever lists a table's columns by hand has listed them all.
                added = [each for each in added if not each.children and parent.is_table]
            self._report_children(parent, added, removed)
        else:
            for node in removed:
                self._report_gone(node, ())

    def _report_changed(self, node: Node, theirs: Node) -> None:
        hint = (
            "Manta merges on the exact name and type, so a build would make a second node; write the export's"
        )
        if node.name != theirs.name:
            self._report(Code.EXTERNAL_RECASED, node, f"is `{theirs.name}` in the export", hint)
        if theirs.type and node.type != theirs.type:
            change = f"has the type {theirs.type} in the export, not {node.type}"
            self._report(Code.EXTERNAL_RETYPED, node, change, hint)

    def _report_gone(self, node: Node, others: Sequence[Node]) -> None:
        otherwise = "remove it, or export the whole repository"
        hint = Nearest(node.name, lambda: [each.name for each in others], otherwise)
        self._report(Code.EXTERNAL_GONE, node, "is not in the export", hint)

    def _report(self, code: Code, node: Node, change: str, hint: str | Nearest) -> None:
        self._break(node, change)
        self._problems.add(
            code, node.origin, f"`{node.path}` {change}", hint=self._hint(node, hint), focus=node.name
        )

    def _break(self, node: Node, change: str) -> None:
        self._faults.update(dict.fromkeys(node.walk(), (node, change)))

    def _report_children(self, parent: Node, added: Sequence[Node], removed: Sequence[Node]) -> None:
        changes = [
            f"{verb} {listing([node.name for node in nodes], most=20)}"
            for verb, nodes in (("has gained", added), ("has lost", removed))
            if nodes
        ]
        if changes:
            message = f"`{parent.path}` {', and '.join(changes)}"
            hint = self._hint(parent, "declare what the export has")
            self._problems.add(Code.EXTERNAL_CHILDREN, parent.origin, message, hint=hint, focus=parent.name)

    def _check_attributes(self, node: Node, theirs: Node) -> None:
        """What a source adds need not be in Manta yet. What was pulled must be just the same."""
        now, declared = (_value_sets(manta_attributes(each.details)) for each in (theirs, node))
        before = {
            name: values for name, values in declared.items() if name in now and not values <= now[name]
        }
        if any(file_id(origin) in self._pulled_files for origin in self._graph.places(node)):
            scanned = _value_sets(self._scanned.get(identity(node), {}))
            if DATA_TYPE in declared:
                scanned.setdefault(DATA_TYPE, declared[DATA_TYPE])
            names = [name for name in {**scanned, **now} if name not in declared or name == DATA_TYPE]
            before |= {name: scanned.get(name, set()) for name in names}
        if changes := _changes(before, now):
            message = f"the attributes of `{node.path}` have changed: {'; '.join(changes)}"
            hint = self._hint(node, "write what the export has")
            self._problems.add(Code.EXTERNAL_ATTRIBUTES, node.origin, message, hint=hint, focus=node.name)

    def _hint(self, node: Node, otherwise: str | Nearest) -> str | Nearest:
        return UPDATE_HINT if file_id(node.origin) in self._pulled_files else otherwise

    def _report_broken_flows(self) -> None:
        by_flow: dict[Origin, dict[Node, str]] = {}
        for edge in self._graph.edges if self._faults else ():
            if file_id(edge.flow.origin) in self._pulled_files:  # It goes with its node at the next update.
                continue
            for node, change in filter(None, map(self._faults.get, (edge.source, edge.target))):
                by_flow.setdefault(edge.flow.origin, {})[node] = change
        for flow, causes in by_flow.items():
            (node, change), *others = causes.items()
            message = f"this flow needs `{node.path}`, which {change}"
            hint = f"it also needs {listing([each.path for each, _ in others])}" if others else None
            self._problems.add(
                Code.BROKEN_FLOW, flow, message, hint=hint, note=Note(node.origin, "declared here")
            )


def _topmost_external(top: Node) -> list[Node]:
    nodes = breadth_first([top], lambda node: () if node.external else node.children.values())
    return [node for node in nodes if node.external]


def _value_sets(attributes: Mapping[str, Sequence[str]]) -> dict[str, set[str]]:
    """Manta keeps an attribute's values in no order."""
    return {name: set(values) for name, values in attributes.items()}


def _changes(before: Mapping[str, set[str]], now: Mapping[str, set[str]]) -> list[str]:
    def worded(values: set[str]) -> str:
        return listing(sorted(values)) or "not set"

    return [
        f"`{name}` was {worded(values)}, and is {worded(now.get(name, set()))}"
        for name, values in sorted(before.items())
        if values != now.get(name, set())
    ]
