"""Findings as the protocol's diagnostics, and hints as its quick fixes."""

from collections.abc import Callable, Iterator
from contextlib import suppress

from lsprotocol import types

from lineagec.diagnostics.findings import Finding, Location
from lineagec.diagnostics.sources import SourceFile
from lineagec.editing.edits import Edit
from lineagec.editing.index import Index
from lineagec.editing.slots import LITERAL, Part, slots_in
from lineagec.lsp.positions import Positions
from lineagec.model.origin import offset
from lineagec.model.paths import PathError, join_path, split_path

SOURCE = "lineagec"


def diagnostic(finding: Finding, positions: Positions, uri_of: Callable[[Location], str]) -> types.Diagnostic:
    related = finding.related and types.DiagnosticRelatedInformation(
        types.Location(uri_of(finding.related), positions.underlined(finding.related)),
        finding.related_label or "",
    )
    return types.Diagnostic(
        positions.underlined(finding.location),
        "\n".join(filter(None, [finding.message, finding.hint])),
        severity=types.DiagnosticSeverity.Error if finding.is_error else types.DiagnosticSeverity.Warning,
        code=finding.code,
        source=SOURCE,
        related_information=[related] if related else None,
    )


def fixes(index: Index, file: SourceFile, lines: range) -> Iterator[tuple[Finding, Edit]]:
    """Yield the fixes for the findings on these lines, which count from 1."""
    for finding in index.compilation.findings:
        location = finding.location
        if finding.replacement is not None and location.file == file.shown_as and location.line in lines:
            edit = _fix(index, file, location, finding.replacement)
            yield finding, index.spelling(file).requoted([edit])[0]


def _fix(index: Index, file: SourceFile, location: Location, name: str) -> Edit:
    """The whole name or path is spelled anew, since the name that is offered may need quotes."""
    line = len(file.text) - len(file.text.split("\n", location.line - 1)[-1])
    start, end = line + location.column - 1, line + location.end_column - 1
    spelling, wrong = index.spelling(file), file.text[start:end]
    for slot in slots_in(index.documents[file]):
        if not line <= offset(slot.text.origin) <= start or spelling.extent(slot.text)[1] < end:
            continue
        if slot.part in LITERAL and slot.text.text == wrong:
            return spelling.replaced(slot.text, name, literal=True)
        with suppress(PathError):
            segments = split_path(slot.text.text)
            extents = spelling.segment_extents(slot.text, segments)
            if slot.part is not Part.TYPE and (start, end) in extents:
                segments[extents.index((start, end))] = name
                return spelling.replaced(
                    slot.text, "/" * slot.text.text.startswith("/") + join_path(segments)
                )
    return Edit(start, end, name)
