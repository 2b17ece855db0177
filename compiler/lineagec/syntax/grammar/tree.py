"""The lossless tree of a text in the grammar: every token, comment and line end, nested by its brackets.

Lark's parser drops comments and stops at a mistake. Any text has this tree, so editing reads it, and so do
the messages that say which bracket was left open.
"""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import dropwhile, takewhile
from operator import attrgetter

CLOSING = {"(": ")", "[": "]", "{": "}"}
OPENING = CLOSING.keys()

_QUOTED = r'"(?:[^"\\\n]|\\.)*+"'
_LONG_TEXT = r'"""(?:[^"\\]|\\[\s\S]|"(?!""))*+"""'
_COMMENT = r"#(?<!\S#).*"
_VARIABLE = r"\$\{\w+\}"
NAME = rf"(?:(?:{_VARIABLE}|[\w.\-$@#]|[^\x00-\x7f\s])++|{_QUOTED})"
_SEGMENT = rf'{NAME}(?:\[(?:{_QUOTED}|[^\[\]"\n]+)\])?'
PATH = rf"/?{_SEGMENT}(?:/{_SEGMENT})*"
_TOKEN = rf"({_COMMENT})|{_LONG_TEXT}|(?<=[ \t])(?:-(?:\w+-)?>|<-)(?!\S)|{PATH}|\S|\n"
_UNBRACKETED = r'[^"#$(){}\[\]]*+'
_TEXT_OR_BRACKET = re.compile(
    rf"(?:{_LONG_TEXT}|{_QUOTED}|{_COMMENT}|{_VARIABLE}|([(){{}}\[\]])){_UNBRACKETED}"
)
_start = attrgetter("start")


@dataclass(eq=False, slots=True)
class GrammarToken:
    text: str
    start: int
    end: int
    """An opening bracket ends where the bracket that closes it does."""
    is_comment: bool
    parent: GrammarToken | None
    """The opening bracket that this token stands in, or that it closes."""
    children: list[GrammarToken] = field(default_factory=list)
    """The tokens directly inside an opening bracket, apart from comments."""


class GrammarTree:
    def __init__(self, text: str) -> None:
        self.tokens: list[GrammarToken] = []
        """All of them, in the order of the text. Only spaces lie between them."""
        self._top: list[GrammarToken] = []
        parent: GrammarToken | None = None
        for found in re.finditer(_TOKEN, text):
            token = GrammarToken(found[0], *found.span(), found[1] is not None, parent)
            self.tokens.append(token)
            if parent and token.text in CLOSING.values():
                parent.end, parent = token.end, parent.parent
            elif not token.is_comment:
                (parent.children if parent else self._top).append(token)
                parent = token if token.text in OPENING else parent
        self.comments = [token for token in self.tokens if token.is_comment]

    def statement_at(self, start: int) -> list[GrammarToken]:
        """Return the first token from this position on, and its siblings up to the end of their line."""
        parent = self.tokens[bisect_left(self.tokens, start, key=_start)].parent
        siblings = parent.children if parent else self._top
        rest = (siblings[at] for at in range(bisect_left(siblings, start, key=_start), len(siblings)))
        rest_of_line = dropwhile(lambda token: token.text == "\n", rest)
        return list(takewhile(lambda token: token.text != "\n", rest_of_line))


def brackets_in(text: str) -> Iterator[tuple[str, int]]:
    """Yield each bracket outside quotes and comments. Every compilation asks, so this builds no tree."""
    return ((found[1], found.start()) for found in _TEXT_OR_BRACKET.finditer(text) if found[1])


def unclosed_brackets(text: str) -> list[tuple[str, int]]:
    """Return the brackets that the text leaves open, with their positions. The innermost is last."""
    opened: list[tuple[str, int]] = []
    for bracket, position in brackets_in(text):
        if bracket in OPENING:
            opened.append((bracket, position))
        elif opened:
            opened.pop()
    return opened


def is_closed(text: str, opening: int) -> bool:
    """Return True if the bracket at this position is closed by one of its own kind."""
    depth = 0
    for bracket, _ in brackets_in(text[opening:]):
        depth += 1 if bracket in OPENING else -1
        if depth == 0:
            return bracket == CLOSING[text[opening]]
    return False
