"""Text in a CSV cell that a spreadsheet must not run as a formula."""

import re

# Apostrophes count too, so that text which looks guarded already is told apart from text that we guarded.
_FORMULA = re.compile(r"'*(?:[\t\r\n]|\s*[=+\-@\uff1d\uff0b\uff0d\uff20])")


def cell(text: str) -> str:
    """With an apostrophe in front, if a spreadsheet could take it for a formula."""
    return f"'{text}" if _FORMULA.match(text) else text


def uncell(text: str) -> str:
    """The text that `cell` was given."""
    return text[1:] if text.startswith("'") and _FORMULA.match(text, 1) else text
