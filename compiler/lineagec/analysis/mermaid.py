"""Mermaid flowcharts in which any name stays text."""

import re
from collections.abc import Hashable, Iterable, Mapping
from typing import NamedTuple

from lineagec.diagnostics.wording import printable

MOST_EDGES = 500
MOST_CHARACTERS = 50_000
"""Mermaid's default limits, which GitHub keeps. Past either it draws an error."""

# A label is read three times: by Mermaid's lexer, as Markdown, and as HTML.
_SYNTAX = re.compile(
    r"""
      [^\w\ ./,-]
    | (?<![^\W_])[_\ -] | [_\ ](?![^\W_])  # emphasis, a list, or a space that would be dropped
    | (?<=www)\. | \.(?![^\W_])            # a link, or a numbered list
    | (?<=direction)\                      # a statement, even between quotes
    """,
    re.VERBOSE | re.IGNORECASE,
)


class Box(NamedTuple):
    label: str
    style: str = ""
    """A key of the flowchart's `styles`."""


class Arrow(NamedTuple):
    source: Hashable
    target: Hashable
    label: str = ""
    dotted: bool = False


def label(text: str) -> str:
    """Return any text as a label on one line, with its quotes."""
    escaped = _SYNTAX.sub(lambda found: f"#{ord(found[0])};", printable(text) or " ")
    return f'"{escaped}"'


def flowchart(
    boxes: Iterable[tuple[Hashable, Box]], arrows: Iterable[Arrow], styles: Mapping[str, str] | None = None
) -> str:
    """Draw from left to right. Each box comes with the key that arrows call it by, which is not printed.

    `styles` is CSS by class name, and is not escaped.
    """
    ids: dict[Hashable, str] = {}
    lines = []
    for key, box in boxes:
        ids[key] = f"n{len(ids)}"
        lines.append(f"{ids[key]}[{label(box.label)}]{box.style and ':::'}{box.style}")
    for arrow in arrows:
        line = "-.->" if arrow.dotted else "-->"
        text = f"|{label(arrow.label)}|" if arrow.label else ""
        lines.append(f"{ids[arrow.source]} {line}{text} {ids[arrow.target]}")
    lines += [f"classDef {name} {css}" for name, css in (styles or {}).items()]
    return "\n  ".join(["flowchart LR", *lines])
