"""The order of the reader's steps: split the files into rows, merge them, then shape what they gave."""

from collections.abc import Sequence
from pathlib import PurePosixPath

from lineagec.diagnostics.codes import Code
from lineagec.diagnostics.problems import Problems
from lineagec.diagnostics.sources import SourceFile
from lineagec.diagnostics.wording import counted, listing
from lineagec.errors import UsageError
from lineagec.inputs.manta.batches import Batch, kind_by_name, read_ome, read_other
from lineagec.inputs.manta.csv_rows import CsvRow, with_plain_line_ends
from lineagec.inputs.manta.files import MantaFile, read_files
from lineagec.inputs.manta.jobs import restore_flows
from lineagec.inputs.manta.merge import EdgeKey, Merger
from lineagec.inputs.manta.omd_json import read_omd
from lineagec.inputs.manta.shape import shape
from lineagec.inputs.sink import Sink
from lineagec.model.graph import Resource
from lineagec.project.input_files import InputFiles
from lineagec.project.reader import decoded


def read_input(found: InputFiles, selected: Sequence[str], edges: bool, sink: Sink) -> str:
    """Read a `manta` input of the settings. Return a line that names the files which are not Manta's."""
    files, others = read_files(found)
    if not files:
        raise UsageError(f"none of this input's files is one of Manta's: {listing(others)}")
    read_manta(files, sink, selected, edges=edges)
    return f"passed over, as they are none of Manta's files: {listing(others)}" if others else ""


def read_manta(
    files: Sequence[MantaFile], sink: Sink, selected: Sequence[str] = (), *, edges: bool = True
) -> None:
    """Give the sink the files' lineage, with templates, columns and jobs as a source would have them."""
    batches, merger = _read_batches(files, sink.problems), Merger(sink)
    merger.merge(batches, selected, edges=edges)
    if not sink.problems.has_errors():
        _report_dropped([row for each in batches for row in each.rows["source_code"]], merger.reserved, sink)
    shape(sink, merger.roles, merger.only_linked)
    restore_flows(sink, merger.described)


def read_verbatim(files: Sequence[MantaFile], sink: Sink) -> dict[EdgeKey, Resource]:
    """Give the sink just what the rows say. Return the resource of each edge whose row names one."""
    merger = Merger(sink)
    merger.merge(_read_batches(files, sink.problems))
    return merger.edge_resources


def _read_batches(files: Sequence[MantaFile], problems: Problems) -> list[Batch]:
    batches: list[Batch] = []
    folders: dict[PurePosixPath, list[tuple[str, SourceFile]]] = {}
    undecoded: set[PurePosixPath] = set()
    for path, data, named in files:
        name = str(path)
        text = decoded(data, name, name, problems.sources, problems, code=Code.INVALID_INPUT, newline="")
        if text is None:
            undecoded.add(path.parent)
            continue
        file = problems.sources.add(name, name, with_plain_line_ends(text))
        if kind := kind_by_name(path):
            folders.setdefault(path.parent, []).append((kind, file))
        elif named and text.lstrip().startswith(("{", "[")):
            batches.append(read_omd(file, problems))
        else:
            batches.append(read_other(file, problems, named=named))
    batches += [read_ome(each, problems) for folder, each in folders.items() if folder not in undecoded]
    return [batch for batch in batches if batch.readable]


def _report_dropped(source_code: Sequence[CsvRow], reserved: Sequence[CsvRow], sink: Sink) -> None:
    parts = [counted(len(source_code), "source_code row")] if source_code else []
    if reserved:
        names = listing(sorted({row.fields[1] for row in reserved}))
        parts.append(f"{counted(len(reserved), 'attribute')} that Manta reserves ({names})")
    if parts:
        origins = [row.origin for row in (*source_code, *reserved)]
        first = min(origins, key=sink.problems.sources.reading_order)
        sink.problems.add(Code.DROPPED_DATA, first, f"the sources leave out {' and '.join(parts)}")
