"""Paths as text, and back: `/Resource/node/"a/b"/name[Type]`."""

import re
from collections.abc import Iterable
from typing import Self

_QUOTED = r'"(?:[^"\\]|\\.)*+"'
_TYPE = rf'\[(?P<type>{_QUOTED}|[^\[\]"]+)\]'
_SEGMENT = re.compile(rf'(?:(?P<quoted>{_QUOTED})|(?P<bare>[^/"]+?))(?:{_TYPE})?(?=/|\Z)', re.DOTALL)
_ESCAPE = re.compile(r'\\(["\\])')


class PathError(ValueError):
    """Text that is not a path. Its message is a clause that says why."""


class Typed(str):
    """A segment written `name[Type]`.

    As a string it is the segment as typed, because a reference tries that as a literal name first.
    """

    name: str
    type: str
    quoted: bool

    def __new__(cls, name: str, type: str, *, quoted: bool = False) -> Self:
        self = super().__new__(cls, f"{quote(name) if quoted else name}[{type}]")
        self.name, self.type, self.quoted = name, type, quoted
        return self


class Substituted(str):
    """A name that variables went into. How it was written is the same in every environment."""

    written: str

    def __new__(cls, name: str, written: str) -> Self:
        self = super().__new__(cls, name)
        self.written = written
        return self


def best_spelling(names: Iterable[str]) -> str:
    """Of equal names, return one that variables went into, and the same one whatever their order."""
    return min(names, key=lambda name: (0, name.written) if isinstance(name, Substituted) else (1, ""))


def name_and_type(segment: str) -> tuple[str, str | None]:
    return (segment.name, segment.type) if isinstance(segment, Typed) else (segment, None)


def split_path(text: str) -> list[str]:
    """The segments of a path, with or without its leading slash."""
    text = text.removeprefix("/")
    segments = _scan(text) if '"' in text or "[" in text else text.split("/")
    if "" in segments:
        raise PathError("it has an empty segment")
    return segments


def _scan(text: str) -> list[str]:
    segments: list[str] = []
    position = 0
    while position <= len(text):
        found = _SEGMENT.match(text, position)
        if found is None and text[position : position + 1] not in ("", "/"):
            raise PathError("its double quotes do not enclose a whole segment")
        name = "" if found is None else found["bare"] or _unquote(found["quoted"])
        if found is None or not name:
            return [""]
        if written := found["type"]:
            type_name = _unquote(written) if written.startswith('"') else written
            name = Typed(name, type_name, quoted=not found["bare"]) if type_name else ""
        segments.append(name)
        position = found.end() + 1
    return segments


def quote(text: str) -> str:
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"') + '"'


def _unquote(text: str) -> str:
    return _ESCAPE.sub(r"\1", text[1:-1])


def format_name(name: str) -> str:
    """A name as it stands in a node's path."""
    # An open bracket would take the slash after it for part of a type, such as `Model[ER/Studio]`.
    open_bracket = "[" in name and name.rfind("[") > name.rfind("]")
    return quote(name) if "/" in name or '"' in name or open_bracket else name


def format_type(type_name: str) -> str:
    needs_quotes = any(mark in type_name for mark in '[]"')
    return f"[{quote(type_name) if needs_quotes else type_name}]"


def format_segment(segment: str) -> str:
    """Text that `split_path` reads back as this segment, in a declaration as well as in a reference."""
    name, type_name = name_and_type(segment)
    quoted = "[" in name or (isinstance(segment, Typed) and segment.quoted)
    return (quote(name) if quoted else format_name(name)) + (format_type(type_name) if type_name else "")


def without_variables(text: str) -> str:
    """Path text in which a source reads `${` as those two characters."""
    return text.replace("${", "$${")


def join_path(segments: Iterable[str]) -> str:
    return "/".join(map(format_segment, segments))
