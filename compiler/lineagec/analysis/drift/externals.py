"""How the project's external nodes differ from the export's, and the flows that this breaks."""

from collections.abc import Iterable, Mapping, Sequence

from lineagec.analysis.drift.pulls import PulledFile
from lineagec.diagnostics.codes import Code
from lineagec.diagnostics.problems import Nearest, Note, Problems
from lineagec.diagnostics.wording import listing
from lineagec.formats.manta import manta_attributes
from lineagec.importing.manta.losses import value_sets
from lineagec.importing.manta.run import DATA_TYPE
from lineagec.inputs.manta.pulled import identity
from lineagec.inputs.manta.repository import Repository
from lineagec.model.graph import Graph, Node
from lineagec.model.origin import Origin, file_id

_UPDATE = "`lineagec drift --update` pulls it again"


class Comparison:
    """Only the topmost difference of a branch is reported."""

    def __init__(
        self, export: Repository, pulled: Sequence[PulledFile], selected: set[Node], problems: Problems
    ) -> None:
        """`selected` are the export's nodes whose every child was pulled."""
        self._export, self._selected, self._problems = export, selected, problems
        self._pulled_files = {file_id(each.file.start) for each in pulled}
        self._scanned = {key: value for each in pulled for key, value in each.pull.scanned.items()}
        self._faults: dict[Node, tuple[Node, str]] = {}
        """For each node whose edges would miss, the node at fault and what has become of it."""
        self.counterparts: dict[Node, Node] = {}
        """Ours to the export's."""

    def compare(self, graph: Graph) -> None:
        self._compare_children(None, None, [resource.root for resource in graph.resources])
        for resource in graph.resources:
            for node in filter(self.counterparts.__contains__, resource.root.walk()):
                theirs = self.counterparts[node]
                if node.external:
                    self._compare_attributes(graph, node, theirs)
                if node.children or theirs.children:
                    self._compare_children(node, theirs, list(node.children.values()))
        self._report_broken_flows(graph)

    def _compare_children(self, parent: Node | None, theirs: Node | None, children: Sequence[Node]) -> None:
        left = self._pair_exactly(theirs, children)
        removed = []
        for node in children:
            if node in self.counterparts:
                continue
            if alike := left.get(node.name.casefold()):
                alike.sort(key=lambda each: (each.name == node.name, each.type == node.type))
                self._report_changed(node, alike.pop())
            elif node.external and node.leaf:
                removed.append(node)
                self._break(node, "is gone")
            else:
                for gone in _topmost_external(node):
                    self._report_gone(gone, left.values() if gone is node else ())
        if parent and theirs and parent.external:
            added = [each for group in left.values() for each in group]
            if theirs not in self._selected:  # Whoever lists columns by hand has listed a table's.
                added = [each for each in added if not each.children and parent.is_table]
            self._report_children(parent, added, removed)
        else:
            for node in removed:
                self._report_gone(node, [])

    def _pair_exactly(self, theirs: Node | None, children: Sequence[Node]) -> dict[str, list[Node]]:
        """Returns the export's other children, by folded name. One that only a link names fits any type."""
        unpaired = {(each.name, each.type): each for each in self._export.children(theirs)}
        for node in children:
            if found := unpaired.pop((node.name, node.type), None) or unpaired.pop((node.name, ""), None):
                self.counterparts[node] = found
        left: dict[str, list[Node]] = {}
        for each in unpaired.values():
            left.setdefault(each.name.casefold(), []).append(each)
        return left

    def _report_changed(self, node: Node, theirs: Node) -> None:
        if not _topmost_external(node):
            return
        self.counterparts[node] = theirs
        hint = (
            "Manta merges on the exact name and type, so a build would make a second node; write the export's"
        )
        if node.name != theirs.name:
            self._report(Code.EXTERNAL_RECASED, node, f"is `{theirs.name}` in the export", hint)
        if node.type != theirs.type:
            change = f"has the type {theirs.type} in the export, not {node.type}"
            self._report(Code.EXTERNAL_RETYPED, node, change, hint)

    def _report_gone(self, node: Node, others: Iterable[list[Node]]) -> None:
        hint = Nearest(
            node.name,
            lambda: [each.name for group in others for each in group],
            "remove it, or export the whole repository",
        )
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

    def _compare_attributes(self, graph: Graph, node: Node, theirs: Node) -> None:
        """What a source adds need not be in Manta yet. What was pulled must be just the same."""
        now = value_sets(self._export.attributes.get(theirs, {}))
        declared = value_sets(manta_attributes(node.details))
        if not now and not declared and not self._scanned:
            return
        before = {
            name: values for name, values in declared.items() if name in now and not values <= now[name]
        }
        if any(file_id(origin) in self._pulled_files for origin in graph.places(node)):
            scanned = value_sets(self._scanned.get(identity(node), {}))
            if DATA_TYPE in declared:
                scanned.setdefault(DATA_TYPE, declared[DATA_TYPE])
            names = [name for name in {**scanned, **now} if name not in declared or name == DATA_TYPE]
            before |= {name: scanned.get(name, set()) for name in names}
        if changes := _changes(before, now):
            message = f"the attributes of `{node.path}` have changed: {'; '.join(changes)}"
            hint = self._hint(node, "write what the export has")
            self._problems.add(Code.EXTERNAL_ATTRIBUTES, node.origin, message, hint=hint, focus=node.name)

    def _hint(self, node: Node, otherwise: str | Nearest) -> str | Nearest:
        return _UPDATE if file_id(node.origin) in self._pulled_files else otherwise

    def _report_broken_flows(self, graph: Graph) -> None:
        by_flow: dict[Origin, dict[Node, str]] = {}
        for edge in graph.edges if self._faults else ():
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
    found, pending = [], [top]
    for node in pending:
        if node.external:
            found.append(node)
        else:
            pending += node.children.values()
    return found


def _changes(before: Mapping[str, set[str]], now: Mapping[str, set[str]]) -> list[str]:
    def worded(values: set[str]) -> str:
        return listing(sorted(values)) or "not set"

    return [
        f"`{name}` was {worded(values)}, and is {worded(now.get(name, set()))}"
        for name, values in sorted(before.items())
        if values != now.get(name, set())
    ]
