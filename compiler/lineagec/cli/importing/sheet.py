"""`lineagec import sheet`"""

from functools import partial
from pathlib import Path

import click

from lineagec.cli.importing import common
from lineagec.diagnostics.wording import did_you_mean, listing
from lineagec.inputs.sheet.headers import ROLES
from lineagec.inputs.sheet.reader import SheetOptions, read_sheet
from lineagec.inputs.sink import Input
from lineagec.model.paths import PathError, name_and_type, split_path


def _roles(_context: click.Context, _option: click.Parameter, given: tuple[str, ...]) -> dict[str, str]:
    named = {}
    for each in given:
        role, _, title = each.partition("=")
        role = role.strip().lower().replace("-", "_")
        if not title:
            raise click.BadParameter(f"`{each}` is not ROLE=HEADER")
        if role not in ROLES:
            known = listing(ROLES, most=len(ROLES))
            raise click.BadParameter(
                f"there is no role `{role}`: they are {known}.{did_you_mean(role, ROLES)}"
            )
        named[role] = title
    return named


def _home(_context: click.Context, _option: click.Parameter, given: str | None) -> list[str]:
    try:
        return [name_and_type(segment)[0] for segment in split_path(given.rstrip("/"))] if given else []
    except PathError as error:
        raise click.BadParameter(f"`{given}` is not a path: {error}") from None


@click.command("sheet", epilog="Example: lineagec import sheet mapping.xlsx --column logic=Rule -o lineage")
@click.argument("file", type=click.Path(path_type=Path))
@click.option(
    "--column",
    "named",
    metavar="ROLE=HEADER",
    multiple=True,
    callback=_roles,
    help="The header of a column that is not recognised; may be repeated. "
    f"ROLE is one of {', '.join(ROLES)}.",
)
@click.option(
    "--from",
    "source_home",
    metavar="PATH",
    callback=_home,
    help="The schema of the source tables, such as /Oracle/ORCL/CRM.",
)
@click.option(
    "--into", "target_home", metavar="PATH", callback=_home, help="The schema of the target tables."
)
@click.option("--encoding", metavar="NAME", help="Of a CSV file that is not Unicode, such as cp1252.")
@common.destination_options
@common.project
def command(
    file: Path,
    named: dict[str, str],
    source_home: list[str],
    target_home: list[str],
    encoding: str | None,
    output: Path,
    syntax: str,
    force: bool,
    project: str | None,
) -> None:
    """Import a source-to-target mapping sheet.

    FILE is CSV or, with the extra `sheets`, a workbook.
    """
    options = SheetOptions(named, source_home, target_home, encoding)
    common.run(Input("sheet", partial(read_sheet, file, options)), output, syntax, force, project)
