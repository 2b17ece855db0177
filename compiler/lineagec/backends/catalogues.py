"""What the targets `collibra` and `alation` share."""

import hashlib
import html
import json
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, TypeVar

from lineagec.backends.not_exported import NotExported
from lineagec.diagnostics.codes import Severity
from lineagec.diagnostics.problems import Problems
from lineagec.model.graph import Graph, Node
from lineagec.model.template import FILTER_TYPES, EdgeType
from lineagec.views.attributes import manta_attributes, written_details

Json = dict[str, Any]
T = TypeVar("T")


def has_errors(problems: Problems) -> bool:
    """Then the graph is not whole, and what a target made of it would only mislead."""
    return any(problem.code.severity is Severity.ERROR for problem in problems)


def fact(node: Node, name: str) -> tuple[str, ...]:
    """By the name of Manta's attribute, so that an imported graph reads like a written one."""
    return manta_attributes(written_details(node)).get(name, ()) if node.details else ()


def rich_text(texts: Iterable[str]) -> str:
    return "<br>".join(line for text in texts for line in html.escape(text, quote=False).splitlines())


def stable_id(*parts: str) -> str:
    """The same in every build, and safe in any key, whatever the names hold."""
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:32]


def batches(items: Sequence[T], size: int) -> Iterator[Sequence[T]]:
    return (items[start : start + size] for start in range(0, len(items), size))


def to_json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)


def json_array(items: Iterable[Any]) -> str:
    """An item a line, so that two builds can be compared with diff."""
    return "[\n" + ",\n".join(map(to_json, items)) + "\n]"


def write_text(path: Path, text: str) -> None:
    path.write_text(f"{text}\n", encoding="utf-8", newline="\n")


def count_filters_and_perspectives(graph: Graph, not_exported: NotExported) -> None:
    for edge in graph.edges:
        if edge.type in FILTER_TYPES:
            not_exported.add("filter edge", "it has direct lineage only", edge.span)
        elif edge.type is EdgeType.PERSPECTIVE:
            not_exported.add("perspective edge", "it has no perspectives", edge.span)
