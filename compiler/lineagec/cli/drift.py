"""`lineagec drift`"""

from pathlib import Path

import click

from lineagec.analysis.drift.run import find_drift
from lineagec.cli import options
from lineagec.cli.output import echo, print_findings, verdict
from lineagec.diagnostics.findings import has_errors
from lineagec.diagnostics.wording import printable
from lineagec.project.load import Options


@click.command("drift", epilog="Example: lineagec drift export.csv --update")
@click.argument("export", type=click.Path(path_type=Path))
@click.argument("path", default=".")
@click.option(
    "--update", "updating", is_flag=True, help="Rewrite the files that `import manta --external` made."
)
@options.findings_format
@options.variables
def command(
    export: Path, path: str, updating: bool, format_name: str, env: str | None, variables: dict[str, str]
) -> None:
    """Compare the project with an export of Manta's repository.

    EXPORT is anything that `import manta` reads, and PATH is the project. Exits with 1 if they differ. With
    --update, what is reported is what remains afterwards.
    """
    findings, compared, updated = find_drift(export, path, Options(env, variables), updating=updating)
    for each in updated or ():
        echo(f"{'Rewrote' if each.exists() else 'Removed'} {printable(str(each))}", err=True)
    if updated == []:
        echo("No file that `import manta --external` made could be updated.", err=True)
    print_findings(findings, format_name)
    if format_name == "text":
        outcome = "Compared with" if compared else "Could not compare with"
        echo(f"{outcome} {printable(str(export))}: {verdict(findings)}")
    raise SystemExit(1 if has_errors(findings) else 0)
