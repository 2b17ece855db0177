"""Which member of a workspace owns each node. A member's `external` speaks only for that member."""

from collections.abc import Container, Iterable, Sequence

from lineagec.diagnostics.codes import Code
from lineagec.diagnostics.problems import Note
from lineagec.diagnostics.wording import listing
from lineagec.lowering.builder import Builder
from lineagec.lowering.flows.expansion import Expansion
from lineagec.macroedges.matching import Strategy
from lineagec.model.graph import Node
from lineagec.model.origin import Origin, file_id
from lineagec.model.template import LEAF_ROLE_IN
from lineagec.syntax.document import Text


class Ownership:
    """A node's origin is moved into its owner's file, since that is how a Graph knows the owner."""

    def __init__(self, builder: Builder) -> None:
        self._builder = builder
        self._is_external: dict[Node, dict[str, bool]] = {}
        """For each declared node, what each member that declares it says."""

    def declare(self, node: Node, above: Node | None, said: Sequence[tuple[Origin, Text | None]]) -> None:
        """`said` has each declaration's place and `external`. Where there is none, `above` decides."""
        by_member: dict[str, list[tuple[Origin, Text | None]]] = {}
        for each in said:
            by_member.setdefault(self._member(each[0]), []).append(each)
        inherited = self._is_external.get(above, {}) if above else {}
        is_external = self._is_external[node] = {}
        for member, own in by_member.items():
            text = self._builder.agreed((external for _, external in own), "external", node)
            is_external[member] = (
                text.text == "true" if text else inherited.get(member, bool(above and above.external))
            )
        owning = [own[0][0] for member, own in by_member.items() if not is_external[member]]
        node.external = not owning
        if owning and self._member(owning[0]) != self._member(node.origin):
            self._move(node, owning[0])
        if owning[1:]:
            self._builder.shared[node] = owning[1:]

    def settle(self, expansions: Iterable[Expansion], open_tables: Container[Node]) -> None:
        """Give each member what its inputs and copies made, even where another member listed it first.

        Of `open_tables`, the inputs know only the columns that they mention.
        """
        builder = self._builder
        for item, places in list(builder.restated.items()):
            if not isinstance(item, Node):
                continue
            for origin in list(places):
                owner = builder.owners[file_id(origin)]
                if owner.input and not owner.external:
                    self._claim(item, origin)
        for flow, pairings, _, _ in expansions:
            for pairing in pairings if flow.options.strategy is Strategy.COPY else ():
                for node in (pairing.target, *pairing.written()):
                    self._claim_copy(node, flow.origin)
        made_by_via = set(builder.job_leaves)
        for parent in builder.graph.parents():
            self._settle_children(parent)
            if not parent.external and not builder.graph.owner(parent).external:
                self._report_further_columns(parent, made_by_via, is_open=parent in open_tables)
        for node, others in builder.shared.items():
            if not node.leaf and (node.is_table or node.role in LEAF_ROLE_IN) and node.parent is not None:
                self._report_two_owners(node, others[0])

    def _claim(self, node: Node, origin: Origin) -> None:
        member = self._member(origin)
        if node.external and not self._says_external(node, member):
            node.external = False
            self._move(node, origin)
        elif not node.external and member != self._member(node.origin):
            self._builder.shared.setdefault(node, []).append(origin)

    def _claim_copy(self, node: Node, origin: Origin) -> None:
        """A column is its table's owner's, even if another member's copy of it ran first."""
        if node.external:
            self._claim(node, origin)
        elif self._member(node.table.origin) == self._member(origin) != self._member(node.origin):
            self._move(node, origin)

    def _settle_children(self, parent: Node) -> None:
        for node in parent.children.values():
            if node.external and node not in self._is_external:  # It took `external` from its parent.
                owner = self._builder.graph.owner(node)
                node.external = (
                    owner.external
                    or node.resource is not parent.resource
                    or self._says_external(node, owner.project)
                )

    def _report_further_columns(self, table: Node, made_by_via: Container[Node], *, is_open: bool) -> None:
        """Where the owner lists no columns, others may mention some, but not make them."""
        graph, member = self._builder.graph, self._member(table.origin)
        others = [leaf for leaf in table.leaves() if self._member(leaf.origin) != member]
        if not others or table in self._builder.shared:  # Two owners are reported as such.
            return
        own = set(table.leaves()).difference(others)
        is_listed = not is_open and any(not leaf.external and leaf not in made_by_via for leaf in own)
        further: dict[Origin, list[str]] = {}
        for leaf in others:
            owner = graph.owner(leaf)
            is_mention = leaf.external or owner.input or leaf in made_by_via or is_open
            # The reader of an input reports a source that adds to the table which it defines.
            is_reported = graph.owner(table).input and not owner.input and leaf not in made_by_via
            if (is_listed or not is_mention) and not owner.external and not is_reported:
                further.setdefault(leaf.origin, []).append(leaf.name)
        for origin, names in further.items():
            self._builder.problems.add(
                Code.CONFLICTING_DECLARATION,
                origin,
                f"`{table.path}` belongs to `{member}`, which gives it no column {listing(names, 'or')}",
                hint=f"only `{member}` can add a column; others refer to its columns by their paths",
                note=Note(table.origin, "it is declared here"),
            )

    def _says_external(self, node: Node, member: str) -> bool:
        said = (self._is_external.get(each, {}).get(member) for each in reversed(node.ancestry()))
        return next((each for each in said if each is not None), False)

    def _report_two_owners(self, table: Node, other: Origin) -> None:
        members = listing([self._member(table.origin), self._member(other)])
        hint = "one member declares a table; the others refer to it by its path, or mark theirs `external`"
        message = f"`{table.path}` is declared by the members {members}"
        self._builder.problems.clash(Code.CONFLICTING_DECLARATION, table.origin, other, message, hint=hint)

    def _move(self, node: Node, origin: Origin) -> None:
        places = self._builder.graph.places(node)
        node.origin, self._builder.restated[node] = origin, [each for each in places if each != origin]

    def _member(self, origin: Origin) -> str:
        return self._builder.owners[file_id(origin)].project
