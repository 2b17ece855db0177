"""The characters that spell a name or a path in its file, and how another would be spelled there."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

import yaml

from lineagec.diagnostics.sources import SourceFile
from lineagec.editing.edits import Edit, edited
from lineagec.editing.grammar_tokens import NAME, PATH
from lineagec.model.origin import offset
from lineagec.model.paths import name_and_type
from lineagec.syntax.document import Text
from lineagec.syntax.grammar.printer import grammar_name, grammar_path
from lineagec.syntax.yaml.printer import yaml_scalar

_PROPERTIES = re.compile(r"(?:[&!]\S*\s+(?:#.*\s+)*)*")
_NOT_PLAIN = re.compile(r'^@|["\[{]')
_PATH, _NAME = re.compile(PATH), re.compile(NAME)
_PATH_IN_DOUBLE_QUOTES = re.compile(r'(?:\\".*?\\"|[^\s,(){}"\\\]\[]|\[[^\]]*\])+')


class Scalar(NamedTuple):
    start: int
    """Past its anchor."""
    end: int
    value: str
    style: str
    in_brackets: bool

    def respelled(self, value: str) -> Edit:
        """In the quotes that it has, if they can hold the value."""
        if self.style in ("'", '"') and value.isprintable():
            return Edit(self.start, self.end, self.style + self.escaped(value) + self.style)
        ending = "\n" if self.style in ("|", ">") else ""
        return Edit(self.start, self.end, yaml_scalar(value, in_brackets=self.in_brackets) + ending)

    def escaped(self, text: str) -> str:
        if self.style == '"':
            return text.replace("\\", "\\\\").replace('"', '\\"')
        return text.replace("'", "''") if self.style == "'" else text


class Spelling:
    def __init__(self, file: SourceFile) -> None:
        self._text = file.text
        self._scalars = {} if file.is_grammar else dict(_scalars(file.text))
        self._starts = list(self._scalars)

    def scalar_around(self, position: int) -> Scalar | None:
        """None in a `.lineage` file."""
        found = bisect_right(self._starts, position)
        return self._scalars[self._starts[found - 1]] if found else None

    def extent(self, text: Text, *, literal: bool = False) -> tuple[int, int]:
        start = offset(text.origin)
        scalar = self.scalar_around(start)
        if scalar and scalar.value == text.text:
            return scalar.start, scalar.end
        pattern = _PATH
        if literal and not text.text.endswith("]"):
            pattern = _NAME  # A column's type may follow it.
        if scalar and scalar.style == '"':
            start -= self._text[start - 1] == "\\"
            pattern = _PATH_IN_DOUBLE_QUOTES
        found = pattern.match(self._text, start)
        return found.span() if found else (start, start)

    def segment_extents(self, text: Text, segments: Sequence[str]) -> list[tuple[int, int]]:
        """Of each name, without its quotes and type. A name that has escapes takes all that is left."""
        position, end = self.extent(text)
        extents = []
        for name, type_name in map(name_and_type, segments):
            start = self._text.find(name, position, end)
            extents.append((position, end) if start < 0 else (start, start + len(name)))
            position = position if start < 0 else start + len(name) + len(type_name or "")
        return extents

    def replaced(self, text: Text, new: str, *, literal: bool = False) -> Edit:
        """`new` is a name, or a path as YAML holds it."""
        scalar = self.scalar_around(offset(text.origin))
        if scalar and scalar.value == text.text:
            return scalar.respelled(new)
        spelled = grammar_name(new) if literal else grammar_path(new)
        return Edit(*self.extent(text, literal=literal), scalar.escaped(spelled) if scalar else spelled)

    def requoted(self, edits: Iterable[Edit]) -> list[Edit]:
        """A flow that is plain text in YAML takes quotes once a name in it needs them."""
        groups: dict[Scalar | None, list[Edit]] = {}
        for edit in edits:
            scalar = self.scalar_around(edit.start)
            inside = scalar and not scalar.style and (scalar.start, scalar.end) != edit[:2]
            groups.setdefault(scalar if inside else None, []).append(edit)
        result = groups.pop(None, [])
        for scalar, own in groups.items():
            if scalar and any(_NOT_PLAIN.search(edit.text) for edit in own):
                changed = edited(self._text[: scalar.end], own)[scalar.start :]
                own = [Edit(scalar.start, scalar.end, "'" + changed.replace("'", "''") + "'")]
            result += own
        return result


def _scalars(text: str) -> Iterator[tuple[int, Scalar]]:
    """By where an origin would point. A YAML alias stands for the scalar that it names."""
    events: Iterator[Any] = iter(yaml.CBaseLoader(text).get_event, None)
    anchored: dict[str, Scalar] = {}
    in_brackets = [False]
    with suppress(yaml.YAMLError):  # Such a file has no Document to ask about.
        for event in events:
            start, end = event.start_mark.index, event.end_mark.index
            if isinstance(event, yaml.CollectionStartEvent):
                in_brackets.append(bool(event.flow_style))
            elif isinstance(event, yaml.CollectionEndEvent):
                in_brackets.pop()
            elif isinstance(event, yaml.AliasEvent) and event.anchor in anchored:
                yield start, anchored[event.anchor]
            elif isinstance(event, yaml.ScalarEvent):
                properties = _PROPERTIES.match(text, start, end)
                first = properties.end() if properties else start
                scalar = Scalar(first, end, event.value, event.style or "", in_brackets[-1])
                if event.anchor:
                    anchored[event.anchor] = scalar
                yield start, scalar
