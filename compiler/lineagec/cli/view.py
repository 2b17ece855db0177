"""`lineagec view`"""

import gc
import time
import webbrowser
from contextlib import suppress
from threading import Thread

import click

from lineagec.cli import options
from lineagec.cli.output import echo, print_findings, verdict
from lineagec.cli.view_server import PageServer
from lineagec.cli.view_session import Session, errors_as_text
from lineagec.diagnostics.findings import has_errors
from lineagec.diagnostics.wording import printable
from lineagec.errors import UsageError
from lineagec.project.load import Options

_SECONDS_BETWEEN_LOOKS = 0.3


@click.command("view", epilog="Example: lineagec view --watch")
@options.paths
@click.option("--watch", is_flag=True, help="Rebuild and reload the page whenever a source is saved.")
@click.option(
    "--port", type=click.IntRange(0, 65535), default=0, metavar="N", help="The port.  [default: a free one]"
)
@click.option("--no-open", is_flag=True, help="Print the address, and start no browser.")
@options.variables
def command(
    paths: tuple[str, ...], watch: bool, port: int, no_open: bool, env: str | None, variables: dict[str, str]
) -> None:
    """Open the lineage in a browser.

    The page is served to this machine alone, until Ctrl+C. `build --target html` writes it as a file.
    """
    session = Session(paths, Options(env, variables))
    findings = session.rebuild()
    print_findings(findings)
    if has_errors(findings) and not watch:
        echo(f"There is nothing to show: {verdict(findings)}")
        raise SystemExit(1)
    page = session.live_page(errors_as_text(findings)) if watch else session.still_page()
    with PageServer(page, port) as server, suppress(KeyboardInterrupt):
        Thread(target=server.serve_forever, daemon=True).start()
        echo(f"The lineage is at {server.url} until you press Ctrl+C.")
        if not no_open:  # In a thread, because opening some browsers blocks until they close.
            Thread(target=webbrowser.open, args=[server.url], daemon=True).start()
        while True:
            time.sleep(_SECONDS_BETWEEN_LOOKS)
            if watch and session.is_stale():
                _rebuild(session, server)
                gc.collect()  # The collector is off, and a graph is full of cycles.


def _rebuild(session: Session, server: PageServer) -> None:
    try:
        findings = session.rebuild()
    except UsageError as error:
        message = f"Error: {printable(str(error))}"
        server.page = session.live_page(message)
        echo(message, err=True)
        return
    server.page = session.live_page(errors_as_text(findings))
    print_findings(findings)
    echo(f"{'Not rebuilt' if has_errors(findings) else 'Rebuilt'}: {verdict(findings)}")
