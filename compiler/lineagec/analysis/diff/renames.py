"""Which removed nodes are probably added ones under another name. Where two could be, neither is."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping

from lineagec.model.details import Field, field_values
from lineagec.model.graph import Node
from lineagec.model.template import ALL_EDGE_TYPES, FILTER_TYPES, JOB_ROLES
from lineagec.queries.adjacency import DATA_TYPES, Adjacency
from lineagec.queries.compare import Comparison, counterparts

_ROUNDS = 4
"""One rename can reveal the next, as along a chain of copies. Each round reads every changed edge."""

Signature = Callable[[Node], Hashable]
"""A function that gives what a node keeps through a rename, or None if too little is known of it."""


def find_renames(comparison: Comparison) -> dict[Node, Node]:
    """Return the head's node for each renamed or moved node of the base, and for those below it."""
    if not (comparison.nodes.removed and comparison.nodes.added):
        return {}
    return _Search(comparison).run()


class _Search:
    def __init__(self, comparison: Comparison) -> None:
        self._comparison = comparison
        self._renamed: dict[Node, Node] = {}
        self._in_head = dict(comparison.kept)
        self._unmoved = set(comparison.kept.values())
        self._claimed = set(self._unmoved)
        self._positions: dict[Node, Hashable] = {}
        self._edges = Adjacency([*comparison.edges.removed, *comparison.edges.added], ALL_EDGE_TYPES)

    def run(self) -> dict[Node, Node]:
        signatures = (self._contents, self._name_and_contents, self._neighbours, self._neighbouring_tables)
        for _ in range(_ROUNDS):
            known = len(self._renamed)
            for signature in signatures:
                self._pair_by(signature)
            if len(self._renamed) == known:
                break
        return self._renamed

    def _pair_by(self, signature: Signature) -> None:
        nodes = self._comparison.nodes
        olds = _unique(_with_roots(nodes.removed), self._in_head.__contains__, signature)
        news = _unique(_with_roots(nodes.added), self._claimed.__contains__, signature) if olds else {}
        for key, old in olds.items():
            if (new := news.get(key)) and old not in self._in_head and new not in self._claimed:
                for before, after in [
                    (old, new),
                    *counterparts(old.children.values(), new.children.values()),
                ]:
                    if before not in self._in_head and after not in self._claimed:
                        self._renamed[before] = self._in_head[before] = after
                        self._claimed.add(after)

    def _parent_and_type(self, node: Node) -> Hashable:
        return node.parent and self._in_head.get(node.parent, node.parent), node.type

    def _may_be_renamed_column(self, node: Node) -> bool:
        """Its table must be in both versions. Asking this first spares a rewritten project the search."""
        parent = node.parent
        return not node.children and (parent is None or parent in self._in_head or parent in self._claimed)

    def _contents(self, node: Node) -> Hashable:
        """A renamed table or folder keeps its parent and the names of its children."""
        return (self._parent_and_type(node), frozenset(node.children)) if node.children else None

    def _name_and_contents(self, node: Node) -> Hashable:
        """A moved table keeps its name and the names of its columns."""
        return (node.name, frozenset(node.children)) if node.is_table else None

    def _neighbours(self, node: Node) -> Hashable:
        """A renamed column is joined to the same nodes as before."""
        if not self._may_be_renamed_column(node):
            return None
        ends = frozenset(self._ends(node))
        return (self._parent_and_type(node), ends) if ends else None

    def _neighbouring_tables(self, node: Node) -> Hashable:
        """A column may be renamed together with its copies, or with the job's leaf that is named after it.

        Its neighbours are new too, and known only by their tables. That says less, so it must also have
        kept its data type and its position, and the sources that it has behind a job.
        """
        if not self._may_be_renamed_column(node):
            return None
        ends = frozenset(
            (way, kind, self._roughly(end)) for way, kind, end in self._ends(node) if kind in DATA_TYPES
        )
        if not ends:
            return None
        behind_job = frozenset(
            self._roughly(end)
            for edge in self._edges.into(node)
            if edge.source.role in JOB_ROLES
            for way, _, end in self._ends(edge.source)
            if way == "from"
        )
        datatype = field_values(node.details, Field.DATATYPE)
        return self._parent_and_type(node), ends, behind_job, datatype, self._position(node)

    def _roughly(self, node: Node) -> Hashable:
        return node if node in self._claimed else self._parent_and_type(node)

    def _position(self, node: Node) -> Hashable:
        """Return the last earlier sibling that kept its name, and how far after it this node comes."""
        if node not in self._positions and node.parent:
            anchor, distance = None, 0
            for sibling in node.parent.children.values():
                now = self._in_head.get(sibling, sibling)
                if now in self._unmoved:
                    anchor, distance = now, 0
                distance += 1
                self._positions[sibling] = anchor, distance
        return self._positions.get(node)

    def _ends(self, node: Node) -> Iterator[tuple[str, str, Node]]:
        """A filter reaches every column of a table alike, so being filtered tells none apart."""
        for edge in self._edges.into(node):
            if edge.type not in FILTER_TYPES:
                yield "from", edge.type, self._in_head.get(edge.source, edge.source)
        for edge in self._edges.out_of(node):
            yield "to", edge.type, self._in_head.get(edge.target, edge.target)


def _with_roots(nodes: Iterable[Node]) -> Iterable[Node]:
    """Add the roots above the nodes, so that a resource can be renamed too."""
    return dict.fromkeys(
        each for node in nodes for each in (node.parent, node) if each and (each is node or not each.parent)
    )


def _unique(
    nodes: Iterable[Node], is_paired: Callable[[Node], bool], signature: Signature
) -> Mapping[Hashable, Node]:
    found: dict[Hashable, Node | None] = {}
    for node in nodes:
        if not is_paired(node) and (key := signature(node)) is not None:
            found[key] = None if key in found else node
    return {key: node for key, node in found.items() if node}
