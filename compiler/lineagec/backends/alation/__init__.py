"""The target `alation`: the bodies of requests to Alation's dataflow, BI and virtual data source APIs."""

import json
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from lineagec.backends.alation.export import Export, requests
from lineagec.backends.catalogues import batches, json_array, write_text
from lineagec.backends.target import Build, Counts
from lineagec.diagnostics.problems import Problems


def check(build: Build, problems: Problems) -> None:
    if build.whole:
        export = build.once(Export)
        problems.extend(export.problems)
        export.not_exported().report(problems)


def emit(build: Build, folder: Path) -> dict[str, Counts]:
    export = build.once(Export)
    (output := folder / f"{build.connection}.alation").mkdir()
    numbers: Counter[str] = Counter()
    for stem, suffix, text in _files(export):
        numbers[stem] += 1
        write_text(output / f"{stem}_{numbers[stem]:04}.{suffix}", text)
    return {
        output.name: {
            "dataflow": len(export.dataflows),
            "path": sum(len(dataflow.paths) for dataflow in export.dataflows),
            "BI object": sum(map(len, export.objects.bi.values())),
            "virtual object": sum(map(len, export.objects.virtual.values())),
        }
    }


def _files(export: Export) -> Iterator[tuple[str, str, str]]:
    size = export.settings.batch_size
    for source, lines in export.objects.virtual.items():
        for batch in batches(list(lines.values()), size):
            # As ASCII, so that no character of a name can be read as a line end.
            yield f"virtual_{source}", "jsonl", "\n".join(map(json.dumps, batch))
    for (server, kind, _), objects in sorted(export.objects.bi.items()):
        for batch in batches(list(objects.values()), size):
            yield f"bi_server_{server}_{kind}", "json", json_array(batch)
    for request in requests(export.dataflows, size):
        described = json_array(dataflow.description for dataflow in request)
        paths = json_array(path for dataflow in request for path in dataflow.paths)
        yield "dataflow", "json", f'{{"dataflow_objects": {described},\n"paths": {paths}}}'
