"""`lineagec check`"""

import click

from lineagec import api
from lineagec.cli import options
from lineagec.cli.output import echo, print_baselined, print_findings, print_inputs, verdict
from lineagec.diagnostics.wording import counted, printable
from lineagec.errors import UsageError
from lineagec.pipeline import compile_project, update_baselines
from lineagec.project.load import Options
from lineagec.project.location import find_project


@click.command("check", epilog="Example: lineagec check --env prod --strict")
@options.paths
@options.findings_format
@options.strict
@click.option(
    "--update-baseline",
    is_flag=True,
    help="Accept the present warnings and policy errors in lineagec.baseline, so that only new ones count.",
)
@options.at
@options.variables
def command(
    paths: tuple[str, ...],
    format_name: str,
    strict: bool,
    update_baseline: bool,
    at: str | None,
    env: str | None,
    variables: dict[str, str],
) -> None:
    """Report every mistake in the sources, and build nothing.

    A PATH inside a folder that has a lineagec.yaml loads that whole project, and only findings in PATH are
    reported. Otherwise the PATHs are the project. The default is this folder.
    """
    if update_baseline:
        if at is not None:
            raise UsageError("--update-baseline is about the files on disk, so it cannot be used with --at")
        written = update_baselines(
            compile_project(find_project(paths), Options(env, variables), targets=None)
        )
        said = [f"Wrote {printable(name)}" for name in written] or ["No baseline was written."]
        echo("\n".join(said), err=format_name != "text")
    result = api.check(*paths, env=env, at=at, variables=variables, strict=strict)
    print_findings(result.findings, format_name)
    if format_name == "text":
        print_inputs(result.inputs)
        echo(f"Checked {counted(len(result.sources), 'file')}: {verdict(result.findings)}")
    print_baselined(result.baselined, format_name)
    raise SystemExit(0 if result.ok else 1)
