"""The target `html`: the lineage as one page that works offline."""

from pathlib import Path

from lineagec.backends.html.links import check_variables
from lineagec.backends.html.page import render_page
from lineagec.backends.html.payload import Payload
from lineagec.backends.target import Build, Counts
from lineagec.diagnostics.problems import Problems


def check(build: Build, problems: Problems) -> None:
    """The page can show any graph."""
    check_variables(build.workspace or build.project, problems)


def emit(build: Build, folder: Path) -> dict[str, Counts]:
    graph, name = build.graph, f"{build.connection}.html"
    (folder / name).write_bytes(render_page(Payload(build).data()).encode())
    nodes = sum(1 for _ in graph.nodes())
    return {name: {"node": nodes, "edge": len(graph.edges), "canvas": len(graph.canvases)}}
