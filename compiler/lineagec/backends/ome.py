"""The target `ome`: a self-contained ZIP of the six CSV files."""

from pathlib import Path

from lineagec.backends.ome_files import OmeFiles, csv_edges
from lineagec.backends.target import Build, Counts, written_nodes
from lineagec.backends.zips import write_zip
from lineagec.diagnostics.problems import Problems


def check(build: Build, problems: Problems) -> None:
    """The rules are Manta's already, so a valid Graph always fits."""


def file_name(build: Build) -> str:
    return f"{build.connection}.zip"


def emit(build: Build, folder: Path) -> dict[str, Counts]:
    graph = build.graph
    edges = csv_edges(graph)
    nodes = written_nodes(graph, edges)
    name = file_name(build)
    members = OmeFiles(graph, graph.resources, nodes, edges).members(build.project.settings.section("ome"))
    write_zip(folder / name, members, rows=len(nodes) + len(edges))
    return {name: {"node": len(nodes), "edge": len(edges)}}
