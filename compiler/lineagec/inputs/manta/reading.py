"""All inputs to one Repository."""

from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from lineagec.diagnostics.codes import Code, Severity
from lineagec.diagnostics.findings import Finding, to_findings
from lineagec.diagnostics.problems import Problems
from lineagec.diagnostics.sources import SourceFile, SourceMap
from lineagec.diagnostics.wording import counted, listing
from lineagec.inputs.manta.csv_rows import Row, with_plain_line_ends
from lineagec.inputs.manta.inputs import InputFile, files_in
from lineagec.inputs.manta.links import merge_links
from lineagec.inputs.manta.merging import Merger
from lineagec.inputs.manta.omd_json import read_omd
from lineagec.inputs.manta.records import Batch, kind_by_name, read_ome, read_other
from lineagec.inputs.manta.repository import Repository
from lineagec.project.reader import decoded

SHOWN_ERRORS = 1000


class Inputs(NamedTuple):
    repository: Repository
    """Whole only if no problem is an error."""
    sources: SourceMap
    problems: Problems
    source_code: Sequence[Row]
    reserved: Sequence[Row]

    def findings(self) -> list[Finding]:
        """Past a thousand errors, one more counts the rest."""
        ordered = sorted(self.problems, key=lambda problem: self.sources.reading_order(problem.origin))
        errors = (each for each in ordered if each.code.severity is Severity.ERROR)
        shown = [
            *islice(errors, SHOWN_ERRORS),
            *(each for each in ordered if each.code.severity is Severity.WARNING),
        ]
        if rest := list(errors):
            message = f"the inputs have {counted(len(rest), 'more error')} from here on"
            shown.append(rest[0]._replace(message=message, hint=None, note=None))
        return to_findings(shown, self.sources, {})

    def report_dropped(self) -> None:
        """For a caller that means to keep everything."""
        parts = []
        if self.source_code:
            parts.append(counted(len(self.source_code), "source_code row"))
        if self.reserved:
            names = listing(sorted({row.fields[1] for row in self.reserved}))
            parts.append(f"{counted(len(self.reserved), 'attribute')} that Manta reserves ({names})")
        if parts:
            first = min(
                (row.origin for row in (*self.source_code, *self.reserved)), key=self.sources.reading_order
            )
            self.problems.add(Code.DROPPED_DATA, first, f"the sources leave out {' and '.join(parts)}")


def read_inputs(paths: Sequence[Path]) -> Inputs:
    repository, problems = Repository(), Problems()
    sources = problems.sources
    files = [file for path in dict.fromkeys(paths) for file in files_in(path)]
    batches = [batch for batch in _batches(files, sources, problems) if batch.readable]
    mergers = [Merger(repository, batch, problems) for batch in batches]
    for merger in mergers:
        merger.merge_nodes()
    for merger in mergers:
        merger.merge_edges()
    for batch in batches:
        merge_links(repository, batch.rows["links"], problems)
    source_code = [row for batch in batches for row in batch.rows["source_code"]]
    return Inputs(
        repository, sources, problems, source_code, [row for each in mergers for row in each.reserved]
    )


def _batches(files: Sequence[InputFile], sources: SourceMap, problems: Problems) -> Iterator[Batch]:
    folders: dict[PurePosixPath, list[tuple[str, SourceFile]]] = {}
    undecoded: set[PurePosixPath] = set()
    for file in files:
        text = _decoded(file, sources, problems)
        if text is None:
            undecoded.add(file.name.parent)
        elif kind := kind_by_name(file.name):
            folders.setdefault(file.name.parent, []).append((kind, text))
        elif file.named and text.text.lstrip().startswith(("{", "[")):
            yield read_omd(text, problems)
        else:
            yield read_other(text, problems, named=file.named)
    yield from (read_ome(each, problems) for folder, each in folders.items() if folder not in undecoded)


def _decoded(file: InputFile, sources: SourceMap, problems: Problems) -> SourceFile | None:
    name = str(file.name)
    text = decoded(file.data, name, name, sources, problems, code=Code.INVALID_INPUT, newline="")
    return None if text is None else sources.add(name, name, with_plain_line_ends(text))
