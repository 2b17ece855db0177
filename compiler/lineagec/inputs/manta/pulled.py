"""The comments by which a file of `--external` remembers its pull.

A scanner's attributes are kept there, since under `attributes` each build would send them back to Manta.
"""

import json
import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from lineagec.errors import UsageError
from lineagec.inputs.manta.repository import Attributes
from lineagec.model.graph import Node
from lineagec.model.paths import format_name

_FIRST_LINE = (
    "# Made by `lineagec import manta --external`. `lineagec drift --update` rewrites it: do not edit it."
)
_COMMENT = re.compile(r"^# (select|scanned): (.*)$", re.MULTILINE)


class Pull(NamedTuple):
    selected: tuple[str, ...]
    """Empty if it took everything."""
    scanned: dict[str, Attributes]
    """By `identity`."""


def identity(node: Node) -> str:
    """A path that does not change when another file declares a namesake."""
    return "".join(f"/{format_name(each.name)}[{each.type}]" for each in node.ancestry())


def header(selected: Sequence[str]) -> str:
    return "".join([f"{_FIRST_LINE}\n", *(f"# select: {json.dumps(path)}\n" for path in selected), "\n"])


def footer(scanned: Iterable[tuple[Node, Attributes]]) -> str:
    records = (
        [identity(node), {name: sorted(set(attributes[name])) for name in sorted(attributes)}]
        for node, attributes in scanned
    )
    lines = [f"# scanned: {json.dumps(record)}\n" for record in records]
    return "".join(["\n", *lines]) if lines else ""


def pull_of(text: str, shown_as: str) -> Pull | None:
    """None for a file that `--external` did not make."""
    if not text.startswith(_FIRST_LINE):
        return None
    try:
        comments = [(key, json.loads(value)) for key, value in _COMMENT.findall(text)]
        scanned = {
            value[0]: {name: list(map(str, each)) for name, each in value[1].items()}
            for key, value in comments
            if key == "scanned"
        }
    except (ValueError, TypeError, LookupError, AttributeError) as error:
        raise UsageError(f"the comments of {shown_as} are damaged; pull it again with --force") from error
    return Pull(tuple(str(value) for key, value in comments if key == "select"), scanned)
