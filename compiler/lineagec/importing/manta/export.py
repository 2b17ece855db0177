"""Manta's files as a Graph, and the findings about their rows."""

from collections.abc import Mapping, Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from lineagec.diagnostics.codes import Code, Severity
from lineagec.diagnostics.findings import Finding, to_findings
from lineagec.diagnostics.problems import Problems
from lineagec.diagnostics.wording import counted, listing, printable
from lineagec.errors import UsageError
from lineagec.importing.destination import Destination, Sources
from lineagec.importing.imported import Imported
from lineagec.inputs.manta.files import NO_CSV, MantaFiles, read_files
from lineagec.inputs.manta.merge import EdgeKey
from lineagec.inputs.manta.read import read_manta, read_verbatim
from lineagec.inputs.sink import Input, Sink
from lineagec.model.graph import Graph, Resource
from lineagec.project.input_files import files_at

_SHOWN_ERRORS = 1000
_RULES_OF_THE_LANGUAGE = (Code.INVALID_LAYER, Code.CONFLICTING_DECLARATION)
"""A row may break these and be right for Manta, so they count only when it is to become source."""


class Export(NamedTuple):
    """What Manta holds, with no template, column or job guessed."""

    graph: Graph
    problems: Problems
    edge_resources: Mapping[EdgeKey, Resource]
    summary: str = ""
    """A line that names the files which were passed over."""


def _files(paths: Sequence[Path]) -> MantaFiles:
    found = read_files(files_at(paths, "manta"))
    if not found.files:
        raise UsageError(f"{paths[0]} {NO_CSV}")
    return found


def _passed_over(others: Sequence[str]) -> str:
    return printable(f"Passed over, as they are none of Manta's files: {listing(others)}.") if others else ""


def read_export(paths: Sequence[Path], *, edges: bool = True) -> Export:
    """Without `edges`, their rows are checked and then left out."""
    files, others = _files(paths)
    edge_resources: dict[EdgeKey, Resource] = {}

    def read(sink: Sink) -> None:
        edge_resources.update(read_verbatim(files, sink))
        if not edges:
            sink.flows.clear()
            edge_resources.clear()

    imported = Imported(Input("manta", read))
    return Export(imported.graph, imported.problems, edge_resources, _passed_over(others))


def read_lineage(paths: Sequence[Path]) -> Imported:
    """Read the files in the shape that sources would give them."""

    def read(sink: Sink) -> str:
        files, others = _files(paths)
        read_manta(files, sink)
        return _passed_over(others)

    return Imported(Input("manta", read))


def to_sources(imported: Imported, destination: Destination, header: str = "") -> Sources | None:
    """Return None if a row is wrong or no source can say it. The problems then say which."""
    problems = imported.problems
    if not _has_row_errors(problems):
        problems.extend(
            each._replace(code=Code.LOSSY_IMPORT, message=f"no source can say this row: {each.message}")
            for each in list(problems)
            if each.code in _RULES_OF_THE_LANGUAGE
        )
    return None if _has_row_errors(problems) else destination.sources(imported, header)


def _has_row_errors(problems: Problems) -> bool:
    return any(
        each.code.severity is Severity.ERROR and each.code not in _RULES_OF_THE_LANGUAGE for each in problems
    )


def row_findings(problems: Problems) -> list[Finding]:
    """Past a thousand errors, one more counts the rest."""
    ordered = sorted(
        (each for each in problems if each.code not in _RULES_OF_THE_LANGUAGE),
        key=lambda problem: problems.sources.reading_order(problem.origin),
    )
    errors = (each for each in ordered if each.code.severity is Severity.ERROR)
    shown = [
        *islice(errors, _SHOWN_ERRORS),
        *(each for each in ordered if each.code.severity is Severity.WARNING),
    ]
    if rest := list(errors):
        message = f"the inputs have {counted(len(rest), 'more error')} from here on"
        shown.append(rest[0]._replace(message=message, hint=None, note=None))
    return to_findings(shown, problems.sources, {})
