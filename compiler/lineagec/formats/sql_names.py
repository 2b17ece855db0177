"""The names that can still be told from SQL which could not be parsed."""

import re

_QUOTED = r'"[^"]+"|`[^`]+`|\[[^\]]+\]'
_QUALIFIER = rf"(?>(?:{_QUOTED}|[^\s.(]+)\.+)"
NAME = rf"\s+(?:IF\s+(?:NOT\s+)?EXISTS\s+|ONLY\s+)*{_QUALIFIER}*({_QUOTED}|[\w$#@]+)"
"""What follows a keyword such as TABLE. Its group is the name without its qualifiers."""
WRITTEN_TABLE = re.compile(
    rf"\b(?:TABLE|VIEW|INTO(?!\s+TABLE\s)|UPDATE|MERGE(?!\s+INTO)){NAME}", re.IGNORECASE
)


def names_in(pattern: re.Pattern[str], text: str) -> set[str]:
    return {name.strip('"`[]').casefold() for name in pattern.findall(text)}
