"""The target `collibra-lineage`: a folder in the batch format of Collibra's custom technical lineage."""

import json
from pathlib import Path

from lineagec.backends.catalogues import json_array, write_text
from lineagec.backends.collibra_lineage.relations import Relations
from lineagec.backends.collibra_lineage.source_code import FOLDER
from lineagec.backends.target import Build, Counts
from lineagec.diagnostics.problems import Problems

_FORMAT_VERSION = 3


def check(build: Build, problems: Problems) -> None:
    if build.whole:
        problems.extend(build.once(Relations).problems)


def emit(build: Build, folder: Path) -> dict[str, Counts]:
    relations = build.once(Relations)
    output = folder / f"{build.connection}.collibra-lineage"
    (output / FOLDER).mkdir(parents=True)
    metadata = {
        "version": _FORMAT_VERSION,
        "application_name": relations.settings.application_name,
        "asset_types": {name: {"uuid": uuid} for name, uuid in sorted(relations.ends.types_used.items())},
    }
    write_text(output / "metadata.json", json.dumps(metadata, indent=2, ensure_ascii=False))
    write_text(output / "lineage.json", json_array(relations.entries))
    for path, text in relations.source_files.items():
        write_text(output / path, text)
    return {
        output.name: {"relation": len(relations.entries), "source code file": len(relations.source_files)}
    }
