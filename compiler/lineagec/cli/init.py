"""`lineagec init`"""

import os
import shlex
import sys
from pathlib import Path

import click

from lineagec.cli.output import echo
from lineagec.diagnostics.wording import listing, printable
from lineagec.errors import UsageError
from lineagec.inputs.sql.dialects import DIALECTS, required_dialect
from lineagec.project.settings import SETTINGS_FILE
from lineagec.scaffold.inputs import (
    BASE_TARGET,
    Material,
    find_material,
    inputs_setting,
    missing_manifests,
    named_material,
    usual_home,
)
from lineagec.scaffold.start import FIRST_SOURCE, start_project, workspace_above

_EXISTING = click.Path(exists=True, path_type=Path)


@click.command("init", epilog="Example: lineagec init lineage --sql warehouse --dialect postgres --ci github")
@click.argument("folder", metavar="[DIR]", default=".", type=click.Path(path_type=Path))
@click.option(
    "--inputs/--no-inputs",
    "wanted",
    default=None,
    help="Read the repository's SQL files and dbt projects at every build.  [default: ask, on a terminal]",
)
@click.option("--sql", type=_EXISTING, multiple=True, help="Read this SQL file or folder. Repeatable.")
@click.option("--dbt", type=_EXISTING, multiple=True, help="Read this dbt project or manifest. Repeatable.")
@click.option("--dialect", metavar="NAME", help="Of the SQL, as in `import sql`. It implies --inputs.")
@click.option("--into", metavar="PATH", help="Where the SQL's tables go, as in `import sql`.")
@click.option(
    "--syntax",
    type=click.Choice(list(FIRST_SOURCE)),
    default="yaml",
    show_default=True,
    help="Of the sample source, which a project with no inputs starts with.",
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
def command(
    folder: Path,
    wanted: bool | None,
    sql: tuple[Path, ...],
    dbt: tuple[Path, ...],
    dialect: str | None,
    into: str | None,
    syntax: str,
    ci: str | None,
    install_from: str | None,
) -> None:
    """Start a project that builds. No file is overwritten.

    In a repository that holds SQL files or a dbt project, it offers to make them the project's inputs.
    """
    if install_from is not None and ci is None:
        raise UsageError("--install-from has no effect without --ci")
    if sql or dbt or dialect or into:
        if wanted is False:
            raise UsageError("--sql, --dbt, --dialect and --into have no effect with --no-inputs")
        wanted = True
    if wanted is None and workspace_above(folder):  # The repository's SQL is likely to be other members'.
        wanted = False
    material = _material(folder, wanted, sql, dbt)
    paths = printable(listing([*material.sql, *material.manifests]))
    if material and wanted is None and _can_ask():
        wanted = click.confirm(f"Read the lineage from {paths} at every build?", default=True)
    inputs = _inputs(folder, material, dialect, into) if wanted else ""
    offered = ""
    if material and wanted is None:
        offered = inputs_setting(material, "postgres", usual_home(folder, "postgres"))
    for sentence in start_project(folder, syntax, ci, install_from, inputs, offered):
        echo(printable(sentence))
    if offered:
        echo(f"To read the lineage from {paths}, see the end of {SETTINGS_FILE}.")
        option = "--dialect NAME" if material.sql else "--inputs"
        echo(f"`lineagec init {option}` starts a project with these `inputs`.")
    for sentence in missing_manifests(folder, material) if inputs else ():
        echo(printable(sentence))
    if ci and inputs and material.manifests:
        echo(
            "The pipeline does not run dbt. Before lineagec's step, run `dbt docs generate` twice: "
            f"on the pull request, and on its base branch into the folder {BASE_TARGET}."
        )
    arguments = [str(folder)] if folder != Path() else []
    echo(printable(f"Next: {shlex.join(['lineagec', 'view' if inputs else 'build', *arguments])}"))


def _can_ask() -> bool:
    return sys.stdin.isatty() and sys.stdout.isatty() and not os.environ.get("CI")


def _material(folder: Path, wanted: bool | None, sql: tuple[Path, ...], dbt: tuple[Path, ...]) -> Material:
    is_project = os.path.lexists(folder / SETTINGS_FILE)
    if is_project and wanted:
        raise UsageError(f"{folder / SETTINGS_FILE} is there already, so add `inputs` to it")
    if is_project or wanted is False:
        return Material()
    material = named_material(folder, sql, dbt) if sql or dbt else find_material(folder)
    if wanted and not material:
        raise UsageError(
            "there is no SQL file or dbt project in the git work tree, or with no git in the project's folder"
        )
    return material


def _inputs(folder: Path, material: Material, dialect: str | None, into: str | None) -> str:
    if not material.sql:
        if dialect or into:
            raise UsageError("--dialect and --into have no effect, since there is no SQL file")
        return inputs_setting(material, "", "")
    if dialect is None:
        if not _can_ask():
            raise UsageError(f"name the SQL's dialect with --dialect: {', '.join(DIALECTS)}")
        dialect = click.prompt("The SQL's dialect", type=click.Choice(list(DIALECTS)))
        into = into or click.prompt("Where its tables go", default=usual_home(folder, dialect))
    required_dialect(dialect)
    return inputs_setting(material, dialect, into or usual_home(folder, dialect))
