"""Turns the JSON of the target `omd` into the rows that OME files would hold."""

import json
import re
from collections.abc import Mapping
from typing import Any

from lineagec.diagnostics.codes import Code
from lineagec.diagnostics.problems import Problems
from lineagec.diagnostics.sources import SourceFile
from lineagec.inputs.manta.batches import Batch
from lineagec.inputs.manta.csv_rows import CsvRow
from lineagec.model.template import Role
from lineagec.syntax.schemas import fast_validator

_FIELDS = {
    "layers": ("id", "name", "type"),
    "resources": ("id", "name", "type", "description", "layer"),
    "nodes": ("id", "parent", "name", "type", "resource"),
    "edges": ("id", "source", "target", "type", "resource"),
}
_RECORD = re.compile(r'"id"\s*:\s*"')


def read_omd(file: SourceFile, problems: Problems) -> Batch:
    batch = Batch()
    if (model := _model(file, problems)) is None:
        return batch
    origins = (file.start + found.start() for found in _RECORD.finditer(file.text))
    for section in filter(_FIELDS.__contains__, model):  # In the file's order, as the origins are.
        kind = section.removesuffix("s")
        for record in model[section]:
            origin, key = next(origins, file.start), record["id"]
            batch.rows[kind].append(CsvRow(origin, [record.get(name) or "" for name in _FIELDS[section]]))
            for name, values in record.get("attributes", {}).items():
                batch.rows[f"{kind}_attribute"] += [CsvRow(origin, [key, name, value]) for value in values]
            if record.get("external"):
                batch.external.add((kind, key))
            if record.get("role") in list(Role):
                batch.roles[key] = Role(record["role"])
    for canvas in model["canvases"]:
        placed = [card["node"] for card in canvas["nodes"]]
        hidden = [key for card in canvas["nodes"] for key in card["hidden"]]
        batch.canvases.append((file.start, canvas["name"], placed, hidden))
    return batch


def _model(file: SourceFile, problems: Problems) -> Mapping[str, Any] | None:
    try:
        model: Mapping[str, Any] = json.loads(file.text)
        fault = next(fast_validator("omd").iter_errors(model), None)
    except (ValueError, RecursionError) as error:
        origin = file.start + getattr(error, "pos", 0)
        problems.add(Code.INVALID_INPUT, origin, f"this is not JSON: {getattr(error, 'msg', error)}")
        return None
    if fault is None:
        return model
    place = "/".join(map(str, fault.instance_path)) or "the top"
    message = f"this is not the JSON that the target `omd` writes: at {place}, {fault.message[-200:]}"
    hint = "the shape of IBM's own JSON export is not published; export the Connection as CSV files"
    problems.add(Code.INVALID_INPUT, file.start, message, hint=hint)
    return None
