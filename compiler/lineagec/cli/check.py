"""`lineagec check`"""

import click

from lineagec import api
from lineagec.cli import options
from lineagec.cli.output import echo, print_findings, print_inputs, verdict
from lineagec.diagnostics.wording import counted


@click.command("check", epilog="Example: lineagec check --env prod --strict")
@options.paths
@options.findings_format
@options.strict
@options.at
@options.variables
def command(
    paths: tuple[str, ...],
    format_name: str,
    strict: bool,
    at: str | None,
    env: str | None,
    variables: dict[str, str],
) -> None:
    """Report every mistake in the sources, and write nothing.

    A PATH inside a folder that has a lineagec.yaml loads that whole project, and only findings in PATH are
    reported. Otherwise the PATHs are the project. The default is this folder.
    """
    result = api.check(*paths, env=env, at=at, variables=variables, strict=strict)
    print_findings(result.findings, format_name)
    if format_name == "text":
        print_inputs(result.inputs)
        echo(f"Checked {counted(len(result.sources), 'file')}: {verdict(result.findings)}")
    raise SystemExit(0 if result.ok else 1)
