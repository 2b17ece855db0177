"""The target `html`: the lineage as one page that works offline."""

from pathlib import Path

from lineagec.backends.html.page import render_page
from lineagec.backends.html.payload import payload
from lineagec.backends.target import Build, Counts
from lineagec.diagnostics.problems import Problems


def check(build: Build, problems: Problems) -> None:
    """The page can show any graph."""


def emit(build: Build, folder: Path) -> dict[str, Counts]:
    graph, name = build.graph, f"{build.connection}.html"
    (folder / name).write_bytes(render_page(payload(build)).encode())
    nodes = sum(1 for _ in graph.nodes())
    return {name: {"node": nodes, "edge": len(graph.edges), "canvas": len(graph.canvases)}}
