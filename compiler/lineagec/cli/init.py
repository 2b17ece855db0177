"""`lineagec init`"""

import shlex
from pathlib import Path

import click

from lineagec.cli.output import echo
from lineagec.diagnostics.wording import printable
from lineagec.errors import UsageError
from lineagec.scaffold import FIRST_SOURCE, start_project


@click.command("init", epilog="Example: lineagec init lineage --syntax grammar --ci github")
@click.argument("folder", metavar="[DIR]", default=".", type=click.Path(path_type=Path))
@click.option(
    "--syntax",
    type=click.Choice(list(FIRST_SOURCE)),
    default="yaml",
    show_default=True,
    help="Of the first source.",
)
@click.option(
    "--ci",
    type=click.Choice(["github", "gitlab"]),
    help="Write a pipeline too, at the root of the git repository. If DIR is a project, write only that.",
)
@click.option(
    "--install-from",
    metavar="URL[@REF]",
    help="The git repository that the pipeline gets lineagec from.  [default: where this install came from]",
)
def command(folder: Path, syntax: str, ci: str | None, install_from: str | None) -> None:
    """Start a project that builds. No file is overwritten."""
    if install_from is not None and ci is None:
        raise UsageError("--install-from has no effect without --ci")
    for sentence in start_project(folder, syntax, ci, install_from):
        echo(printable(sentence))
    arguments = [str(folder)] if folder != Path() else []
    echo(printable(f"Next: {shlex.join(['lineagec', 'build', *arguments])}"))
