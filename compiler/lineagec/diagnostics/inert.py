"""JSON that a CI runner cannot take for a command, and that reads back as the same value."""

import json


def inert_json(value: object, *, indent: int | None = 2) -> str:
    """Without `indent` it is one line, which Python writes several times faster."""
    return json.dumps(value, indent=indent).replace("##[", r"##\u005b")
