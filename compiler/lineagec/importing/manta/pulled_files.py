"""Writes and reads the comments by which a file of `--external` remembers its pull.

A scanner's attributes are kept there, since under `attributes` each build would send them back to Manta.
"""

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple, TypeAlias

from lineagec.diagnostics.sources import SourceFile
from lineagec.errors import UsageError
from lineagec.model.graph import Node
from lineagec.model.paths import format_name
from lineagec.project.load import Project

Attributes: TypeAlias = Mapping[str, Sequence[str]]

_FIRST_LINE = (
    "# Made by `lineagec import manta --external`. `lineagec drift --update` rewrites it: do not edit it."
)
_COMMENT = re.compile(r"^# (select|edges|scanned): (.*)$", re.MULTILINE)


class Pull(NamedTuple):
    selected: tuple[str, ...] = ()
    """The paths that `--select` gave. There are none if the pull took everything."""
    edges: bool = False


class PulledFile(NamedTuple):
    file: SourceFile
    pull: Pull
    scanned: dict[str, Attributes]
    """The scanners' attributes, by the `identity` of their node."""


def identity(node: Node) -> str:
    """Return a path that does not change when another file declares a namesake."""
    return "".join(f"/{format_name(each.name)}[{each.type}]" for each in node.ancestry())


def header(pull: Pull) -> str:
    lines = [_FIRST_LINE, *(f"# select: {json.dumps(path)}" for path in pull.selected)]
    return "\n".join([*lines, *["# edges: true"] * pull.edges, "\n"])


def footer(scanned: Iterable[tuple[Node, Attributes]]) -> str:
    records = (
        [identity(node), {name: sorted(set(attributes[name])) for name in sorted(attributes)}]
        for node, attributes in scanned
    )
    lines = [f"# scanned: {json.dumps(record)}\n" for record in records]
    return "".join(["\n", *lines]) if lines else ""


def pulled_files(project: Project) -> list[PulledFile]:
    return [_read_comments(file) for file in project.documents if file.text.startswith(_FIRST_LINE)]


def _read_comments(file: SourceFile) -> PulledFile:
    try:
        comments = [(key, json.loads(value)) for key, value in _COMMENT.findall(file.text)]
        scanned: dict[str, Attributes] = {
            value[0]: {name: list(map(str, each)) for name, each in value[1].items()}
            for key, value in comments
            if key == "scanned"
        }
    except (ValueError, TypeError, LookupError, AttributeError) as error:
        raise UsageError(
            f"the comments of {file.shown_as} are damaged; pull it again with --force"
        ) from error
    selected = tuple(str(value) for key, value in comments if key == "select")
    return PulledFile(file, Pull(selected, ("edges", True) in comments), scanned)
