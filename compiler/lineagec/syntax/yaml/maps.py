"""Maps that need a closer look: merge keys, repeated keys, keys that are not text or have no value."""

from typing import Any

from lineagec.diagnostics.codes import Code
from lineagec.diagnostics.problems import Note
from lineagec.model.origin import Origin, offset
from lineagec.syntax.reading import Reading
from lineagec.syntax.values import Map, make_map
from lineagec.syntax.yaml.commas import rejoin_cut_values

_Entry = tuple[Any, Any, Origin, Origin]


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
