"""Names, paths and text as the grammar spells them, and back."""

import re
from textwrap import dedent
from unicodedata import category

from lineagec.model.paths import Typed

_QUOTED = r'"(?:[^"\\]|\\.)*+"'
_SEGMENT = re.compile(rf'({_QUOTED}|[^/"\[]+)(?:\[({_QUOTED}|[^\]]+)\])?')
_ESCAPE = re.compile(r'\\(["\\])|\\u\{(10[0-9a-fA-F]{4}|(?!0*[dD][89a-fA-F]..\})[0-9a-fA-F]{1,5})\}')


def unescape(text: str) -> str:
    r"""`\"`, `\\` and `\u{a}` are the escapes. Any other backslash is itself, as in `HOST\new`."""
    return _ESCAPE.sub(lambda found: found[1] or chr(int(found[2], 16)), text)


def long_text(token: str) -> str:
    """Text in triple quotes, less the indentation that its lines share and its outer line breaks."""
    lines = dedent(token[3:-3].removeprefix("\n"))
    return unescape(lines.removesuffix("\n"))


def segments_of(token: str) -> list[str]:
    segments: list[str] = []
    for name, type_name in _SEGMENT.findall(token):
        plain = _unquoted(name)
        segments.append(Typed(plain, _unquoted(type_name), quoted=name[0] == '"') if type_name else plain)
    return segments


def stray_character(token: str) -> int | None:
    """The position of a character that may stand in a name only inside quotes."""
    for segment in _SEGMENT.finditer(token):
        if not segment[1].startswith('"'):
            for position, character in enumerate(segment[1], segment.start()):
                if not character.isascii() and category(character)[0] not in "LMN":
                    return position
    return None


def _unquoted(text: str) -> str:
    return unescape(text[1:-1]) if text.startswith('"') else text
