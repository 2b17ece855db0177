"""`lineagec import datahub`"""

from functools import partial
from pathlib import Path

import click

from lineagec.cli.importing import common
from lineagec.inputs.datahub.reader import read_datahub
from lineagec.inputs.sink import Input


@click.command(
    "datahub", cls=common.Importer, epilog="Example: lineagec import datahub file_lineage.yml -o lineage"
)
@click.argument("file", type=click.Path(path_type=Path))
def command(file: Path) -> Input:
    """Import DataHub's lineage file.

    FILE is the YAML that DataHub's source `datahub-lineage-file` reads, with lineage of tables or columns.
    """
    return Input("datahub", partial(read_datahub, common.files([file], "datahub")))
