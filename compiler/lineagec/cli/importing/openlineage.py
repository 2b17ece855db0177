"""`lineagec import openlineage`"""

from functools import partial
from pathlib import Path

import click

from lineagec.cli.importing import common
from lineagec.inputs.openlineage.reader import read_openlineage
from lineagec.inputs.sink import Input


@click.command(
    "openlineage", cls=common.Importer, epilog="Example: lineagec import openlineage events.jsonl -o lineage"
)
@click.argument("files", metavar="FILE...", nargs=-1, required=True, type=click.Path(path_type=Path))
def command(files: tuple[Path, ...]) -> Input:
    """Import OpenLineage events.

    Each FILE holds one event, an array, or JSON Lines. A folder or a ZIP stands for the JSON files in it.
    """
    return Input("openlineage", partial(read_openlineage, common.files(files, "openlineage")))
