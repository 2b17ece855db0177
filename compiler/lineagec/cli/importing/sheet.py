"""`lineagec import sheet`"""

from functools import partial
from pathlib import Path

import click

from lineagec.cli.importing import common
from lineagec.inputs.sheet.headers import ROLES, role_named
from lineagec.inputs.sheet.reader import SheetOptions, read_sheet
from lineagec.inputs.sink import Input


def _headers(_context: click.Context, option: click.Parameter, given: tuple[str, ...]) -> dict[str, str]:
    headers = {}
    for each in given:
        name, _, title = each.partition("=")
        if not name.strip() or not title:
            raise click.BadParameter(f"`{each}` is not {option.metavar}")
        headers[name.strip()] = title
    return headers


@click.command(
    "sheet",
    cls=common.Importer,
    epilog="Example: lineagec import sheet mapping.xlsx --column logic=Rule -o lineage",
)
@click.argument("file", type=click.Path(path_type=Path))
@click.option(
    "--column",
    "named",
    metavar="ROLE=HEADER",
    multiple=True,
    callback=_headers,
    help="The header of a column that is not recognised; may be repeated. "
    f"ROLE is one of {', '.join(ROLES)}.",
)
@click.option(
    "--attribute",
    "attributes",
    metavar="NAME=HEADER",
    multiple=True,
    callback=_headers,
    help="Keep the column with this header as an attribute of each row's target; may be repeated.",
)
@click.option(
    "--from",
    "source_home",
    metavar="PATH",
    help="The schema of the source tables, such as /Oracle/ORCL/CRM.",
)
@click.option("--into", "target_home", metavar="PATH", help="The schema of the target tables.")
@click.option("--encoding", metavar="NAME", help="Of a CSV file that is not Unicode, such as cp1252.")
def command(
    file: Path,
    named: dict[str, str],
    attributes: dict[str, str],
    source_home: str | None,
    target_home: str | None,
    encoding: str | None,
) -> Input:
    """Import a source-to-target mapping sheet.

    FILE is CSV or, with the extra `sheets`, a workbook.
    """
    columns = {role_named(role): title for role, title in named.items()}
    options = SheetOptions(columns, source_home, target_home, encoding, attributes)
    return Input("sheet", partial(read_sheet, common.files([file], "sheet"), options))
