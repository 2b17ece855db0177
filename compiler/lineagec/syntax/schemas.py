"""The bundled JSON Schemas, and a fast validator for each."""

import json
from functools import cache
from typing import Any

import jsonschema_rs

from lineagec.bundled import SCHEMAS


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
    """A validator for a whole schema, or for one `#/definitions/...` in it."""
    schema = load_schema(name)
    if reference:
        schema = {"$ref": reference, "definitions": schema["definitions"]}
    return jsonschema_rs.Draft7Validator(schema, offline=True)
