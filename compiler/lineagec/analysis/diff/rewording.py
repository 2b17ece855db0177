"""Edits to SQL that leave the graph as it was, such as another constant in a WHERE or in a variable.

They are found as fingerprints find them, so that the gate and an approval agree on what a change is.
"""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import chain, takewhile, zip_longest

from lineagec.analysis.diff.side import edited_files
from lineagec.diagnostics.sources import Passage, SourceFile
from lineagec.model.details import Field
from lineagec.model.graph import Edge, Node
from lineagec.model.template import FILTER_TYPES
from lineagec.pipeline import Compilation
from lineagec.queries.compare import (
    Changed,
    Changes,
    Comparison,
    Difference,
    Item,
    add_differences,
    kept_edges,
)
from lineagec.queries.wording import Tokens

SQL = "SQL"
UNREAD = "unread part"
_CONTEXT = 4
_MOST_TOKENS = 12


class _Version:
    """The SQL of the base or of the head. A passage is shown at filters or at values, but not at both."""

    def __init__(self, compilation: Compilation, edited: set[SourceFile]) -> None:
        self.edited = edited
        fingerprints = compilation.approvals.fingerprints
        self.wording, self.gaps = fingerprints.wording, fingerprints.gaps
        self._at_filters = cache(self._find_conditions)
        self._at_values = cache(self._find_other_passages)

    def passages(self, item: Edge | Node) -> list[Passage]:
        """A filter shows its conditions, and other code only if no edge that carries the value does."""
        target = item.target if isinstance(item, Edge) else item
        rest = _lacking(self.wording.passages(item), self._at_filters(target))
        if isinstance(item, Edge) and item.type in FILTER_TYPES:
            return [*self.wording.conditions(item), *_lacking(rest, self._at_values(target))]
        return rest

    def _find_conditions(self, target: Node) -> set[Tokens]:
        return _tokens(
            each for edge in self.gaps.edges.into(target) for each in self.wording.conditions(edge)
        )

    def _find_other_passages(self, target: Node) -> set[Tokens]:
        values = (edge for edge in self.gaps.edges.into(target) if edge.type not in FILTER_TYPES)
        return _tokens(chain(self.wording.passages(target), *map(self.wording.passages, values)))


def add_rewordings(comparison: Comparison, base: Compilation, head: Compilation) -> None:
    """Add the nodes and edges whose SQL was edited to those that the comparison lists as changed."""
    if not any(file.sql for file in head.project.sources.files):
        return
    in_base, in_head = _edited_sql(base, head), _edited_sql(head, base)
    if not in_base and not in_head:
        return
    before, after = _Version(base, in_base), _Version(head, in_head)
    nodes, edges, kept = comparison
    explained = {*_with_new_logic(nodes), *_with_new_logic(edges)}

    def reworded_edges() -> Iterator[Changed[Edge]]:
        for old, new in kept_edges(base.graph.edges, head.graph.edges, kept):
            if new.type in FILTER_TYPES or explained.isdisjoint((new, new.target)):
                yield Changed(old, new, _in_sql(old, new, before, after))

    def reworded_nodes() -> Iterator[Changed[Node]]:
        for old, new in kept.items():
            found = _in_sql(old, new, before, after) if new.generated and new not in explained else ()
            yield Changed(old, new, (*found, *_in_unread(old, new, before, after)))

    add_differences(edges, reworded_edges())
    add_differences(nodes, reworded_nodes())


def _edited_sql(compilation: Compilation, other: Compilation) -> set[SourceFile]:
    return {file for file in edited_files(compilation.project.sources, other.project.sources) if file.sql}


def _with_new_logic(changes: Changes[Item]) -> Iterator[Item]:
    for _, item, differences in changes.changed:
        if any(each.name == Field.LOGIC.value for each in differences):
            yield item


def _in_sql(old: Item, new: Item, before: _Version, after: _Version) -> tuple[Difference, ...]:
    """Lineage that moves between a source and an input is compared as the graph has it."""
    old_files, new_files = before.wording.files(old), after.wording.files(new)
    is_edited = old_files & before.edited or new_files & after.edited
    if not (old_files and new_files and is_edited) or before.wording.of(old) == after.wording.of(new):
        return ()
    was, now = before.passages(old), after.passages(new)
    gone, come = _lacking(was, _tokens(now)), _lacking(now, _tokens(was))
    if not gone and not come:  # The same statements may be in another order, or one may be repeated.
        alike = _shared_start([each.tokens for each in was], [each.tokens for each in now])
        gone, come = was[alike : alike + 1], now[alike : alike + 1]
    if not gone and not come:
        return ()
    return (Difference(SQL, False, _texts(gone), _texts(come), (come or gone)[0].start, not come),)


def _in_unread(old: Node, new: Node, before: _Version, after: _Version) -> Iterator[Difference]:
    was = {each.tokens: each.warning for each in before.gaps.unread_about(old) if each.tokens}
    now = {each.tokens: each.warning for each in after.gaps.unread_about(new) if each.tokens}
    for gone, come in zip_longest(sorted(was.keys() - now), sorted(now.keys() - was), fillvalue=()):
        start = max(0, _shared_start(gone, come) - _CONTEXT)
        place = (now[come] if come else was[gone]).origin
        yield Difference(UNREAD, False, _excerpt(gone, start), _excerpt(come, start), place, not come)


def _tokens(passages: Iterable[Passage]) -> set[Tokens]:
    return {each.tokens for each in passages}


def _texts(passages: Iterable[Passage]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(each.text for each in passages))


def _lacking(passages: Iterable[Passage], known: set[Tokens]) -> list[Passage]:
    return [each for each in passages if each.tokens not in known]


def _shared_start(one: Sequence[object], other: Sequence[object]) -> int:
    """Return how many items the two start with alike."""
    return len(list(takewhile(lambda pair: pair[0] == pair[1], zip(one, other, strict=False))))


def _excerpt(tokens: Tokens, start: int) -> tuple[str, ...]:
    end = start + _MOST_TOKENS
    words = [*["…"] * (start > 0), *tokens[start:end], *["…"] * (len(tokens) > end)]
    return (" ".join(words),) if tokens else ()
