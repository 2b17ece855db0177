"""The tokens of the grammar with their places, comments and line ends included. Any text has them."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from lineagec.syntax.grammar.tree import CLOSING, OPENING

_QUOTED = r'"(?:[^"\\\n]|\\.)*+"'
NAME = rf"(?:(?:\$\{{\w+\}}|[\w.\-$@#]|[^\x00-\x7f\s])++|{_QUOTED})"
_SEGMENT = rf'{NAME}(?:\[(?:{_QUOTED}|[^\[\]"\n]+)\])?'
PATH = rf"/?{_SEGMENT}(?:/{_SEGMENT})*"
_TOKEN = re.compile(
    r"(?P<comment>(?<!\S)#.*)"
    r'|"""(?:[^"\\]|\\[\s\S]|"(?!""))*+"""'
    r"|(?<=[ \t])(?:-(?:\w+-)?>|<-)(?!\S)"
    rf"|{PATH}|\S|\n"
)


class Token(NamedTuple):
    text: str
    start: int
    end: int
    is_comment: bool
    depth: int
    """How many brackets are around it. A bracket is outside itself."""


def grammar_tokens(text: str, start: int = 0) -> Iterator[Token]:
    depth = 0
    for found in _TOKEN.finditer(text, start):
        depth -= found[0] in CLOSING.values()
        yield Token(found[0], *found.span(), found["comment"] is not None, depth)
        depth += found[0] in OPENING


def statement_at(text: str, start: int) -> list[Token]:
    """The tokens of the statement that starts here, without comments."""
    tokens = []
    for token in grammar_tokens(text, start):
        if token.depth < 0 or (token.text == "\n" and token.depth == 0):
            break
        if not token.is_comment:
            tokens.append(token)
    return tokens
