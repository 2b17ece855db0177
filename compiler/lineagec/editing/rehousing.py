"""Taking declarations from their places, and putting them and new ones under the right parent."""

from collections.abc import Sequence

from lineagec.diagnostics.sources import SourceFile, line_start
from lineagec.editing.edits import Edit, column_of, edited, insertion, shifted
from lineagec.editing.index import Mention
from lineagec.editing.relocation import Relocation
from lineagec.editing.repath import segments_from_node
from lineagec.editing.slots import Part, Slot
from lineagec.editing.structure import Extent, Structure
from lineagec.model.graph import Node
from lineagec.model.origin import offset
from lineagec.model.paths import join_path
from lineagec.syntax.document import Columns, NodeBody


class Rehousing:
    """The edits of one file. A declaration stays in its file."""

    def __init__(
        self, relocation: Relocation, file: SourceFile, structure: Structure, edits: Sequence[Edit]
    ) -> None:
        self._relocation = relocation
        self._index = relocation.index
        self._file = file
        self._structure = structure
        self._edits = list(edits)
        self._homeless: dict[Node, list[str]] = {}
        """Declarations that need a new one of their resource around them."""

    def move(self, mention: Mention) -> None:
        relocation, slot, text = self._relocation, mention.slot, self._file.text
        above = relocation.ancestry_of(relocation.node)[:-1]
        start = offset(slot.text.origin)
        if slot.part is Part.COLUMN:
            self._move_column(slot, above)
            return
        sibling, between = self._home(above)
        path = join_path([*relocation.segments(between), *segments_from_node(relocation, mention)])
        self._edits.append(self._index.spelling(self._file).replaced(slot.text, path))
        if lines := self._structure.declaration(start):
            taken = self._take(lines, Extent(lines.start - 1, lines.end))
            taken = shifted("\n" + taken, -column_of(text, start))[1:]
        else:
            extent, removed, ending = self._structure.inline_declaration(start)
            line = text[line_start(text, start) : start]
            taken = shifted(self._take(extent, removed), len(line.lstrip()) - len(line)) + ending
        self._put(taken, sibling, above[0])

    def declare(self, node: Node) -> None:
        chain = self._relocation.ancestry_of(node.table)
        columns = (
            Columns([node.name], [0], {node.name: NodeBody(details=node.details)}) if node.leaf else Columns()
        )
        sibling, path = self._home_of_table(chain)
        self._put(self._structure.node(path, NodeBody(columns=columns)), sibling, chain[0])

    def text(self) -> str:
        resources = [each for each in self._index.mentions_in(self._file) if each.slot.part is Part.RESOURCE]
        edits = list(self._edits)
        for root, nodes in self._homeless.items():
            beside = resources and all(root not in each.nodes for each in resources)
            after = self._structure.declaration(offset(resources[-1].slot.text.origin)) if beside else None
            edits.append(
                self._structure.resource(
                    join_path(self._relocation.segments([root])), "\n".join(nodes), after
                )
            )
        return edited(self._file.text, edits)

    def _move_column(self, slot: Slot, above: Sequence[Node]) -> None:
        relocation, structure, start = self._relocation, self._structure, offset(slot.text.origin)
        self._edits.append(
            self._index.spelling(self._file).replaced(slot.text, relocation.name, literal=True)
        )
        column = self._take(*structure.column(start))
        mentions = self._index.mentions_in(self._file)
        others = [m.slot for m in mentions if m.slot.part is Part.COLUMN and m.nodes[0].parent is above[-1]]
        if others and (edit := structure.add_column(offset(others[-1].text.origin), column, start)):
            self._edits.append(edit)
            return
        sibling, path = self._home_of_table(above)
        self._put(structure.table(path, column, start), sibling, above[0])

    def _take(self, extent: Extent, removed: Extent) -> str:
        """The text, with the edits that fall inside it."""
        start, end = extent
        inside = [edit for edit in self._edits if start <= edit.start < end]
        self._edits = [*(edit for edit in self._edits if edit not in inside), Edit(*removed, "")]
        moved = (Edit(edit.start - start, edit.end - start, edit.text) for edit in inside)
        return edited(self._file.text[start:end], moved)

    def _home_of_table(self, chain: Sequence[Node]) -> tuple[Slot | None, str]:
        """And its path there. Beside a declaration that the table has, a second would repeat a YAML key."""
        *above, table = chain
        mentions = self._index.mentions_in(self._file)
        declared = any(each.slot.part is Part.NODE and each.nodes[-1] is table for each in mentions)
        sibling, between = (None, above[1:]) if declared and not self._file.is_grammar else self._home(above)
        return sibling, join_path(self._relocation.segments([*between, table]))

    def _home(self, above: Sequence[Node]) -> tuple[Slot | None, Sequence[Node]]:
        """The declaration to follow, as deep as this file goes, and the nodes between its parent and ours."""
        mentions = reversed(self._index.mentions_in(self._file))
        owners = [
            (above.index(parent) + 1, each.slot)
            for each in mentions
            if each.slot.part is Part.NODE and (parent := each.nodes[0].parent) in above
        ]
        for depth, slot in sorted(owners, key=lambda owner: -owner[0]):
            if self._structure.declaration(offset(slot.text.origin)):
                return slot, above[depth:]
        return None, above[1:]

    def _put(self, declaration: str, sibling: Slot | None, root: Node) -> None:
        start = offset(sibling.text.origin) if sibling else None
        if start is not None and (lines := self._structure.declaration(start)):
            self._edits.append(
                insertion(lines.end, shifted(f"\n{declaration}", column_of(self._file.text, start)))
            )
        else:
            self._homeless.setdefault(root, []).append(declaration)
