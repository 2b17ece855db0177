"""Settings that are keyed by a path, and hold for everything below it."""

from collections.abc import Iterator, Sequence
from functools import partial

from lineagec.backends.target import Build
from lineagec.diagnostics.codes import Code
from lineagec.diagnostics.problems import Nearest, Problems
from lineagec.lowering.variables import PathReader
from lineagec.model.graph import Node
from lineagec.queries.lookup import fitting
from lineagec.syntax.document import Text
from lineagec.syntax.values import Map


class PathRules:
    def __init__(self, written: Map | None, build: Build, problems: Problems) -> None:
        self.rules: dict[Node, Map] = {}
        self._problems = problems
        self._roots = [resource.root for resource in build.graph.resources]
        reader = PathReader(build.project.variables, problems)
        for path, rule, origin, _ in written.entries() if written else ():
            text = Text(path, origin)
            for node in self._nodes_at(reader.segments(text) or (), text):
                if self.rules.setdefault(node, rule) is not rule:
                    problems.add(Code.DUPLICATE_KEY, origin, f"there is a rule for `{node.path}` already")

    def above(self, node: Node) -> Iterator[tuple[Node, Map]]:
        """The rules that cover a node, each with the node that it is written for, the longest path first."""
        each: Node | None = node
        while each is not None:
            if each in self.rules:
                yield each, self.rules[each]
            each = each.parent

    def _nodes_at(self, segments: Sequence[str], path: Text) -> Sequence[Node]:
        nodes: Sequence[Node] = ()
        for segment in segments:
            found = fitting(segment, partial(self._named, nodes))
            if not found:
                choices = (
                    [child for node in nodes for child in node.children.values()] if nodes else self._roots
                )
                hint = Nearest(segment, [node.name for node in choices].copy)
                message = f"the rule for `{path.text}` covers nothing: there is no `{segment}`"
                self._problems.add(Code.UNKNOWN_NODE, path.origin, message, hint=hint, focus=segment)
                return []
            nodes = found
        return nodes

    def _named(self, parents: Sequence[Node], name: str) -> list[Node]:
        if not parents:
            return [root for root in self._roots if root.name == name]
        return [child for parent in parents for child in parent.children_named(name)]
