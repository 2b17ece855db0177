"""`lineagec drift`"""

from pathlib import Path

import click

from lineagec.analysis.drift.pulls import update
from lineagec.analysis.drift.run import find_drift
from lineagec.cli import options
from lineagec.cli.output import echo, print_findings, verdict
from lineagec.diagnostics.findings import Finding, has_errors
from lineagec.diagnostics.wording import printable
from lineagec.inputs.manta.reading import read_inputs
from lineagec.pipeline import compile_project
from lineagec.project.load import Options
from lineagec.project.location import find_project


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
    location, settings = find_project([path]), Options(env, variables)
    compilation = compile_project(location, settings)
    inputs = read_inputs([export])
    findings = _errors(inputs.findings())
    if updating and not findings:
        changed = update(compilation.project, inputs)
        for each in changed:
            echo(f"{'Rewrote' if each.exists() else 'Removed'} {printable(str(each))}", err=True)
        if changed:
            compilation = compile_project(find_project([path]), settings)
        else:
            echo("No file that `import manta --external` made could be updated.", err=True)
    findings = findings or _errors(compilation.findings)
    outcome = "Could not compare with" if findings else "Compared with"
    findings = findings or find_drift(compilation, inputs.repository)
    print_findings(findings, format_name)
    if format_name == "text":
        echo(f"{outcome} {printable(str(export))}: {verdict(findings)}")
    raise SystemExit(1 if has_errors(findings) else 0)


def _errors(findings: list[Finding]) -> list[Finding]:
    return [finding for finding in findings if finding.is_error]
