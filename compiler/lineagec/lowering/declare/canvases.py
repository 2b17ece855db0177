"""Pass: resolve the declared canvases, or give each file that has flows one."""

from collections import Counter
from collections.abc import Container, Sequence
from posixpath import basename

from lineagec.diagnostics.sources import SourceFile
from lineagec.lowering.builder import Builder
from lineagec.lowering.references import References
from lineagec.model.graph import Canvas, Placement
from lineagec.model.origin import FileId
from lineagec.project.load import Project
from lineagec.syntax.document import Text

_SUFFIXES = (".yaml", ".yml", ".lineage")


def declare_canvases(builder: Builder, references: References, project: Project) -> None:
    documents = project.documents

    def placements(names: Sequence[Text]) -> list[Placement]:
        return [Placement(node, name.origin) for name in names if (node := references.resolve(name))]

    placed: dict[str, list[Placement]] = {}
    hidden: dict[str, list[Placement]] = {}
    lacking_cards: set[str] = set()
    for name, nodes, hide in (canvas for document in documents.values() for canvas in document.canvases):
        found = placements(nodes)
        placed.setdefault(name.text, []).extend(found)
        hidden.setdefault(name.text, []).extend(placements(hide))
        if len(found) < len(nodes):
            lacking_cards.add(name.text)
    for title in lacking_cards:
        # What seems to be under no card may be under the one that was misspelt.
        cards = {node for node, _ in placed[title]}
        hidden[title] = [each for each in hidden[title] if not cards.isdisjoint(each.node.ancestry())]
    canvases = [Canvas(title, tuple(placed[title]), tuple(hidden[title])) for title in placed]
    with_flows = [file for file, document in documents.items() if document.flows]
    builder.canvases += canvases or _with_inputs(
        _default_canvases(with_flows, project.location.folder),
        builder,
        {each.name for each in project.inputs},
    )


def _with_inputs(canvases: list[Canvas], builder: Builder, input_names: Container[str]) -> list[Canvas]:
    """The inputs of one format share a canvas, which is named after it."""
    by_format: dict[str, list[FileId]] = {}
    for file, owner in builder.owners.items():
        if owner.input and owner.input in input_names:
            by_format.setdefault(f"{owner.input.partition(':')[0]} inputs", []).append(file)
    return [*canvases, *(Canvas(name, (), (), tuple(files)) for name, files in by_format.items())]


def _default_canvases(files: Sequence[SourceFile], folder: str) -> list[Canvas]:
    """Two files that differ in their suffixes alone share a canvas, so that no suffix reaches the output."""
    by_stem: dict[str, list[FileId]] = {}
    for file in files:
        by_stem.setdefault(_without_suffixes(file.path.removeprefix(f"{folder}/")), []).append(file.id)
    uses = Counter(map(basename, by_stem))
    return [
        Canvas(stem if uses[basename(stem)] > 1 else basename(stem), (), (), tuple(ids))
        for stem, ids in by_stem.items()
    ]


def _without_suffixes(path: str) -> str:
    for suffix in _SUFFIXES:
        if basename(path) != suffix:
            path = path.removesuffix(suffix)
    return path
