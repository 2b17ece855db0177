"""Pass: resolve the declared canvases, or give each file that has flows one."""

from collections import Counter
from collections.abc import Mapping, Sequence
from posixpath import basename

from lineagec.diagnostics.sources import SourceFile
from lineagec.lowering.builder import Builder
from lineagec.lowering.references import References
from lineagec.model.graph import Canvas, Placement
from lineagec.model.span import file_number
from lineagec.syntax.document import Document, Text

_SUFFIXES = (".yaml", ".yml", ".lineage")


def declare_canvases(
    builder: Builder, references: References, documents: Mapping[SourceFile, Document]
) -> None:
    def placements(names: Sequence[Text]) -> list[Placement]:
        return [Placement(node, name.span) for name in names if (node := references.resolve(name))]

    canvases: dict[str, Canvas] = {}
    for name, nodes, hide in (canvas for document in documents.values() for canvas in document.canvases):
        canvas = canvases.setdefault(name.text, Canvas(name.text, [], []))
        canvas.placed.extend(placements(nodes))
        canvas.hidden.extend(placements(hide))
    with_flows = [file for file, document in documents.items() if document.flows]
    builder.graph.canvases = list(canvases.values()) or _default_canvases(with_flows)


def _default_canvases(files: Sequence[SourceFile]) -> list[Canvas]:
    """Two files that differ in their suffixes alone share a canvas, so that no suffix reaches the output."""
    by_stem: dict[str, set[int]] = {}
    for file in files:
        by_stem.setdefault(_without_suffixes(file.path), set()).add(file_number(file.start))
    uses = Counter(map(basename, by_stem))
    return [
        Canvas(stem if uses[basename(stem)] > 1 else basename(stem), [], [], frozenset(numbers))
        for stem, numbers in by_stem.items()
    ]


def _without_suffixes(path: str) -> str:
    for suffix in _SUFFIXES:
        if basename(path) != suffix:
            path = path.removesuffix(suffix)
    return path
