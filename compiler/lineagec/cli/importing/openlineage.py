"""`lineagec import openlineage`"""

from pathlib import Path

import click

from lineagec.cli.importing import common
from lineagec.errors import UsageError
from lineagec.importing.destination import Destination
from lineagec.inputs.input_texts import InputTexts
from lineagec.inputs.openlineage.lineage import import_events

_SUFFIXES = (".json", ".jsonl", ".ndjson")


@click.command("openlineage", epilog="Example: lineagec import openlineage events.jsonl -o lineage")
@click.argument("files", metavar="FILE...", nargs=-1, required=True, type=click.Path(path_type=Path))
@common.destination_options
@common.project
def command(files: tuple[Path, ...], output: Path, syntax: str, force: bool, project: str | None) -> None:
    """Import OpenLineage events.

    Each FILE holds one event, an array, or JSON Lines. A folder stands for the JSON files in it.
    """
    destination, texts = Destination(output, syntax, project), InputTexts()
    draft = destination.new_draft()
    import_events([each for path in files for each in _files_at(path)], draft, texts)
    common.write_draft(destination, draft, texts.findings(), force=force)


def _files_at(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    if found := sorted(each for each in path.glob("*") if each.suffix.lower() in _SUFFIXES):
        return found
    raise UsageError(f"there is no JSON file in {path}")
