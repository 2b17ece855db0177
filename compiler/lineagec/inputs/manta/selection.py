"""Finds the subtrees that `--select`, or the key `select` of an input, chooses from an export."""

from collections.abc import Iterable, Sequence

from lineagec.diagnostics.wording import did_you_mean, listing
from lineagec.errors import UsageError
from lineagec.model.graph import Graph, Node
from lineagec.model.paths import join_path, name_and_type
from lineagec.queries.lookup import look_below, look_up


def find_top(export: Graph, segments: Sequence[str], *, loosely: bool = False) -> Node:
    """`loosely` follows a node whose case or type has changed."""
    found, rest = look_up(export.roots, segments)
    while rest and len(found) <= 1:
        children = list(found[0].children.values()) if found else export.roots
        name = name_and_type(rest[0])[0].casefold()
        if not (alike := [each for each in children if loosely and each.name.casefold() == name]):
            what = f"`{rest[0]}` in `{found[0].path}`" if found else f"resource `{rest[0]}`"
            raise UsageError(f"the export has no {what}.{did_you_mean(rest[0], (n.name for n in children))}")
        found, rest = look_below(alike, rest[1:])
    if len(found) > 1:
        choices = listing([each.path for each in found], "or")
        raise UsageError(f"`/{join_path(segments)}` could be {choices}; write its type")
    return found[0]


def subtrees(tops: Iterable[Node]) -> set[Node]:
    """Return these nodes, with all above and below them."""
    return {node for top in tops for node in (*top.ancestry(), *top.walk())}
