"""`lineagec import dbt`"""

from functools import partial
from pathlib import Path

import click

from lineagec.cli.importing import common
from lineagec.errors import UsageError
from lineagec.extras import require_extra
from lineagec.inputs.sink import Input


@click.command(
    "dbt", cls=common.Importer, epilog="Example: lineagec import dbt target/manifest.json -o lineage"
)
@click.argument("manifest", type=click.Path(path_type=Path))
@click.option(
    "--into", metavar="PATH", help="The resource and server of the warehouse.  [default: /TECHNOLOGY/PROJECT]"
)
@click.option(
    "--rename",
    metavar="OLD=NEW",
    multiple=True,
    help="Give a database or a schema another name; may be repeated.",
)
@common.flatten
def command(*, manifest: Path, into: str | None, rename: tuple[str, ...], flatten: bool) -> Input:
    """Import a dbt project from its manifest.

    Run `dbt docs generate` first: it writes the compiled SQL into target/manifest.json, and every table's
    columns into catalog.json, which is read if it is beside MANIFEST. dbt 2.0 writes the catalog only
    with `--write-catalog`. Needs the extra `sql`.
    """
    require_extra("sql")
    from lineagec.inputs.dbt.reader import DbtOptions, read_dbt

    renames = {old: new for old, _, new in (each.partition("=") for each in rename)}
    if not all(renames.values()):
        raise UsageError("--rename takes OLD=NEW, as in --rename dev=prod")
    return Input(
        "dbt", partial(read_dbt, common.files([manifest], "dbt"), DbtOptions(into, renames, flatten=flatten))
    )
