"""Checking plain values against a JSON Schema.

jsonschema-rs decides, since it is hundreds of times faster. Only where it says no is jsonschema asked why.
"""

from typing import Any

from lineagec.model.span import Span
from lineagec.syntax.reading import Reading
from lineagec.syntax.schemas import decider


def validate(value: Any, span: Span, schema: str, reading: Reading) -> bool:
    """Report each part that does not fit the schema, and take it out. False if nothing is left to use."""
    if decider(schema).is_valid(value):
        return True
    from lineagec.syntax.schema_errors import prune_invalid

    return prune_invalid(value, span, schema, reading)
