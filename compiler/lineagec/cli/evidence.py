"""`lineagec evidence`"""

from pathlib import Path

import click

from lineagec.analysis.evidence.data_formats import format_csv, format_json
from lineagec.analysis.evidence.documents import format_html, format_markdown
from lineagec.analysis.evidence.gather import gather
from lineagec.cli import options
from lineagec.cli.output import echo, print_findings
from lineagec.diagnostics.wording import counted, printable
from lineagec.pipeline import Compilation, compile_project
from lineagec.project.load import Options
from lineagec.project.location import find_project
from lineagec.project.replacement import replace_files
from lineagec.queries.select import Selection

_FORMATS = {"html": format_html, "markdown": format_markdown, "csv": format_csv, "json": format_json}
_BY_SUFFIX = {".html": "html", ".htm": "html", ".csv": "csv", ".json": "json"}


@click.command("evidence", epilog="Example: lineagec evidence --where CDE=true --at q3 -o evidence.html")
@click.argument("references", metavar="[REF]...", nargs=-1)
@options.where
@options.at
@click.option(
    "--format",
    "format_name",
    type=click.Choice(list(_FORMATS)),
    help="HTML is a document to print.  [default: by the suffix of --output, or else markdown]",
)
@click.option(
    "-o",
    "--output",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Write this file, and print nothing.",
)
@options.project
@options.variables
def command(
    references: tuple[str, ...],
    where: Selection,
    at: str | None,
    format_name: str | None,
    output: Path | None,
    project: str,
    env: str | None,
    variables: dict[str, str],
) -> None:
    """Trace columns to their original sources, for an auditor.

    Each column gets its attributes, its sources, every hop with its logic, any gaps, and a fingerprint. A REF
    is a path or an alias, and stands for the columns under it. With neither REF nor --where, all are taken.
    """
    given = Options(env, variables, at=at)
    compilation = compile_project(find_project([project]), given)
    _refuse_broken_lineage(compilation)
    evidence = gather(compilation, references, where, given)
    by_suffix = _BY_SUFFIX.get(output.suffix.lower()) if output else None
    text = _FORMATS[format_name or by_suffix or "markdown"](evidence)
    if output:
        replace_files({output: f"{text}\n".encode()})
        echo(printable(f"Wrote {output}: {counted(len(evidence.elements), 'element')}."), err=True)
    else:
        echo(text)
    if errors := compilation.every_error:
        echo(
            f"`lineagec check` fails with {counted(len(errors), 'error')}, but no lineage is lost.", err=True
        )


def _refuse_broken_lineage(compilation: Compilation) -> None:
    """An error in any member may have lost a hop, and a document would not show that."""
    if errors := compilation.workspace_errors:
        print_findings(errors, err=True)
        echo("There is no evidence while the sources have errors.", err=True)
        raise SystemExit(1)
