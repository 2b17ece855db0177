"""Checking plain values against a JSON Schema.

jsonschema-rs decides, since it is hundreds of times faster. Only where it says no is jsonschema asked why.
"""

from typing import Any

from lineagec.model.origin import Origin
from lineagec.syntax.reading import Reading
from lineagec.syntax.schemas import fast_validator


def validate(value: Any, origin: Origin, schema: str, reading: Reading) -> bool:
    """Report each part that does not fit the schema, and take it out. False if nothing is left to use."""
    if fast_validator(schema).is_valid(value):
        return True
    from lineagec.syntax.schema_errors import prune_invalid

    return prune_invalid(value, origin, schema, reading)
