"""Text that YAML cuts in two without a word: inside brackets or braces, a comma ends an unquoted value."""

from collections.abc import Callable, Iterable
from itertools import islice
from typing import Any

from lineagec.diagnostics.codes import Code
from lineagec.model.origin import Origin, offset
from lineagec.syntax.brackets import open_brackets
from lineagec.syntax.reading import Reading
from lineagec.syntax.values import Seq, make_seq

_Entry = tuple[Any, Any, Origin, Origin]
_MOST_PIECES = 100


def rejoin_cut_values(entries: list[_Entry], reading: Reading) -> list[_Entry]:
    """`{amount: decimal(18,2)}` has the extra key `2)`."""
    pieces = [
        key if value is None and _is_unquoted(key, origin, reading) else None
        for key, value, origin, _ in entries
    ]
    rejoined: list[_Entry] = []
    remaining = enumerate(entries, 1)
    for following, (key, value, key_origin, origin) in remaining:
        if _is_unquoted(value, origin, reading) and (rest := _rest(value, pieces, following, open_brackets)):
            value = _report(value, rest, "a key", origin, reading)
            _skip(remaining, len(rest))
        rejoined.append((key, value, key_origin, origin))
    return rejoined


def rejoin_cut_items(items: Seq, reading: Reading) -> Seq:
    """`[id, Amount (EUR, net)]` has the extra name `net)`."""
    pieces = [item if _is_unquoted(item, origin, reading) else None for item, origin in items.entries()]
    rejoined: list[tuple[Any, Origin]] = []
    remaining = enumerate(items.entries(), 1)
    for following, (item, origin) in remaining:
        if pieces[following - 1] and (rest := _rest(item, pieces, following, _open_parentheses)):
            item = _report(item, rest, "another entry", origin, reading)
            _skip(remaining, len(rest))
        rejoined.append((item, origin))
    return make_seq(0, rejoined)


def _is_unquoted(value: Any, origin: Origin, reading: Reading) -> bool:
    return isinstance(value, str) and reading.file.text[offset(origin)] not in "\"'"


def _open_parentheses(text: str) -> int:
    """In a name, unlike a data type, `<` and `>` are not brackets."""
    return text.count("(") - text.count(")")


def _rest(text: str, pieces: list[str | None], start: int, left_open: Callable[[str], int]) -> list[str]:
    """The pieces from `start` on that close the brackets which the text leaves open, if there are such."""
    rest: list[str] = []
    depth = left_open(text)
    for piece in pieces[start : start + _MOST_PIECES] if depth > 0 else ():
        if depth <= 0 or piece is None:
            break
        rest.append(piece)
        depth += left_open(piece)
    return rest if depth == 0 else []


def _report(first: str, rest: list[str], taken_for: str, origin: Origin, reading: Reading) -> str:
    """Returns the text as it was typed, so that the hint can be pasted."""
    text, end = reading.file.text, offset(origin)
    for piece in (first, *rest):
        end = max(end, text.find(piece, end) + len(piece))
    typed = text[offset(origin) : end]
    whole = typed if typed.startswith(first) and "\n" not in typed else ",".join([first, *rest])
    message = f"YAML cuts `{whole}` at the comma, and takes `{rest[-1]}` for {taken_for}"
    reading.problems.add(
        Code.INVALID_VALUE, origin, message, hint=f'put it in quotes: "{whole}"', focus=whole
    )
    return whole


def _skip(remaining: Iterable[Any], count: int) -> None:
    list(islice(remaining, count))
