"""`lineagec drift`"""

import sys
from contextlib import redirect_stdout
from itertools import pairwise
from pathlib import Path
from typing import Any

import click

from lineagec.analysis.drift.run import Drift, find_drift, find_drift_from
from lineagec.cli import importing, options
from lineagec.cli.importing.common import HidingPasswords, Importer
from lineagec.cli.output import echo, print_findings, verdict
from lineagec.diagnostics.findings import has_errors
from lineagec.diagnostics.wording import printable
from lineagec.errors import UsageError
from lineagec.project.load import Options

_IMPORTERS = ("sql", "dbt", "openlineage", "database")
_IMPORTER = f"{__name__}.importer"
"""The key, in click's context, of the importer that `--as` names."""


class _WithImportersOptions(HidingPasswords):
    """Also takes the options of the importer that `--as` names."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        words = [
            part for word in args for part in (word.split("=", 1) if word.startswith("--as=") else [word])
        ]
        name = dict(pairwise(words)).get("--as")
        if name in _IMPORTERS:
            ctx.meta[_IMPORTER] = importing.command.get_command(ctx, name)
        try:
            return super().parse_args(ctx, args)
        except click.NoSuchOption as error:
            if name in _IMPORTERS:
                raise
            ctx.fail(f"{error.format_message()} An importer's options need --as FORMAT.")

    def get_params(self, ctx: click.Context) -> list[click.Parameter]:
        importer = ctx.meta.get(_IMPORTER)
        return [*super().get_params(ctx), *(importer.reading_options if importer else ())]


@click.command(
    "drift",
    cls=_WithImportersOptions,
    epilog="Example: lineagec drift env:DWH_URL --as database --into /PostgreSQL/host/dwh/public",
)
@click.argument("evidence")
@click.argument("path", default=".")
@click.option(
    "--as",
    "kind",
    type=click.Choice(["manta", *_IMPORTERS]),
    default="manta",
    show_default=True,
    help="What EVIDENCE is. The options of that importer then apply, and --help lists them.",
)
@click.option(
    "--update", "updating", is_flag=True, help="Rewrite the files that `import manta --external` made."
)
@options.findings_format
@options.at
@options.variables
def command(
    *,
    evidence: str,
    path: str,
    kind: str,
    updating: bool,
    format_name: str,
    at: str | None,
    env: str | None,
    variables: dict[str, str],
    **reading: Any,
) -> None:
    """Compare the project with Manta, SQL, dbt, events or a database.

    EVIDENCE is what `import FORMAT` reads, and PATH is the project. Exits with 1 if they differ. With
    --update, what is reported is what remains afterwards.
    """
    if "://" in path or ("://" in evidence and kind != "database"):
        raise UsageError("a URL comes first, and needs --as database")
    if updating and at is not None:
        raise UsageError("--update rewrites the files on disk, so it cannot be used with --at")
    if kind == "manta":
        drift = find_drift(Path(evidence), path, Options(env, variables, at=at), updating=updating)
    elif updating:
        raise UsageError("--update pulls from an export of Manta's repository, so it takes no --as")
    else:
        importer: Importer = click.get_current_context().meta[_IMPORTER]
        with redirect_stdout(sys.stderr):  # Standard output may be read by a program.
            input = importer.input_from(evidence, reading)
        drift = find_drift_from(input, path, Options(env, variables, at=at))
    _report(drift, "the database" if kind == "database" else str(Path(evidence)), format_name)


def _report(drift: Drift, evidence: str, format_name: str) -> None:
    findings, compared, updated, summary = drift
    if summary:
        echo(summary, err=True)
    for each in updated or ():
        echo(f"{'Rewrote' if each.exists() else 'Removed'} {printable(str(each))}", err=True)
    if updated == []:
        echo("No file that `import manta --external` made could be updated.", err=True)
    print_findings(findings, format_name)
    if format_name == "text":
        outcome = "Compared with" if compared else "Could not compare with"
        echo(f"{outcome} {printable(evidence)}: {verdict(findings)}")
    raise SystemExit(1 if has_errors(findings) else 0)
