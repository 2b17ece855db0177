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
    lacking_cards: set[str] = set()
    for name, nodes, hide in (canvas for document in documents.values() for canvas in document.canvases):
        canvas = canvases.setdefault(name.text, Canvas(name.text, [], []))
        placed = placements(nodes)
        canvas.placed.extend(placed)
        canvas.hidden.extend(placements(hide))
        if len(placed) < len(nodes):
            lacking_cards.add(name.text)
    for canvas in map(canvases.__getitem__, lacking_cards):
        # What seems to be under no card may be under the one that was misspelt.
        cards = {node for node, _ in canvas.placed}
        canvas.hidden[:] = [each for each in canvas.hidden if not cards.isdisjoint(each.node.ancestry())]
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
