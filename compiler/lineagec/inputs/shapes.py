"""Small JSON Schemas for the parts of another tool's file that an importer reads."""

from collections.abc import Iterator, Sequence
from textwrap import shorten
from typing import Any, NamedTuple

import jsonschema_rs

Schema = dict[str, Any]

TEXT: Schema = {"type": "string"}
NAME: Schema = {"type": "string", "minLength": 1}


class Misfit(NamedTuple):
    path: Sequence[str | int]
    message: str


def record(*required: str, **properties: Schema) -> Schema:
    return {"type": "object", "required": list(required), "properties": properties}


def list_of(item: Schema) -> Schema:
    return {"type": "array", "items": item}


class Shape:
    def __init__(self, schema: Schema) -> None:
        self._validator = jsonschema_rs.Draft7Validator(schema)

    def misfits(self, value: object) -> Iterator[Misfit]:
        try:
            for error in self._validator.iter_errors(value):
                message = error.message if len(error.message) < 100 else f"...{error.message[-70:]}"
                place = "/".join(map(str, error.instance_path))
                yield Misfit(error.instance_path, f"at `{place}`, {message}" if place else message)
        except ValueError as error:  # Nested too deeply, or text that is not Unicode.
            yield Misfit((), shorten(str(error), 100))
