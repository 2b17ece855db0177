"""The evidence as JSON and as CSV."""

from collections.abc import Iterator
from itertools import chain
from typing import Any

from lineagec.analysis.evidence.gather import Element, Evidence
from lineagec.analysis.evidence.trail import Gap, Step
from lineagec.diagnostics.wording import inert_json
from lineagec.formats.spreadsheet import csv_for_printing
from lineagec.version import VERSION

_COLUMNS = (
    *("element", "fingerprint", "record", "kind", "source", "target", "detail"),
    *("job", "owner", "external", "file", "line", "commit", "files_differ"),
)

_Record = dict[str, Any]


def format_json(evidence: Evidence) -> str:
    revision = evidence.revision
    return inert_json(
        {
            "lineagec": VERSION,
            "commit": revision.commit,
            "committed": revision.date,
            "folder": revision.folder,
            "differences": [each._asdict() for each in revision.differences],
            "environment": evidence.options.environment,
            "variables": evidence.options.variables,
            "elements": [_element(evidence, each) for each in evidence.elements],
            "unplaced_gaps": [_gap(evidence, each) for each in evidence.unplaced_gaps],
        }
    )


def _element(evidence: Evidence, element: Element) -> _Record:
    paths, trail = evidence.trails.paths, element.trail
    return {
        "path": paths[element.column],
        "fingerprint": element.fingerprint,
        "description": element.description,
        "datatype": element.datatype,
        "attributes": element.attributes,
        "approvals": [each._asdict() for each in element.approvals],
        **element.place._asdict(),
        "sources": [paths[node] for node in trail.sources],
        "hops": [
            *(_hop(evidence, step, "value") for step in trail.values),
            *(_hop(evidence, step, "filter" if step.is_filter else "feeds-filter") for step in trail.filters),
        ],
        "gaps": [_gap(evidence, each) for each in trail.gaps],
    }


def _hop(evidence: Evidence, step: Step, kind: str) -> _Record:
    paths = evidence.trails.paths
    return {
        "kind": kind,
        "sources": [paths[node] for node in step.sources],
        "target": paths[step.target],
        "logic": step.logic,
        "job": step.job and paths[step.job],
        "owners": step.owners,
        "external": step.external,
        **step.place._asdict(),
    }


def _gap(evidence: Evidence, gap: Gap) -> _Record:
    path = gap.node and evidence.trails.paths[gap.node]
    return {"kind": gap.kind, "path": path, "message": gap.message, **gap.place._asdict()}


def format_csv(evidence: Evidence) -> str:
    """Every row names its element and the commit, so that a filtered sheet still stands on its own."""
    revision = evidence.revision
    differ = str(bool(revision.differences)).lower() if revision.commit else ""
    records = (row | {"commit": revision.commit, "files_differ": differ} for row in _rows(evidence))
    return csv_for_printing(
        chain([_COLUMNS], ([each.get(name) or "" for name in _COLUMNS] for each in records))
    )


def _rows(evidence: Evidence) -> Iterator[_Record]:
    for element in (_element(evidence, each) for each in evidence.elements):
        for row in _rows_of(element):
            yield {"element": element["path"], "fingerprint": element["fingerprint"], **row}
    yield from (_gap_row(_gap(evidence, each)) for each in evidence.unplaced_gaps)


def _rows_of(element: _Record) -> Iterator[_Record]:
    yield {"record": "element", "kind": element["datatype"], "detail": element["description"]} | _at(element)
    for name, values in element["attributes"].items():
        yield {"record": "attribute", "kind": name, "detail": "; ".join(values)}
    for approval in element["approvals"]:
        yield {"record": "approval", "kind": approval["attribute"], "detail": approval["state"]}
    for path in element["sources"]:
        yield {"record": "source", "source": path}
    for hop in element["hops"]:
        shared = {name: hop[name] for name in ("kind", "target", "job")} | _at(hop)
        shared |= {"detail": "; ".join(hop["logic"]), "owner": "; ".join(hop["owners"])}
        for source in hop["sources"] or [""]:
            yield {"record": "hop", "source": source, "external": str(hop["external"]).lower(), **shared}
    yield from map(_gap_row, element["gaps"])


def _gap_row(gap: _Record) -> _Record:
    return {"record": "gap", "kind": gap["kind"], "target": gap["path"], "detail": gap["message"]} | _at(gap)


def _at(record: _Record) -> _Record:
    return {"file": record["file"], "line": record["line"]}
