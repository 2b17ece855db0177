"""`lineagec expand`"""

import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

import click

from lineagec.analysis.preview import Preview, narrowed, preview
from lineagec.cli import options
from lineagec.cli.output import compile_for_reading, echo, exit_on_errors
from lineagec.diagnostics.sources import SourceMap
from lineagec.diagnostics.wording import printable
from lineagec.errors import UsageError
from lineagec.lowering.flows.expansion import Expansion, Pairing
from lineagec.model.template import EdgeType
from lineagec.project.discovery import is_source_name
from lineagec.project.location import find_project
from lineagec.syntax.flows import strategy_of


def _pattern(_: click.Context, __: click.Parameter, text: str | None) -> re.Pattern[str]:
    try:
        return re.compile(text or "", re.IGNORECASE)
    except re.error as error:
        raise click.BadParameter(f"this is not a regular expression: {error}") from error


@click.command("expand", epilog="Example: lineagec expand flows/orders.lineage.yaml:12 --filter 'id$'")
@click.argument("place", metavar="[FILE[:LINE]]", default=".")
@click.option(
    "--filter",
    "pattern",
    metavar="REGEX",
    callback=_pattern,
    help="Show only columns that match, in any case.",
)
@options.variables
def command(place: str, pattern: re.Pattern[str], env: str | None, variables: dict[str, str]) -> None:
    """Show the columns that each flow pairs, and those left over.

    FILE may also be a folder. With LINE, only the flow that starts there, or nearest above it, is shown.
    """
    numbered = re.fullmatch(r"(.+?):(\d+)(?::\d+)?", place)
    path, line = (numbered[1], int(numbered[2])) if numbered else (place, None)
    compilation = compile_for_reading(_project_around(path), env, variables)
    sources = compilation.project.sources
    expansions = _chosen(compilation.lowered.expansions, sources, Path(os.path.relpath(path)), line)
    if not expansions:
        exit_on_errors(compilation)
        if line is not None:
            raise UsageError(f"{path} has no flow at or above line {line}")
        echo(f"There are no flows in {printable(path)}.", err=True)
    blocks = ["\n".join(block) for each in expansions for block in _blocks(each, sources, pattern)]
    if blocks:
        echo("\n\n".join(blocks))
    exit_on_errors(compilation)


def _project_around(path: str) -> str:
    """A file's flows need the nodes of the other files, even where no lineagec.yaml marks the project."""
    location = find_project([path])
    inside = not os.path.relpath(path).startswith(os.pardir)
    return "." if inside and not location.has_settings and is_source_name(path) else path


def _chosen(
    expansions: Sequence[Expansion], sources: SourceMap, path: Path, line: int | None
) -> list[Expansion]:
    files = {file for file in sources.files if Path(file.shown_as).resolve().is_relative_to(path.resolve())}
    chosen = [each for each in expansions if sources.file_of(each.flow.origin) in files]
    if line is None:
        return chosen
    starts = [sources.file_of(each.flow.origin).line_and_column(each.flow.origin)[0] for each in chosen]
    nearest = max((start for start in starts if start <= line), default=None)
    return [each for each, start in zip(chosen, starts, strict=True) if start == nearest]


def _blocks(expansion: Expansion, sources: SourceMap, pattern: re.Pattern[str]) -> Iterator[list[str]]:
    place = click.style(printable(str(sources.place(expansion.flow.origin))), fg="blue")
    for pairing in expansion.pairings:
        shown = narrowed(preview(pairing), pattern.search)
        if any(shown):
            yield [place, click.style(printable(_title(expansion, pairing)), bold=True), *_body(shown)]
    if unpaired := [table.path for table in expansion.unpaired if pattern.search(table.name)]:
        yield [place, printable(f"  unpaired tables: {', '.join(unpaired)}")]


def _title(expansion: Expansion, pairing: Pairing) -> str:
    flow = expansion.flow.options
    arrow = "->" if flow.type is EdgeType.DIRECT else f"-{flow.type.lower()}->"
    via = f" via {expansion.job.path}" if expansion.job else ""
    sources = ", ".join(source.path for source in pairing.sources)
    return f"{sources} {arrow} {pairing.target.path}{via} by {strategy_of(flow)}"


def _body(shown: Preview) -> Iterator[str]:
    left = [printable(", ".join(row.sources)) or "(generated)" for row in shown.rows]
    width = min(max(map(len, left), default=0), 40)
    for sources, row in zip(left, shown.rows, strict=True):
        logic = click.style(f"  = {printable(' '.join(row.logic.split()))}", dim=True) if row.logic else ""
        yield f"  {sources:<{width}} -> {printable(row.target)}{logic}"
    lists = {
        "filter": shown.filters,
        "unmatched sources": shown.unmatched_sources,
        "unmatched targets": shown.unmatched_targets,
    }
    for label, names in lists.items():
        if names:
            yield f"  {click.style(label + ':', fg='yellow')} {printable(', '.join(names))}"
