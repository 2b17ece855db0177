"""The target `collibra`: batches of commands for Collibra's Import API."""

import json
from pathlib import Path

from lineagec.backends.catalogues import batches, has_errors, json_array, write_text
from lineagec.backends.collibra.commands import Commands
from lineagec.backends.target import Build, Counts
from lineagec.diagnostics.problems import Problems


def check(build: Build, problems: Problems) -> None:
    if not has_errors(problems):
        Commands(build, problems).not_exported.report(problems)


def emit(build: Build, folder: Path) -> dict[str, Counts]:
    commands = Commands(build, Problems())
    (output := folder / f"{build.connection}.collibra").mkdir()
    files = [batch for stage in commands.stages() for batch in batches(stage, commands.settings.batch_size)]
    for number, batch in enumerate(files, 1):
        write_text(output / f"import_{number:04}.json", json_array(batch))
    write_text(output / "exportReport.json", json.dumps(commands.rule_uses, indent=2, ensure_ascii=False))
    return {
        output.name: {
            "asset": len(commands.assets),
            "mapping specification": len(commands.specifications),
            "field mapping": len(commands.field_mappings),
            "batch": len(files),
        }
    }
