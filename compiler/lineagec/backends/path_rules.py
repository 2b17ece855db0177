"""Settings that are keyed by a path, and hold for everything below it."""

from collections.abc import Iterator, Sequence

from lineagec.backends.target import Build
from lineagec.diagnostics.codes import Code
from lineagec.diagnostics.problems import Nearest, Problems
from lineagec.lowering.variables import PathReader
from lineagec.model.graph import Node
from lineagec.queries.lookup import look_up
from lineagec.syntax.document import Text
from lineagec.syntax.values import Map


class PathRules:
    def __init__(self, written: Map | None, build: Build, problems: Problems) -> None:
        self.rules: dict[Node, Map] = {}
        for path, rule, origin, _ in written.entries() if written else ():
            for node in nodes_at(Text(path, origin), build, problems):
                if self.rules.setdefault(node, rule) is not rule:
                    problems.add(Code.DUPLICATE_KEY, origin, f"there is a rule for `{node.path}` already")

    def above(self, node: Node) -> Iterator[tuple[Node, Map]]:
        """Yield the rules that cover a node, each with the node that it is written for, the nearest first."""
        each: Node | None = node
        while each is not None:
            if each in self.rules:
                yield each, self.rules[each]
            each = each.parent

    def setting(self, node: Node, name: str) -> str | None:
        """Return its value in the nearest rule that gives it."""
        return next((rule[name] for _, rule in self.above(node) if name in rule), None)


def nodes_at(path: Text, build: Build, problems: Problems) -> Sequence[Node]:
    """Return the nodes that the key of a setting means, or report why there are none."""
    reader = PathReader(build.project.variables, problems)
    segments = reader.segments(path._replace(text=path.text.strip("/") or path.text))
    if segments is None:
        return ()
    nodes, rest = look_up(build.graph.roots, segments)
    if not rest:
        return nodes
    if build.only_own and not look_up(build.compiled.roots, segments).rest:
        return ()
    choices = [child for node in nodes for child in node.children.values()] if nodes else build.graph.roots
    hint = Nearest(rest[0], lambda: [node.name for node in choices])
    message = f"the rule for `{path.text}` covers nothing: there is no `{rest[0]}`"
    problems.add(Code.UNKNOWN_NODE, path.origin, message, hint=hint, focus=rest[0])
    return ()
