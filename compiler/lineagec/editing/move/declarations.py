"""Moving declarations under their new parent, and adding the ones that a move makes necessary."""

from collections.abc import Sequence
from functools import cache

from lineagec.diagnostics.sources import SourceFile, line_start
from lineagec.editing.edits import Edit, Extent, column_of, edited, edited_part, insertion, shifted
from lineagec.editing.index import Mention
from lineagec.editing.move.editors import editor_of
from lineagec.editing.move.references import segments_from_node
from lineagec.editing.move.relocation import Relocation
from lineagec.editing.slots import Part, Slot
from lineagec.model.graph import Node
from lineagec.model.origin import offset
from lineagec.model.paths import join_path
from lineagec.syntax.document import Columns, NodeBody


class DeclarationMover:
    """The edits that a move makes in one file. A declaration stays in its file."""

    def __init__(self, relocation: Relocation, file: SourceFile, edits: Sequence[Edit]) -> None:
        self._relocation = relocation
        self._index = relocation.index
        self._file = file
        self._editor = editor_of(file)
        self._edits = list(edits)
        self._without_parent: dict[Node, list[str]] = {}
        """These declarations need a new declaration of their resource around them."""
        self._insertion_point = cache(self._find_insertion_point)

    def move(self, mention: Mention) -> None:
        relocation, slot, text = self._relocation, mention.slot, self._file.text
        above = relocation.ancestry_of(relocation.node)[:-1]
        start = offset(slot.text.origin)
        if slot.part is Part.COLUMN:
            self._move_column(slot, above)
            return
        sibling, between = self._insertion_point(tuple(above))
        path = join_path([*relocation.segments(between), *segments_from_node(relocation, mention)])
        self._edits.append(self._index.spelling(self._file).replaced(slot.text, path))
        if lines := self._editor.declaration(start):
            taken = self._take(lines, Extent(lines.start - 1, lines.end))
            taken = shifted("\n" + taken, -column_of(text, start))[1:]
        else:
            extent, removed, ending = self._editor.inline_declaration(start)
            line = text[line_start(text, start) : start]
            taken = shifted(self._take(extent, removed), len(line.lstrip()) - len(line)) + ending
        self._put(taken, sibling, above[0])

    def declare(self, node: Node) -> None:
        chain = self._relocation.ancestry_of(node.table)
        columns = (
            Columns([node.name], [0], {node.name: NodeBody(details=node.details)}) if node.leaf else Columns()
        )
        sibling, path = self._insertion_point_of_table(chain)
        self._put(self._editor.node(path, NodeBody(columns=columns)), sibling, chain[0])

    def text(self) -> str:
        resources = [each for each in self._index.mentions_in(self._file) if each.slot.part is Part.RESOURCE]
        edits = list(self._edits)
        for root, nodes in self._without_parent.items():
            beside = resources and all(root not in each.nodes for each in resources)
            after = self._editor.declaration(offset(resources[-1].slot.text.origin)) if beside else None
            edits.append(
                self._editor.resource(join_path(self._relocation.segments([root])), "\n".join(nodes), after)
            )
        return edited(self._file.text, edits)

    def _move_column(self, slot: Slot, above: Sequence[Node]) -> None:
        relocation, editor, start = self._relocation, self._editor, offset(slot.text.origin)
        self._edits.append(
            self._index.spelling(self._file).replaced(slot.text, relocation.name, literal=True)
        )
        column = self._take(*editor.column(start))
        mentions = self._index.mentions_in(self._file)
        others = [m.slot for m in mentions if m.slot.part is Part.COLUMN and m.nodes[0].parent is above[-1]]
        if others and (edit := editor.add_column(offset(others[-1].text.origin), column, start)):
            self._edits.append(edit)
            return
        sibling, path = self._insertion_point_of_table(above)
        self._put(editor.table(path, column, start), sibling, above[0])

    def _take(self, extent: Extent, removed: Extent) -> str:
        """Remove a declaration, and return its text with the edits that fall inside it."""
        inside = dict.fromkeys(edit for edit in self._edits if extent.start <= edit.start < extent.end)
        self._edits = [*(edit for edit in self._edits if edit not in inside), Edit(*removed, "")]
        return edited_part(self._file.text, extent, inside)

    def _insertion_point_of_table(self, chain: Sequence[Node]) -> tuple[Slot | None, str]:
        """Return the declaration that a table's new one follows, and the table's path there."""
        *above, table = chain
        mentions = self._index.declaring(self._file, table)
        # Beside a declaration that the table has, a second would repeat a YAML key.
        declared = any(each.slot.part is Part.NODE and each.nodes[-1] is table for each in mentions)
        sibling, between = (
            (None, above[1:])
            if declared and not self._file.is_grammar
            else self._insertion_point(tuple(above))
        )
        return sibling, join_path(self._relocation.segments([*between, table]))

    def _find_insertion_point(self, above: tuple[Node, ...]) -> tuple[Slot | None, Sequence[Node]]:
        """Return the deepest declaration to follow, and the nodes between its parent and ours."""
        mentions = reversed(self._index.mentions_in(self._file))
        owners = [
            (above.index(parent) + 1, each.slot)
            for each in mentions
            if each.slot.part is Part.NODE and (parent := each.nodes[0].parent) in above
        ]
        for depth, slot in sorted(owners, key=lambda owner: -owner[0]):
            if self._editor.declaration(offset(slot.text.origin)):
                return slot, above[depth:]
        return None, above[1:]

    def _put(self, declaration: str, sibling: Slot | None, root: Node) -> None:
        start = offset(sibling.text.origin) if sibling else None
        if start is not None and (lines := self._editor.declaration(start)):
            self._edits.append(
                insertion(lines.end, shifted(f"\n{declaration}", column_of(self._file.text, start)))
            )
        else:
            self._without_parent.setdefault(root, []).append(declaration)
