"""`lineagec diff`"""

import click

from lineagec.analysis.diff.baseline import graph_errors, load_baseline
from lineagec.analysis.diff.json_format import format_json
from lineagec.analysis.diff.markdown_format import format_markdown
from lineagec.analysis.diff.review import Review
from lineagec.analysis.diff.text_format import format_text
from lineagec.cli import options
from lineagec.cli.output import compile_for_reading, echo
from lineagec.diagnostics.wording import listing, printable
from lineagec.errors import UsageError
from lineagec.project.load import Options

_FORMATS = {"text": format_text, "markdown": format_markdown, "json": format_json, "html": Review.page}


@click.command("diff", epilog="Example: lineagec diff --against origin/main --fail-on breaking")
@click.argument("path", default=".")
@click.option(
    "--against",
    required=True,
    metavar="REF_OR_FOLDER",
    help="A git ref, which means its merge base with HEAD, or a folder that holds the earlier version.",
)
@options.output_format(_FORMATS, "Markdown is a pull-request comment; HTML is a page to explore.")
@click.option(
    "--fail-on",
    type=click.Choice(["change", "breaking"]),
    help="Exit 1 on any change, or if a column that had a consumer is gone or a column lost its last source.",
)
@options.variables
def command(
    path: str, against: str, format_name: str, fail_on: str | None, env: str | None, variables: dict[str, str]
) -> None:
    """Show what changed in the lineage, and what it affects.

    Compiles the project at PATH and an earlier version of it, and compares the two graphs.
    """
    head = compile_for_reading(path, env, variables)
    if graph_errors(head):  # What failed to compile would be reported as removed.
        raise SystemExit(1)
    baseline = load_baseline(against, head.project, Options(env, variables))
    review = Review(baseline, head.build)
    for fault in baseline.faults if format_name == "html" else ():  # The other formats say so themselves.
        echo(f"This diff is partial. In the base: {printable(fault)}", err=True)
    for name in baseline.uncompared if format_name == "html" else ():
        echo(f"This diff is partial. The input `{printable(name)}` was not compared.", err=True)
    echo(_FORMATS[format_name](review))
    if fail_on and baseline.uncompared:
        raise UsageError(
            f"--fail-on cannot judge this change, since {listing(baseline.uncompared)} was not compared"
        )
    if (fail_on == "change" and not review.exact.is_empty) or (fail_on == "breaking" and review.breaks):
        raise SystemExit(1)
