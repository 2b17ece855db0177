"""`lineagec view`"""

from contextlib import suppress

import click

from lineagec.cli import options
from lineagec.cli.output import echo, print_findings, verdict
from lineagec.diagnostics.findings import has_errors
from lineagec.errors import UsageError
from lineagec.project.load import Options
from lineagec.view.server import PageServer
from lineagec.view.watch import ProjectView


@click.command("view", epilog="Example: lineagec view --watch")
@options.paths
@click.option("--watch", is_flag=True, help="Rebuild and reload the page whenever a file is saved.")
@click.option(
    "--port", type=click.IntRange(0, 65535), default=0, metavar="N", help="The port.  [default: a free one]"
)
@click.option("--no-open", is_flag=True, help="Print the address, and start no browser.")
@options.all_warnings
@options.at
@options.variables
def command(
    paths: tuple[str, ...],
    watch: bool,
    port: int,
    no_open: bool,
    at: str | None,
    env: str | None,
    variables: dict[str, str],
) -> None:
    """Open the lineage in a browser.

    The page is served to this machine alone, until Ctrl+C. `build --target html` writes it as a file.
    """
    if watch and at is not None:
        raise UsageError("--watch follows the files on disk, so it cannot be used with --at")
    view = ProjectView(paths, Options(env, variables, at=at), watch=watch)
    findings = view.rebuild()
    print_findings(findings)
    if has_errors(findings) and not watch:
        echo(f"There is nothing to show: {verdict(findings)}")
        raise SystemExit(1)
    with PageServer(view.page(), port) as server, suppress(KeyboardInterrupt):
        server.start(open_browser=not no_open)
        echo(f"The lineage is at {server.url} until you press Ctrl+C.")
        for outcome in view.keep_current(server):
            if isinstance(outcome, str):
                echo(outcome, err=True)
            else:
                print_findings(outcome)
                echo(f"{'Not rebuilt' if has_errors(outcome) else 'Rebuilt'}: {verdict(outcome)}")
