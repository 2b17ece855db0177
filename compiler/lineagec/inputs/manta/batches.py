"""Sorts the rows of CSV files by kind, into batches."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from lineagec.diagnostics.codes import Code
from lineagec.diagnostics.problems import Nearest, Problems
from lineagec.diagnostics.sources import SourceFile
from lineagec.diagnostics.wording import counted, listing
from lineagec.inputs.manta.csv_rows import CsvRow, read_rows
from lineagec.model.graph import Node, Resource
from lineagec.model.origin import Origin
from lineagec.model.template import Role

COLUMNS = {
    "layer": ("id", "name", "type"),
    "resource": ("id", "name", "type", "description", "layer id"),
    "node": ("id", "parent id", "name", "type", "resource id"),
    "edge": ("id", "source id", "target id", "type", "resource id"),
    "node_attribute": ("node id", "name", "value"),
    "edge_attribute": ("edge id", "name", "value"),
    "source_code": ("id", "local name", "hash", "technology", "connection"),
    "links": ("source", "target"),
}
_REQUIRED = ("layer", "resource", "node")
_EXPORTED = [kind for kind in COLUMNS if kind != "links"]
_CAPTION = re.compile(
    "(?:id|name|type|description|layer|resource|parent|node|edge|source|target|attribute|key|value|path|or"
    "|code|local|hash|technology|connection)+"
)


@dataclass(slots=True)
class Batch:
    """Rows that refer to each other by id: the OME files of one folder, or one export."""

    rows: dict[str, list[CsvRow]] = field(default_factory=lambda: {kind: [] for kind in COLUMNS})
    refused: set[tuple[str, str]] = field(default_factory=set)
    """The kind and id of each row that has been reported, so that the rows which name it are not."""
    readable: bool = True
    # Merging fills these two, by id.
    resources: dict[str, Resource] = field(default_factory=dict)
    nodes: dict[str, Node] = field(default_factory=dict)
    # Only OMD's JSON says the rest.
    external: set[tuple[str, str]] = field(default_factory=set)
    roles: dict[str, Role] = field(default_factory=dict)
    canvases: list[tuple[Origin, str, list[str], list[str]]] = field(default_factory=list)
    """The name, and the ids that are placed and hidden."""


def kind_by_name(name: PurePosixPath) -> str | None:
    return name.stem.lower() if name.stem.lower() in COLUMNS else None


def read_ome(files: Sequence[tuple[str, SourceFile]], problems: Problems) -> Batch:
    """Read the files of one folder, each given with its kind."""
    batch, kinds = Batch(), {kind for kind, _ in files}
    if kinds != {"links"} and (missing := [f"{kind}.csv" for kind in _REQUIRED if kind not in kinds]):
        message = f"this file cannot be read without {listing(missing)} beside it"
        problems.add(Code.INVALID_INPUT, files[0][1].start, message)
        batch.readable = False
    for kind, file in files:
        rows = _without_header(_rows(file, batch, problems), problems)
        # An export in seven files may start each row with its kind, as the export in one does.
        if rows and all(fields[0] == kind and len(fields) > len(COLUMNS[kind]) for _, fields in rows):
            rows = [CsvRow(origin, fields[1:]) for origin, fields in rows]
        _add(batch, kind, rows, problems)
    return batch


def read_other(file: SourceFile, problems: Problems, *, named: bool) -> Batch:
    """Read a file whose name does not say what it holds: a repository export, or links."""
    batch, unread = Batch(), Problems()
    rows = _rows(file, batch, unread)
    if any(fields[0] in _EXPORTED for _, fields in rows):
        _add_export(batch, rows, problems)
    elif named and rows and len(rows[0].fields) == len(COLUMNS["links"]):
        _add(batch, "links", _without_header(rows, problems), problems)
    else:
        hint = f"OME files are named {listing([f'{kind}.csv' for kind in COLUMNS])}"
        if named:
            message = "this is neither a repository export, nor links, nor OMD's JSON"
            problems.add(Code.INVALID_INPUT, file.start, message, hint=hint)
        else:
            problems.add(
                Code.DROPPED_DATA, file.start, "this is none of Manta's files, so it is left out", hint=hint
            )
        return Batch()
    problems.extend(unread)
    return batch


def _rows(file: SourceFile, batch: Batch, problems: Problems) -> list[CsvRow]:
    own = Problems()
    rows = list(read_rows(file, own))
    batch.readable &= all(problem.code is not Code.INVALID_INPUT for problem in own)
    problems.extend(own)
    return rows


def _add_export(batch: Batch, rows: Iterable[CsvRow], problems: Problems) -> None:
    by_kind: dict[str, list[CsvRow]] = {kind: [] for kind in _EXPORTED}
    for row in rows:
        if (kind := row.fields.pop(0)) in by_kind:
            by_kind[kind].append(row)
        else:
            hint = Nearest(kind, lambda: _EXPORTED, f"a row starts with {listing(_EXPORTED, 'or')}")
            message = f"an export has no rows of the kind `{kind}`"
            problems.add(Code.INVALID_INPUT, row.origin, message, hint=hint)
    for kind, own in by_kind.items():
        _add(batch, kind, own, problems)


def _add(batch: Batch, kind: str, rows: Iterable[CsvRow], problems: Problems) -> None:
    columns, accepted = COLUMNS[kind], batch.rows[kind]
    width = len(columns)
    for row in rows:
        origin, fields = row
        if len(fields) == width or kind == "source_code":
            accepted.append(row)
        elif len(fields) > width and not any(fields[width:]):  # A spreadsheet pads rows to one width.
            accepted.append(CsvRow(origin, fields[:width]))
        else:
            message = f"this {kind} row has {counted(len(fields), 'field')}, and needs {width}"
            problems.add(Code.INVALID_INPUT, origin, message, hint=f"they are: {', '.join(columns)}")
            batch.refused.add((kind, fields[0] if fields else ""))


def _without_header(rows: list[CsvRow], problems: Problems) -> list[CsvRow]:
    if not rows or not _is_header(rows[0].fields):
        return rows
    if re.search("target.*source", "".join(rows[0].fields).lower().replace("resource", "")):
        message = "this header has the target before the source, so every edge would be reversed"
        hint = "Manta reads columns by their position; put the source first"
        problems.add(Code.INVALID_INPUT, rows[0].origin, message, hint=hint)
    return rows[1:]


def _is_header(fields: Sequence[str]) -> bool:
    captions = [re.sub(r"[\W_]+", "", text.lower()) for text in fields]
    while captions and not captions[-1]:
        captions.pop()
    return (
        len(captions) > 1
        and all(map(_CAPTION.fullmatch, captions))
        and captions[0].endswith(("id", "path", "source", "target", "node", "edge"))
    )
