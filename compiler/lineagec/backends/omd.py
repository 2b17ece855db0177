"""The target `omd`: the Connection with its canvases, as our own JSON or through the project's template."""

import json
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from lineagec.backends.omd_model import omd_model
from lineagec.backends.target import Build, Counts
from lineagec.diagnostics.problems import Problems
from lineagec.errors import UsageError
from lineagec.project.user_templates import check_user_template, render_user_template
from lineagec.syntax.fields import text_at

_encode = json.JSONEncoder(ensure_ascii=False).encode


def check(build: Build, problems: Problems) -> None:
    if setting := text_at(build.project.settings.section("omd"), "template"):
        check_user_template(build.project, setting, problems)


def emit(build: Build, folder: Path) -> dict[str, Counts]:
    model = omd_model(build)
    name = f"{build.connection}.omd.json"
    template = build.project.settings.section("omd").get("template")
    with (folder / name).open("w", encoding="utf-8", newline="\n") as file:
        file.writelines([_rendered(build, template, model)] if template else _lines(model))
    return {
        name: {"node": len(model["nodes"]), "edge": len(model["edges"]), "canvas": len(model["canvases"])}
    }


def _rendered(build: Build, path: str, model: Mapping[str, Any]) -> str:
    text = render_user_template(build.project.location.tree, path, model)
    try:
        json.loads(text)
    except ValueError as error:
        shown = build.project.location.tree.shown_as(path)
        raise UsageError(f"{shown} does not give JSON: {error}. Write each value with `| tojson`.") from error
    return text


def _lines(model: Mapping[str, Any]) -> Iterator[str]:
    """JSON with a line for each record, which reads well in a diff."""
    for position, (key, value) in enumerate(model.items()):
        yield f"{',' if position else '{'}\n  {_encode(key)}: "
        if value and isinstance(value, list):
            yield from (f"{',' if index else '['}\n    {_encode(item)}" for index, item in enumerate(value))
            yield "\n  ]"
        else:
            yield _encode(value)
    yield "\n}\n"
