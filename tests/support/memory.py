"""Compiling sources that are held in memory, and reading the graph as lines of text."""

from pathlib import Path

from lineagec.pipeline import compile_project
from lineagec.project.load import Options
from lineagec.project.location import ProjectLocation
from lineagec.project.overlay import OverlayTree
from tests.support.workspace import tidy


def compile_files(files, **options):
    """Text is dedented; bytes are read as they are."""
    data = {name: text if isinstance(text, bytes) else tidy(text).encode() for name, text in files.items()}
    location = ProjectLocation(Path("project"), OverlayTree(data), "lineagec.yaml" in files)
    return compile_project(location, Options(**options))


def codes(compilation):
    return [finding.code for finding in compilation.findings]


def edge_lines(graph):
    """`/a/x -> /b/x`, or `/a/x -FILTER-> /b/x`, sorted."""
    arrows = ((edge, "->" if edge.type == "DIRECT" else f"-{edge.type}->") for edge in graph.edges)
    return sorted(f"{edge.source.path} {arrow} {edge.target.path}" for edge, arrow in arrows)


def node_types(graph):
    return {node.path: node.type for node in graph.nodes()}
