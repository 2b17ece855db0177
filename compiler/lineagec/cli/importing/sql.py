"""`lineagec import sql`"""

from functools import partial
from pathlib import Path

import click

from lineagec.cli.importing import common
from lineagec.extras import require_extra
from lineagec.inputs.sink import Input
from lineagec.inputs.sql.dialects import DIALECTS, required_dialect


@click.command(
    "sql",
    cls=common.Importer,
    epilog="Example: lineagec import sql dwh.sql --dialect oracle --into /Oracle/DWH/SALES -o lineage",
)
@click.argument("files", metavar="FILE...", nargs=-1, required=True, type=click.Path(path_type=Path))
@click.option("--dialect", metavar="NAME", required=True, help=f"One of {', '.join(DIALECTS)}.")
@click.option(
    "--into",
    metavar="PATH",
    required=True,
    help="The schema of unqualified tables, such as /PostgreSQL/host/shop/public. "
    "Each qualifier of a name replaces one of its last segments.",
)
@click.option("--encoding", metavar="NAME", help="Of files that are not Unicode, such as cp1252.")
@common.flatten
def command(
    *, files: tuple[Path, ...], dialect: str, into: str, encoding: str | None, flatten: bool
) -> Input:
    """Import tables and column lineage from SQL scripts.

    Files and statements may come in any order. Procedures, functions and triggers become jobs. A statement
    that cannot be read is a warning, and the rest goes on. Needs the extra `sql`.
    """
    require_extra("sql")
    from lineagec.inputs.sql.reader import SqlOptions, read_sql

    options = SqlOptions(required_dialect(dialect), into, encoding, flatten=flatten)
    return Input("sql", partial(read_sql, common.files(files, "sql"), options), dialect=dialect)
