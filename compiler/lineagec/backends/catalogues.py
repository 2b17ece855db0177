"""What the targets `collibra`, `collibra-lineage` and `alation` share."""

import hashlib
import html
import json
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, TypeVar

from lineagec.backends.export_losses import NotExported
from lineagec.formats.manta import MANTA_NAMES, manta_attributes, written_details
from lineagec.model.details import Field
from lineagec.model.graph import Graph, Node
from lineagec.model.template import DIRECT_TYPES, FILTER_TYPES, EdgeType
from lineagec.queries.contraction import ColumnLineage, stranded_edges

Json = dict[str, Any]
T = TypeVar("T")

LOGIC = MANTA_NAMES[Field.LOGIC]

_to_json = json.JSONEncoder(ensure_ascii=False, check_circular=False).encode


def fact(node: Node, name: str) -> tuple[str, ...]:
    """Return the values of an attribute by Manta's name, so that imported and written graphs read alike."""
    return manta_attributes(written_details(node)).get(name, ()) if node.details else ()


def rich_text(texts: Iterable[str]) -> str:
    return "<br>".join(line for text in texts for line in html.escape(text, quote=False).splitlines())


def stable_id(*parts: str) -> str:
    """Return an id that is the same in every build, and safe in any key, whatever the names hold."""
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:32]


def batches(items: Sequence[T], size: int) -> Iterator[Sequence[T]]:
    return (items[start : start + size] for start in range(0, len(items), size))


def json_array(items: Iterable[Any]) -> str:
    """Write one item a line, so that two builds can be compared with diff."""
    return "[\n" + ",\n".join(map(_to_json, items)) + "\n]"


def write_text(path: Path, text: str) -> None:
    path.write_text(f"{text}\n", encoding="utf-8", newline="\n")


def lacks_a_source(column: ColumnLineage) -> bool:
    """Return True if the column is written from nothing that is exported. A filter alone does not count."""
    return not column.sources and bool(column.target.generated or column.logic or not column.filters)


def count_what_edges_lose(graph: Graph, not_exported: NotExported) -> None:
    for edge in graph.edges:
        if edge.type in FILTER_TYPES:
            not_exported.add("filter edge", "it has direct lineage only", edge.origin)
        elif edge.type is EdgeType.PERSPECTIVE:
            not_exported.add("perspective edge", "it has no perspectives", edge.origin)
        elif edge.details and manta_attributes(edge.details).keys() - {LOGIC}:
            not_exported.add("edge detail", "of an edge's details it keeps only the logic", edge.origin)


def count_what_ends_in_jobs(graph: Graph, not_exported: NotExported) -> None:
    for edge in stranded_edges(graph):
        if edge.type in DIRECT_TYPES:
            not_exported.add("edge", "lineage that ends in a job has no target", edge.origin)
