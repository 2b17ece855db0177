"""The characters that spell a name or a path in its file, and how another would be spelled there."""

import re
from collections.abc import Iterable, Sequence

from lineagec.diagnostics.sources import SourceFile
from lineagec.editing.edits import Edit, Extent, edited_part
from lineagec.model.origin import offset
from lineagec.model.paths import name_and_type
from lineagec.syntax.document import Text
from lineagec.syntax.grammar.printer import grammar_name, grammar_path
from lineagec.syntax.grammar.tree import NAME, PATH
from lineagec.syntax.yaml.printer import yaml_scalar
from lineagec.syntax.yaml.tree import YamlNode, YamlTree

_NOT_PLAIN = re.compile(r'^@|["\[{]')
_PATH, _NAME = re.compile(PATH), re.compile(NAME)
_PATH_IN_DOUBLE_QUOTES = re.compile(r'(?:\\".*?\\"|[^\s,(){}"\\\]\[]|\[[^\]]*\])+')


class Spelling:
    def __init__(self, file: SourceFile) -> None:
        self._text = file.text
        self._tree = None if file.is_grammar else YamlTree(file.text)

    def scalar_around(self, position: int) -> YamlNode | None:
        """Return the YAML scalar at this position. A `.lineage` file has none."""
        return self._tree.scalar_around(position) if self._tree else None

    def extent(self, text: Text, *, literal: bool = False) -> tuple[int, int]:
        start = offset(text.origin)
        scalar = self.scalar_around(start)
        if scalar and scalar.value == text.text:
            return scalar.value_extent
        pattern = _PATH
        if literal and not text.text.endswith("]"):
            pattern = _NAME  # A column's type may follow it.
        if scalar and scalar.style == '"':
            start -= self._text[start - 1] == "\\"
            pattern = _PATH_IN_DOUBLE_QUOTES
        found = pattern.match(self._text, start)
        return found.span() if found else (start, start)

    def segment_extents(self, text: Text, segments: Sequence[str]) -> list[tuple[int, int]]:
        """Return where each name is, without its quotes and type. One with escapes takes all that is left."""
        position, end = self.extent(text)
        extents = []
        for name, type_name in map(name_and_type, segments):
            start = self._text.find(name, position, end)
            extents.append((position, end) if start < 0 else (start, start + len(name)))
            position = position if start < 0 else start + len(name) + len(type_name or "")
        return extents

    def replaced(self, text: Text, new: str, *, literal: bool = False) -> Edit:
        """Return the edit that spells `new` in place of `text`. It is a name, or a path as YAML holds it."""
        scalar = self.scalar_around(offset(text.origin))
        if scalar and scalar.value == text.text:
            return _respelled(scalar, new)
        spelled = grammar_name(new) if literal else grammar_path(new)
        return Edit(*self.extent(text, literal=literal), _escaped(scalar, spelled) if scalar else spelled)

    def requoted(self, edits: Iterable[Edit]) -> list[Edit]:
        """Return the edits, with quotes around a flow in plain YAML text if a new name in it needs them."""
        groups: dict[YamlNode | None, list[Edit]] = {}
        for edit in edits:
            scalar = self.scalar_around(edit.start)
            inside = scalar and not scalar.style and scalar.value_extent != edit[:2]
            groups.setdefault(scalar if inside else None, []).append(edit)
        result = groups.pop(None, [])
        for scalar, own in groups.items():
            if scalar and any(_NOT_PLAIN.search(edit.text) for edit in own):
                start, end = scalar.value_extent
                changed = edited_part(self._text, Extent(start, end), own)
                own = [Edit(start, end, "'" + changed.replace("'", "''") + "'")]
            result += own
        return result


def _respelled(scalar: YamlNode, value: str) -> Edit:
    """Give a scalar a new value. It keeps its quotes, if they can hold the value."""
    if scalar.style in ("'", '"') and value.isprintable():
        return Edit(*scalar.value_extent, scalar.style + _escaped(scalar, value) + scalar.style)
    ending = "\n" if scalar.style in ("|", ">") else ""
    return Edit(*scalar.value_extent, yaml_scalar(value, in_brackets=scalar.in_brackets) + ending)


def _escaped(scalar: YamlNode, text: str) -> str:
    if scalar.style == '"':
        return text.replace("\\", "\\\\").replace('"', '\\"')
    return text.replace("'", "''") if scalar.style == "'" else text
