"""The target `omd`: the Connection with its canvases, as our own JSON or through the project's template."""

import json
from pathlib import Path

from lineagec.backends.omd_json import OmdJson
from lineagec.backends.target import Build, Counts
from lineagec.diagnostics.problems import Problems
from lineagec.errors import UsageError
from lineagec.project.user_templates import check_user_template, render_user_template
from lineagec.syntax.fields import text_at


def check(build: Build, problems: Problems) -> None:
    if setting := text_at(build.project.settings.section("omd"), "template"):
        check_user_template(build.project, setting, problems)


def emit(build: Build, folder: Path) -> dict[str, Counts]:
    document = OmdJson(build)
    name = f"{build.connection}.omd.json"
    template = build.project.settings.section("omd").get("template")
    with (folder / name).open("w", encoding="utf-8", newline="\n") as file:
        file.writelines([_rendered(build, template, document)] if template else document.text())
    graph = build.graph
    return {name: {"node": len(document.nodes), "edge": len(graph.edges), "canvas": len(graph.canvases)}}


def _rendered(build: Build, path: str, document: OmdJson) -> str:
    text = render_user_template(build.project.location.tree, path, json.loads("".join(document.text())))
    try:
        json.loads(text)
    except ValueError as error:
        shown = build.project.location.tree.shown_as(path)
        raise UsageError(f"{shown} does not give JSON: {error}. Write each value with `| tojson`.") from error
    return text
