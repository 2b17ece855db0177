"""Compiling sources that are held in memory, and reading the graph as lines of text."""

from pathlib import Path

from lineagec.pipeline import compile_project
from lineagec.project.load import Options
from lineagec.project.location import ProjectLocation, is_within
from tests.support.workspace import tidy


class MemoryTree:
    def __init__(self, files):
        self._files = {
            name: text if isinstance(text, bytes) else tidy(text).encode() for name, text in files.items()
        }

    def files(self, folder=""):
        return [name for name in self._files if is_within(name, folder)]

    def exists(self, path):
        return bool(self.files(path))

    def read(self, path):
        return self._files[path]

    def shown_as(self, path):
        return path


def compile_files(files, **options):
    """Text is dedented; bytes are read as they are."""
    location = ProjectLocation(Path("project"), MemoryTree(files), "lineagec.yaml" in files)
    return compile_project(location, Options(**options))


def codes(compilation):
    return [finding.code for finding in compilation.findings]


def edge_lines(graph):
    """`/a/x -> /b/x`, or `/a/x -FILTER-> /b/x`, sorted."""
    arrows = ((edge, "->" if edge.type == "DIRECT" else f"-{edge.type}->") for edge in graph.edges)
    return sorted(f"{edge.source.path} {arrow} {edge.target.path}" for edge, arrow in arrows)


def node_types(graph):
    return {node.path: node.type for node in graph.nodes()}
