"""`lineagec init`"""

import os
import shlex
from collections.abc import Mapping
from pathlib import Path

import click

from lineagec.bundled import TEMPLATES
from lineagec.cli.output import echo
from lineagec.diagnostics.wording import printable
from lineagec.errors import UsageError
from lineagec.project.settings import SETTINGS_FILE

_FIRST_SOURCE = {"yaml": "customers.lineage.yaml", "grammar": "customers.lineage"}


@click.command("init", epilog="Example: lineagec init lineage --syntax grammar --ci github")
@click.argument("folder", metavar="[DIR]", default=".", type=click.Path(path_type=Path))
@click.option(
    "--syntax",
    type=click.Choice(list(_FIRST_SOURCE)),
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
    files = {} if ci and os.path.lexists(folder / SETTINGS_FILE) else _first_files(folder, syntax)
    to_do: list[str] = []
    if ci:
        from lineagec.cli.init_ci import plan_pipeline

        file, text, to_do = plan_pipeline(ci, folder, install_from)
        files[file] = text.encode()
    _write(files)
    for sentence in to_do:
        echo(sentence)
    echo(
        printable(f"Next: {shlex.join(['lineagec', 'build', *([str(folder)] if folder != Path() else [])])}")
    )


def _first_files(folder: Path, syntax: str) -> dict[Path, bytes]:
    originals = {name: name for name in (SETTINGS_FILE, _FIRST_SOURCE[syntax])}
    if not os.path.lexists(folder / ".gitignore"):
        originals[".gitignore"] = "gitignore"
    return {folder / name: (TEMPLATES / "init" / each).read_bytes() for name, each in originals.items()}


def _write(files: Mapping[Path, bytes]) -> None:
    for path in filter(os.path.lexists, files):
        raise UsageError(f"{path} is there already, so nothing was written")
    for path, content in files.items():
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            with path.open("xb") as file:
                file.write(content)
        except OSError as error:
            raise UsageError(f"cannot write to {path.parent}: {error.strerror}") from error
        echo(f"Wrote {printable(str(path))}")
