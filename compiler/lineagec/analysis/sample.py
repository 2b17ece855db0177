"""A source that has every node type of a template: OMD's sample hierarchy."""

import json
import re
from collections.abc import Iterator, Sequence

from lineagec.model.paths import Typed, format_segment, without_variables
from lineagec.model.template import NodeType, Template

TypeTree = tuple[NodeType, list["TypeTree"]]


def type_tree(template: Template) -> list[TypeTree]:
    """Each type under each parent that allows it. Its own children show only where it is met first."""
    roots: list[TypeTree] = [(template.node_types[name], []) for name in template.top]
    pending, opened = list(roots), set()
    for kind, children in pending:
        if kind.name not in opened or not any(template.node_types[name].children for name in kind.children):
            opened.add(kind.name)
            children += [(template.node_types[name], []) for name in kind.children]
            pending += children
    return roots


def sample_source(template: Template) -> Iterator[str]:
    yield "resources:"
    yield "  Sample:"
    yield f"    type: {_scalar(template.type)}"
    yield from _nodes(type_tree(template), "    ")


def _nodes(trees: Sequence[TypeTree], indent: str) -> Iterator[str]:
    if trees:
        yield f"{indent}nodes:"
    for kind, children in trees:
        name = "my_" + "_".join(kind.name.lower().split())
        yield f"{indent}  {_scalar(without_variables(format_segment(Typed(name, kind.name))))}:"
        yield from _nodes(children, f"{indent}    ")


def _scalar(text: str) -> str:
    return (
        text
        if re.fullmatch(r"\w[\w /\[\]]*", text) and text == text.strip()
        else json.dumps(text, ensure_ascii=False)
    )
