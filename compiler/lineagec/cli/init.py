"""`lineagec init`"""

import shlex
from pathlib import Path

import click

from lineagec.bundled import TEMPLATES
from lineagec.cli.output import echo
from lineagec.diagnostics.wording import printable
from lineagec.errors import UsageError
from lineagec.project.settings import SETTINGS_FILE

_FIRST_SOURCE = {"yaml": "customers.lineage.yaml", "grammar": "customers.lineage"}


@click.command("init", epilog="Example: lineagec init lineage --syntax grammar")
@click.argument("folder", metavar="[DIR]", default=".", type=click.Path(path_type=Path))
@click.option(
    "--syntax",
    type=click.Choice(list(_FIRST_SOURCE)),
    default="yaml",
    show_default=True,
    help="Of the first source.",
)
def command(folder: Path, syntax: str) -> None:
    """Start a project that builds. No file is overwritten."""
    files = {name: name for name in (SETTINGS_FILE, _FIRST_SOURCE[syntax])}
    if taken := [folder / name for name in files if (folder / name).exists()]:
        raise UsageError(f"{taken[0]} is there already, so nothing was written")
    if not (folder / ".gitignore").exists():
        files[".gitignore"] = "gitignore"
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for name, original in files.items():
            with (folder / name).open("xb") as file:
                file.write((TEMPLATES / "init" / original).read_bytes())
            echo(f"Wrote {printable(str(folder / name))}")
    except OSError as error:
        raise UsageError(f"cannot write to {folder}: {error.strerror}") from error
    echo(
        printable(f"Next: {shlex.join(['lineagec', 'build', *([str(folder)] if folder != Path() else [])])}")
    )
