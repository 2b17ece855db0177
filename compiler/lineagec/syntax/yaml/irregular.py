"""The reader's slow path: merge keys, repeated keys, keys that are not text, and values cut at a comma."""

from collections.abc import Callable, Iterable
from itertools import islice
from typing import Any

from lineagec.diagnostics.codes import Code
from lineagec.diagnostics.problems import Note
from lineagec.model.origin import Origin, offset
from lineagec.syntax.values import Map, Reading, Seq, make_map, make_seq, open_brackets

_Entry = tuple[Any, Any, Origin, Origin]
_MOST_PIECES = 100


def irregular_map(items: list[Any], origins: list[Origin], reading: Reading, *, in_braces: bool) -> Map:
    reported = len(reading.problems)
    entries: list[_Entry] = list(zip(items[::2], items[1::2], origins[::2], origins[1::2], strict=True))
    if in_braces:
        entries = rejoin_cut_values(entries, reading)
    kept: dict[str, _Entry] = {}
    written_at: dict[str, Origin] = {}
    for entry in entries:
        key, value, key_origin, value_origin = entry
        if not isinstance(key, str):
            hint = "put a name that starts with `[` or `{` in quotes"
            reading.problems.add(Code.INVALID_VALUE, key_origin, "a key must be text", hint=hint)
            reading.set_aside([key, value])
        elif key in written_at:
            report_repeated_key(key, key_origin, written_at[key], reading)
            reading.set_aside([key, value])
        elif key == "<<" and reading.file.text[offset(key_origin)] == "<":
            written_at[key] = key_origin
            for inherited in _merged_entries(value, value_origin, reading):
                kept.setdefault(inherited[0], inherited)
        else:
            written_at[key], kept[key] = key_origin, entry
    mapping = make_map(0, kept.values())
    mapping.damaged = len(reading.problems) > reported
    return mapping


def report_repeated_key(key: str, origin: Origin, first: Origin, reading: Reading) -> None:
    note = Note(first, "first given here")
    reading.problems.add(Code.DUPLICATE_KEY, origin, f"the key `{key}` is given twice", note=note, focus=key)


def _merged_entries(value: Any, origin: Origin, reading: Reading) -> list[_Entry]:
    maps = value if isinstance(value, list) else [value]
    if all(isinstance(each, Map) for each in maps):
        return [entry for each in maps for entry in each.entries()]
    reading.problems.add(Code.INVALID_VALUE, origin, "`<<` merges a map or a list of maps")
    reading.set_aside(value)
    return []


def rejoin_cut_values(entries: list[_Entry], reading: Reading) -> list[_Entry]:
    """Report and mend a value that a comma cut: `{amount: decimal(18,2)}` has the extra key `2)`."""
    pieces = [
        key if value is None and _is_unquoted(key, origin, reading) else None
        for key, value, origin, _ in entries
    ]
    rejoined: list[_Entry] = []
    remaining = enumerate(entries, 1)
    for following, (key, value, key_origin, origin) in remaining:
        if _is_unquoted(value, origin, reading) and (
            rest := _closing_pieces(value, pieces, following, open_brackets)
        ):
            value = _report_cut(value, rest, "a key", origin, reading)
            _skip(remaining, len(rest))
        rejoined.append((key, value, key_origin, origin))
    return rejoined


def rejoin_cut_items(items: Seq, reading: Reading) -> Seq:
    """Report and mend an item that a comma cut: `[id, Amount (EUR, net)]` has the extra name `net)`."""
    pieces = [item if _is_unquoted(item, origin, reading) else None for item, origin in items.entries()]
    rejoined: list[tuple[Any, Origin]] = []
    remaining = enumerate(items.entries(), 1)
    for following, (item, origin) in remaining:
        if pieces[following - 1] and (rest := _closing_pieces(item, pieces, following, _open_parentheses)):
            item = _report_cut(item, rest, "another entry", origin, reading)
            _skip(remaining, len(rest))
        rejoined.append((item, origin))
    return make_seq(0, rejoined)


def _is_unquoted(value: Any, origin: Origin, reading: Reading) -> bool:
    return isinstance(value, str) and reading.file.text[offset(origin)] not in "\"'"


def _open_parentheses(text: str) -> int:
    """In a name, unlike a data type, `<` and `>` are not brackets."""
    return text.count("(") - text.count(")")


def _closing_pieces(
    text: str, pieces: list[str | None], start: int, left_open: Callable[[str], int]
) -> list[str]:
    """Return the pieces from `start` on that close the brackets which the text leaves open, or none."""
    rest: list[str] = []
    depth = left_open(text)
    for piece in pieces[start : start + _MOST_PIECES] if depth > 0 else ():
        if depth <= 0 or piece is None:
            break
        rest.append(piece)
        depth += left_open(piece)
    return rest if depth == 0 else []


def _report_cut(first: str, rest: list[str], taken_for: str, origin: Origin, reading: Reading) -> str:
    """Report a cut value, and return it as it was typed, so that the hint can be pasted."""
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
