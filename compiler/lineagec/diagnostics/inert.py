"""Output that a CI runner cannot take for a command.

GitHub's runner obeys `::name` at the start of a line, and the older `##[name]` anywhere in one.
"""

import json

from lineagec.diagnostics.wording import printable

COMMAND_MARK = "##["


def inert(text: str) -> str:
    """For a part of a line, not its start."""
    return printable(text).replace(COMMAND_MARK, r"##\x5b")


def inert_json(value: object) -> str:
    """It reads back as the same value."""
    return escape_in_json(json.dumps(value, indent=2))


def escape_in_json(text: str) -> str:
    return text.replace(COMMAND_MARK, r"##\u005b")
