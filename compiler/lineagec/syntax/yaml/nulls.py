"""`plain-null`. Every scalar is text here, but a program that writes `null` means that there is no value."""

from collections.abc import Iterator
from typing import Any

from lineagec.diagnostics.codes import Code
from lineagec.model.details import Field
from lineagec.model.origin import Origin, offset
from lineagec.syntax.values import Map, Reading, Seq

_NULLS = ("null", "Null", "NULL", "~")
_FIELDS = {field.value for field in Field}
_NAMED_THINGS = ("resources", "nodes", "columns", "annotate")


def report_plain_nulls(documents: list[Any], reading: Reading) -> None:
    """The documents must fit the schema. A file with no such word costs only a search of its text."""
    text = reading.file.text
    if not any(word in text for word in _NULLS):
        return
    for document in documents:
        for value, origin in _facts(document, in_flow=False):
            if value in _NULLS and _is_plain(value, text, offset(origin)):
                message = f"this is the text `{value}`, not an empty value"
                hint = "leave the key out to say nothing, or put the word in quotes to mean it"
                reading.problems.add(Code.PLAIN_NULL, origin, message, hint=hint)


def _is_plain(word: str, text: str, start: int) -> bool:
    """It has no quotes, and does not follow the `=` of a flow in the grammar, which has no null."""
    return text.startswith(word, start) and not text[max(start - 2, 0) : start].rstrip().endswith("=")


def _facts(thing: Map, *, in_flow: bool) -> Iterator[tuple[Any, Origin]]:
    """Yield each description, data type, logic and attribute value. A name may well be `null`."""
    for key, value, _, origin in thing.entries():
        if key in _FIELDS:
            yield value, origin
        elif key == "attributes" and value:
            for _, values, _, at in value.entries():
                yield from values.entries() if isinstance(values, Seq) else [(values, at)]
        elif key == "flows" and value:
            for flow in value:
                yield from _facts(flow, in_flow=True)
        elif key in _NAMED_THINGS:
            for body, at in _bodies(value):
                if isinstance(body, Map):
                    yield from _facts(body, in_flow=in_flow)
                elif key == "columns" and not in_flow:
                    yield body, at


def _bodies(named: Map | Seq | None) -> Iterator[tuple[Any, Origin]]:
    for mapping in named if isinstance(named, Seq) else [named]:
        if isinstance(mapping, Map):
            yield from ((body, origin) for _, body, _, origin in mapping.entries())
