"""Text in a CSV cell that a spreadsheet must not run as a formula."""

import csv
import io
import re
from collections.abc import Iterable

from lineagec.diagnostics.wording import printable

# Apostrophes count too, so that text which looks guarded already is told apart from text that we guarded.
_FORMULA = re.compile(r"'*(?:[\t\r\n]|\s*[=+\-@\uff1d\uff0b\uff0d\uff20])")


def cell(text: str) -> str:
    """With an apostrophe in front, if a spreadsheet could take it for a formula."""
    return f"'{text}" if _FORMULA.match(text) else text


def uncell(text: str) -> str:
    """The text that `cell` was given."""
    return text[1:] if text.startswith("'") and _FORMULA.match(text, 1) else text


def csv_for_printing(rows: Iterable[Iterable[object]]) -> str:
    """Return rows as CSV with no line end after the last, and with no control character in a cell."""
    text = io.StringIO()
    # Every field is quoted: a spreadsheet that splits at `;` would otherwise start a cell inside a name.
    writer = csv.writer(text, lineterminator="\n", quoting=csv.QUOTE_ALL)
    writer.writerows([cell(printable(str(value))) for value in row] for row in rows)
    return text.getvalue().removesuffix("\n")
