"""JSON that a CI runner cannot take for a command, and that reads back as the same value."""

import json


def inert_json(value: object) -> str:
    return json.dumps(value, indent=2).replace("##[", r"##\u005b")
