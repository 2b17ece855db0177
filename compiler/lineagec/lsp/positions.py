"""Between places in a file, which count code points, and the protocol's, which count the client's units."""

import re
from difflib import SequenceMatcher

from lsprotocol import types
from pygls.workspace import PositionCodec

from lineagec.diagnostics.findings import Location
from lineagec.diagnostics.sources import SourceFile
from lineagec.editing.edits import encoded_like

_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")


class Positions:
    def __init__(self, codec: PositionCodec) -> None:
        self._units = codec.client_num_units

    def offset(self, file: SourceFile, position: types.Position) -> int:
        *above, rest = file.text.split("\n", position.line)
        if len(above) < position.line:
            return len(file.text)
        offset, units = len(file.text) - len(rest), 0
        for character in rest.partition("\n")[0]:
            if (units := units + self._units(character)) > position.character:
                break
            offset += 1
        return offset

    def range(self, file: SourceFile, start: int, end: int) -> types.Range:
        return types.Range(self._position(file, start), self._position(file, end))

    def underlined(self, location: Location) -> types.Range:
        start, end = (
            types.Position(location.line - 1, self._units(location.source_line[: column - 1]))
            for column in (location.column, location.end_column)
        )
        return types.Range(start, end)

    def edits(self, original: bytes, text: str) -> list[types.TextEdit]:
        """Replace only the lines that differ, so that the cursor and the folds stay where they are."""
        old, new = (
            _LINE.findall(each.decode("utf-8-sig")) for each in (original, encoded_like(original, text))
        )

        def start_of(line: int) -> types.Position:
            if line == len(old) and old and not old[-1].endswith(("\r", "\n")):
                return types.Position(line - 1, self._units(old[-1]))
            return types.Position(line, 0)

        return [
            types.TextEdit(types.Range(start_of(first), start_of(last)), "".join(new[new_first:new_last]))
            for change, first, last, new_first, new_last in SequenceMatcher(None, old, new).get_opcodes()
            if change != "equal"
        ]

    def _position(self, file: SourceFile, offset: int) -> types.Position:
        line, column = file.line_and_column(offset)
        return types.Position(line - 1, self._units(file.line(line)[: column - 1]))
