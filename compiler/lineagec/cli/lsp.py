"""`lineagec lsp`"""

import gc

import click

from lineagec.cli import options
from lineagec.extras import require_extra
from lineagec.project.load import Options


@click.command("lsp", epilog="Example: lineagec lsp --env prod")
@options.variables
def command(env: str | None, variables: dict[str, str]) -> None:
    """Run the language server, for an editor.

    It speaks the Language Server Protocol on standard input and output.
    """
    require_extra("lsp")
    from lineagec.lsp.features import make_server

    server = make_server(Options(env, variables))
    # Unlike other commands it lives long, and each edit leaves a graph behind. Modules need no collecting.
    gc.freeze()
    gc.enable()
    server.start_io()
