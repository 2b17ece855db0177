"""What a flow comes to, before any edge is made."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, product
from typing import Any, NamedTuple

from lineagec.model.details import Details
from lineagec.model.graph import Node
from lineagec.model.origin import Origin
from lineagec.syntax.document import FlowDeclaration


class Feed(NamedTuple):
    """One entry of `columns`, resolved. Without sources, the column is generated."""

    target: Node
    sources: Sequence[Node]
    origin: Origin
    details: Details


class Pairs:
    """Sources and their targets, as two lists: a tuple for each pair would take four times the memory."""

    __slots__ = ("sources", "targets")

    def __init__(self, sources: Sequence[Node] = (), targets: Sequence[Node] = ()) -> None:
        self.sources, self.targets = sources, targets

    def __iter__(self) -> Iterator[tuple[Node, Node]]:
        return zip(self.sources, self.targets, strict=True)

    def __len__(self) -> int:
        return len(self.sources)


class Pairing(NamedTuple):
    """A flow between some sources and one target: a table, a leaf, or any node that is joined whole."""

    sources: Sequence[Node]
    target: Node
    pairs: Pairs = Pairs()
    crossed: tuple[Sequence[Node], Sequence[Node]] = ((), ())
    """Each of the first joins each of the second."""
    feeds: Sequence[Feed] = ()
    filters: Sequence[tuple[Node, Origin]] = ()

    @classmethod
    def of_two(cls, source: Node, target: Node) -> "Pairing":
        return cls((source,), target, Pairs((source,), (target,)))

    def matched(self) -> Iterable[tuple[Node, Node]]:
        """What the strategy joins."""
        sources, targets = self.crossed
        if not sources:
            return self.pairs
        return chain(self.pairs, (pair for pair in product(sources, targets) if pair[0] is not pair[1]))

    def fed(self) -> list[Node]:
        """The columns that get a source. One may be listed more than once."""
        columns = list(self.pairs.targets)
        sources, targets = self.crossed
        if sources:
            columns += [target for target in targets if any(source is not target for source in sources)]
        if self.feeds:
            columns += [feed.target for feed in self.feeds if feed.sources]
        return columns

    def written(self) -> list[Node]:
        """Each column that is fed or generated, once."""
        return list(dict.fromkeys([*self.fed(), *(feed.target for feed in self.feeds)]))

    def edge_count(self) -> int:
        """Worked out without expanding anything, so that limits can refuse it quickly."""
        sources, targets = self.crossed
        count = len(self.pairs.sources) + len(sources) * len(targets)
        if self.feeds:
            count += sum(len(feed.sources) for feed in self.feeds)
        if self.filters:
            count += len(self.filters) * len(self.written())
        return count


class OneEdge(Sequence[Pairing]):
    """The pairings of a flow from a column to a column that has no options.

    Generated sources have such a flow for every edge, so its Pairing is made only for those who ask.
    """

    __slots__ = ("source", "target")

    def __init__(self, source: Node, target: Node) -> None:
        self.source, self.target = source, target

    def __len__(self) -> int:
        return 1

    def __getitem__(self, index: Any) -> Any:
        return (Pairing.of_two(self.source, self.target),)[index]


class Expansion(NamedTuple):
    flow: FlowDeclaration
    pairings: Sequence[Pairing]
    job: Node | None = None
    unpaired: Sequence[Node] = ()
    """Source tables that found no partner."""


def columns_of(nodes: Sequence[Node]) -> list[Node]:
    """The columns of all these as one list. A leaf is a list of one."""
    columns: list[Node] = []
    for node in nodes:
        columns += [node] if node.leaf else node.leaves()
    return columns
