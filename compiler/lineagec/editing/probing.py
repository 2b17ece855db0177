"""What kind of place the cursor is in, in text that is half written.

A marker is typed at the cursor, with whatever finishes the statement, and the parser says where it lands.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from lineagec.diagnostics.problems import Problems
from lineagec.diagnostics.sources import SourceFile, line_end, line_start
from lineagec.editing.edits import with_text
from lineagec.editing.slots import Slot, slots_in
from lineagec.syntax.document import Document
from lineagec.syntax.grammar.tree import CLOSING, OPENING, brackets_in
from lineagec.syntax.parse import parse_source

MARKER = "lineagecCursor"

_REST_OF_NAME = re.compile(r"[\w.\-$@]*")


class Probe(NamedTuple):
    text: str
    """Of the whole file, with the marker."""
    slot: Slot


def probe(file: SourceFile, position: int) -> Probe | None:
    for text in dict.fromkeys(_finished(file, position)):
        if slot := marked_slot(parse_source(with_text(file, text), Problems())):
            return Probe(text, slot)
    return None


def marked_slot(document: Document) -> Slot | None:
    return next((slot for slot in slots_in(document) if MARKER in slot.text.text), None)


def end_of_name(text: str, position: int) -> int:
    found = _REST_OF_NAME.match(text, position)
    return found.end() if found else position


def _finished(file: SourceFile, position: int) -> Iterator[str]:
    text, start, end = file.text, line_start(file.text, position), line_end(file.text, position)
    above, below = text[:start], text[end:]
    head, tail = text[start:position] + MARKER, text[end_of_name(text, position) : end]
    head += '"' * ((head + tail).count('"') % 2)
    line = head + tail
    yield above + line + below
    if file.is_grammar:
        for longer in (line, f"{line} -> _", f"{line} <- _"):
            yield above + longer + _closers(longer) + below
            # Of the brackets that are open at the cursor, the innermost may never be closed.
            unclosed = len(_closers(above + longer + below))
            yield above + longer + "\n".join(_closers(above + longer)[:unclosed]) + below
    else:
        for longer in (line, f"{line} -> _", f"{line}:", f"{line}, to: _"):
            yield above + longer + _closers(longer) + below
        indent = " " * (len(line) - len(line.lstrip(" -")))
        yield from (f"{above}{line}{_closers(line)}\n{indent}{key}: _{below}" for key in ("to", "from"))


def _closers(text: str) -> str:
    opened: list[str] = []
    for bracket, _ in brackets_in(text):
        if bracket in OPENING:
            opened.append(CLOSING[bracket])
        elif opened:
            opened.pop()
    return "".join(reversed(opened))
