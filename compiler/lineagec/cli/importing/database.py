"""`lineagec import database`"""

from functools import partial

import click

from lineagec.cli.importing import common
from lineagec.extras import require_extra
from lineagec.inputs.sink import Input


@click.command(
    "database",
    cls=common.Importer,
    epilog="Example: lineagec import database env:DWH_URL --into /PostgreSQL/host/dwh/public -o lineage",
)
@click.argument("url")
@click.option(
    "--into",
    metavar="PATH",
    required=True,
    help="Where the connection's own schema goes, such as /PostgreSQL/host/shop/public. "
    "Other schemas go beside it.",
)
@click.option(
    "--schema",
    "schemas",
    metavar="NAME",
    multiple=True,
    help="Read just this schema; may be repeated.  "
    "[default: all in PostgreSQL and SQL Server, and elsewhere the connection's own]",
)
@click.option(
    "--timeout",
    metavar="SECONDS",
    type=click.IntRange(1, 86_400),
    default=30,
    show_default=True,
    help="How long to wait for each answer of the database.",
)
def command(*, url: str, into: str, schemas: tuple[str, ...], timeout: int) -> Input:
    """Import the tables, views and routines of a live database.

    URL is a SQLAlchemy URL, or env:NAME for an environment variable that holds one. Only the catalogue is
    read, never a row. Needs the extra `database`, and the database's driver.
    """
    require_extra("database")
    require_extra("sql")
    from lineagec.inputs.database.connection import Database
    from lineagec.inputs.database.reader import read_database

    database = Database(url, timeout)
    return Input("database", partial(read_database, database, into, schemas), dialect=database.product)
