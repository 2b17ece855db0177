"""Maps that need a closer look: merge keys, repeated keys, keys that are not text, text cut at a comma."""

from typing import Any

from lineagec.diagnostics.codes import Code
from lineagec.diagnostics.problems import Note
from lineagec.model.span import Span, offset
from lineagec.syntax.brackets import open_brackets
from lineagec.syntax.reading import Reading
from lineagec.syntax.values import Map, make_map

_Entry = tuple[Any, Any, Span, Span]


def irregular_map(items: list[Any], spans: list[Span], reading: Reading, *, in_braces: bool) -> Map:
    reported = len(reading.problems)
    entries: list[_Entry] = list(zip(items[::2], items[1::2], spans[::2], spans[1::2], strict=True))
    if in_braces:
        entries = _rejoin_cut_text(entries, reading)
    kept: dict[str, _Entry] = {}
    written_at: dict[str, Span] = {}
    for entry in entries:
        key, value, key_span, value_span = entry
        if not isinstance(key, str):
            hint = "put a name that starts with `[` or `{` in quotes"
            reading.problems.add(Code.INVALID_VALUE, key_span, "a key must be text", hint=hint)
            reading.set_aside([key, value])
        elif key in written_at:
            report_repeated_key(key, key_span, written_at[key], reading)
            reading.set_aside([key, value])
        elif key == "<<" and reading.file.text[offset(key_span)] == "<":
            written_at[key] = key_span
            for inherited in _merged_entries(value, value_span, reading):
                kept.setdefault(inherited[0], inherited)
        else:
            written_at[key], kept[key] = key_span, entry
    mapping = make_map(0, kept.values())
    mapping.damaged = len(reading.problems) > reported
    return mapping


def report_repeated_key(key: str, span: Span, first: Span, reading: Reading) -> None:
    note = Note(first, "first given here")
    reading.problems.add(Code.DUPLICATE_KEY, span, f"the key `{key}` is given twice", note=note, focus=key)


def _merged_entries(value: Any, span: Span, reading: Reading) -> list[_Entry]:
    maps = value if isinstance(value, list) else [value]
    if all(isinstance(each, Map) for each in maps):
        return [entry for each in maps for entry in each.entries()]
    reading.problems.add(Code.INVALID_VALUE, span, "`<<` merges a map or a list of maps")
    reading.set_aside(value)
    return []


def _rejoin_cut_text(entries: list[_Entry], reading: Reading) -> list[_Entry]:
    """Inside braces YAML ends a value at a comma, so `{amount: decimal(18,2)}` has the extra key `2)`."""
    rejoined: list[_Entry] = []
    position = 0
    while position < len(entries):
        key, value, key_span, value_span = entries[position]
        rest = _rest_of_text(value, entries, position + 1) if isinstance(value, str) else []
        if rest:
            value = ",".join([value, *rest])
            message = f"YAML cuts `{value}` at the comma, and takes `{rest[-1]}` for a key"
            hint = f'put it in quotes: "{value}"'
            reading.problems.add(Code.INVALID_VALUE, value_span, message, hint=hint, focus=value)
        rejoined.append((key, value, key_span, value_span))
        position += 1 + len(rest)
    return rejoined


def _rest_of_text(text: str, entries: list[_Entry], start: int) -> list[str]:
    """The keys without values that close the brackets which the text leaves open, if there are such."""
    rest: list[str] = []
    depth = open_brackets(text)
    for position in range(start, len(entries)):
        key, value, _, _ = entries[position]
        if depth <= 0 or value is not None or not isinstance(key, str):
            break
        rest.append(key)
        depth += open_brackets(key)
    return rest if depth == 0 else []
