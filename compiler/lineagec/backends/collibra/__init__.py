"""The target `collibra`: batches of commands for Collibra's Import API."""

import json
from pathlib import Path

from lineagec.backends.catalogues import batches, json_array, write_text
from lineagec.backends.collibra.commands import Commands, batch_name
from lineagec.backends.target import Build, Counts
from lineagec.diagnostics.problems import Problems


def check(build: Build, problems: Problems) -> None:
    if build.whole:
        problems.extend(build.once(Commands).problems)


def emit(build: Build, folder: Path) -> dict[str, Counts]:
    commands = build.once(Commands)
    (output := folder / f"{build.connection}.collibra").mkdir()
    size = commands.settings.batch_size
    files = [(batch, stage.shared) for stage in commands.stages() for batch in batches(stage.commands, size)]
    for number, (batch, shared) in enumerate(files, 1):
        write_text(output / batch_name(number, shared=shared), json_array(batch))
    write_text(output / "exportReport.json", json.dumps(commands.rule_uses, indent=2, ensure_ascii=False))
    return {
        output.name: {
            "asset": len(commands.assets),
            "mapping specification": len(commands.specifications),
            "field mapping": len(commands.field_mappings),
            "batch": len(files),
        }
    }
