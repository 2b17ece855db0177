"""`lineagec diff`"""

import click

from lineagec.analysis.diff.base import load_base
from lineagec.analysis.diff.html_format import format_html
from lineagec.analysis.diff.json_format import format_json
from lineagec.analysis.diff.markdown_format import format_markdown
from lineagec.analysis.diff.review import Review
from lineagec.analysis.diff.text_format import format_headlines, format_text
from lineagec.cli import options
from lineagec.cli.output import compile_for_reading, echo
from lineagec.diagnostics.wording import listing
from lineagec.errors import UsageError
from lineagec.project.load import Options
from lineagec.queries.select import Selection

_FORMATS = {"text": format_text, "markdown": format_markdown, "json": format_json, "html": format_html}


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
@options.where
@options.at
@options.variables
def command(
    path: str,
    against: str,
    format_name: str,
    fail_on: str | None,
    where: Selection,
    at: str | None,
    env: str | None,
    variables: dict[str, str],
) -> None:
    """Show what changed in the lineage, and what it affects.

    Compiles the project at PATH and an earlier version of it, and compares the two graphs. With --where,
    only changes at or upstream of the selected nodes count, and changes to what guards the project.
    """
    head = compile_for_reading(path, env, variables, at)
    errors = head.graph_errors
    # What failed to compile would be reported as removed. In a workspace, the cause may be in another member.
    if errors and not (head.project.members and head.project.complete):
        raise SystemExit(1)
    earlier = load_base(against, head.project, Options(env, variables))
    review = Review(earlier, head, where)
    damaged = {error.location.file for error in (*errors, *review.new_graph_errors)}
    if any(map(review.head.has_edited, damaged)):
        raise SystemExit(1)
    where.require_match(earlier.build.graph, head.graph)
    for line in format_headlines(review) if format_name == "html" else ():
        echo(line, err=True)
    echo(_FORMATS[format_name](review))
    if fail_on and earlier.uncompared:
        raise UsageError(
            f"--fail-on cannot judge this change, since {listing(earlier.uncompared)} was not compared"
        )
    fails = fail_on and review.fails(fail_on)
    if fail_on and not fails and head.lacks_others and review.may_hit_unseen(fail_on):
        files = sorted({each.location.file for each in head.workspace_errors})
        raise UsageError(f"--fail-on cannot judge this change while there are errors in {listing(files)}")
    if fails and format_name == "text":
        echo(f"This change does not pass `--fail-on {fail_on}`.")
    if errors or fails:
        raise SystemExit(1)
