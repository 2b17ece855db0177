"""`lineagec import datahub`"""

from pathlib import Path

import click

from lineagec.cli.importing import common
from lineagec.importing.destination import Destination
from lineagec.inputs.datahub.lineage import import_datahub
from lineagec.inputs.input_texts import InputTexts


@click.command("datahub", epilog="Example: lineagec import datahub file_lineage.yml -o lineage")
@click.argument("file", type=click.Path(path_type=Path))
@common.destination_options
@common.project
def command(file: Path, output: Path, syntax: str, force: bool, project: str | None) -> None:
    """Import DataHub's lineage file.

    FILE is the YAML that DataHub's source `datahub-lineage-file` reads, with lineage of tables or columns.
    """
    destination, texts = Destination(output, syntax, project), InputTexts()
    draft = destination.new_draft()
    import_datahub(file, draft, texts)
    common.write_draft(destination, draft, texts.findings(), force=force)
