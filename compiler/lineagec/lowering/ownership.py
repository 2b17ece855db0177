"""Which member of a workspace owns each node. A member's `external` speaks only for that member."""

from collections.abc import Iterable, Sequence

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

    def settle(self, expansions: Iterable[Expansion]) -> None:
        """Give each member what its inputs and copies made, even where another member listed it first."""
        builder = self._builder
        for item, places in list(builder.restated.items()):
            for origin in list(places) if isinstance(item, Node) else ():
                owner = builder.owners[file_id(origin)]
                if isinstance(item, Node) and owner.input and not owner.external:
                    self._claim(item, origin)
        for flow, pairings, _, _ in expansions:
            for pairing in pairings if flow.options.strategy is Strategy.COPY else ():
                for node in filter(lambda each: each.external, [pairing.target, *pairing.written()]):
                    self._claim(node, flow.origin)
        for parent in builder.graph.parents():
            self._settle_children(parent)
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

    def _settle_children(self, parent: Node) -> None:
        strays: dict[Origin, list[str]] = {}
        for node in parent.children.values():
            if not node.external:
                continue
            member, owner = self._member(node.origin), self._builder.graph.owner(node)
            if node not in self._is_external:  # It was made, and took `external` from its parent.
                node.external = (
                    owner.external
                    or node.resource is not parent.resource
                    or self._says_external(node, member)
                )
            elif node.leaf and not parent.external and member != self._member(parent.origin):
                strays.setdefault(node.origin, []).append(node.name)
        if strays and any(not leaf.external for leaf in parent.leaves()):
            for origin, names in strays.items():
                message = (
                    f"`{parent.path}` belongs to `{self._member(parent.origin)}`, which gives it no column"
                )
                self._builder.problems.add(
                    Code.CONFLICTING_DECLARATION,
                    origin,
                    f"{message} {listing(names, 'or')}",
                    hint="another member's table needs no declaration: refer to it by its path",
                    note=Note(parent.origin, "it is declared here"),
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
