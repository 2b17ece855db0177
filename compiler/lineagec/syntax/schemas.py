"""The bundled JSON Schemas, and the check of plain values against them.

jsonschema-rs decides, since it is hundreds of times faster. Only where it says no is jsonschema asked why.
"""

import json
from functools import cache
from typing import Any

import jsonschema_rs

from lineagec.bundled import SCHEMAS
from lineagec.model.origin import Origin
from lineagec.syntax.values import Reading


def schema_names() -> list[str]:
    return sorted(path.name.removesuffix(".schema.json") for path in SCHEMAS.glob("*.schema.json"))


def schema_text(name: str) -> str:
    return (SCHEMAS / f"{name}.schema.json").read_text(encoding="utf-8")


@cache
def load_schema(name: str) -> dict[str, Any]:
    schema: dict[str, Any] = json.loads(schema_text(name))
    return schema


@cache
def fast_validator(name: str, reference: str | None = None) -> jsonschema_rs.Validator:
    """Return a validator for a whole schema, or for one `#/definitions/...` in it."""
    schema = load_schema(name)
    if reference:
        schema = {"$ref": reference, "definitions": schema["definitions"]}
    return jsonschema_rs.Draft7Validator(schema, offline=True)


def validate(value: Any, origin: Origin, schema: str, reading: Reading) -> bool:
    """Report and remove each part that does not fit the schema. Return False if nothing is left to use."""
    if fast_validator(schema).is_valid(value):
        return True
    from lineagec.syntax.schema_errors import prune_invalid

    return prune_invalid(value, origin, schema, reading)
