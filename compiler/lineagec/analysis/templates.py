"""Resource templates as `lineagec templates` shows them: a list, a description, or a sample source."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence

from lineagec.analysis.outline import outline
from lineagec.diagnostics.findings import Finding, to_findings
from lineagec.diagnostics.problems import Problems
from lineagec.diagnostics.wording import did_you_mean, printable
from lineagec.errors import UsageError
from lineagec.model.paths import Typed, format_segment, without_variables
from lineagec.model.template import EdgeType, NodeType, Template
from lineagec.project.load import Options, load_project, workspace_of
from lineagec.project.location import ProjectLocation
from lineagec.project.reader import FileReader
from lineagec.project.settings import read_settings
from lineagec.project.templates import Templates, read_templates

_EVIDENCE = {
    "documented": "IBM documents these type names",
    "observed": "these type names were seen in Manta's scanner output",
    "assumed": "these type names are assumed; compare them with what your Manta shows",
}
_TypeTree = tuple[NodeType, list["_TypeTree"]]


def load_templates(location: ProjectLocation) -> tuple[Templates | None, list[Finding]]:
    """Return the bundled templates with the project's own, or the findings that prevent it."""
    location = workspace_of(location)
    reader = FileReader(location.tree, Problems())
    settings = read_settings(reader)
    if settings and settings.written.get("members"):  # Members share their templates.
        if (workspace := load_project(location, Options(), reader.problems)).complete:
            return workspace.templates, []
    elif templates := settings and read_templates(settings.templates, reader):
        return templates, []
    return None, to_findings(reader.problems, reader.sources, {})


def show_templates(templates: Templates, type_name: str | None, *, sample: bool) -> Iterator[str]:
    if type_name is None:
        return _listing(templates)
    if template := templates.get(type_name):
        return _sample_source(template) if sample else map(printable, _description(template))
    hint = did_you_mean(type_name, templates.all())
    raise UsageError(f"there is no template for `{type_name}`.{hint} `lineagec templates` lists them.")


def _listing(templates: Templates) -> Iterator[str]:
    rows = [("TYPE", "LAYER", "NAMES", "USUAL PATH")]
    for name, template in templates.all().items():
        evidence = template.evidence + (", own" if name in templates.own else "")
        rows.append((name, template.default_layer, evidence, template.usual_path()))
    return _table(rows)


def _description(template: Template) -> Iterator[str]:
    yield f"{template.type}: {template.description}" if template.description else template.type
    yield f"Evidence: {_EVIDENCE[template.evidence]}."
    yield f"Layers: {', '.join(template.layers)}"
    yield ""
    for tree in _type_tree(template):
        yield from outline(tree, lambda tree: tree[0].name, lambda tree: tree[1])
    yield ""
    rows = [(name, kind.role, _canvas(kind), _edges(kind)) for name, kind in template.node_types.items()]
    yield from _table([("TYPE", "ROLE", "CANVAS", "EDGES"), *rows])


def _canvas(kind: NodeType) -> str:
    if not kind.canvas or not kind.canvas.placeable:
        return "not placed"
    most = kind.canvas.visible_children
    return f"up to {most} children" if most else "placed alone"


def _edges(kind: NodeType) -> str:
    def names(types: frozenset[EdgeType]) -> str:
        listed = [each.lower() for each in EdgeType if each in types]
        return "any" if len(listed) == len(EdgeType) else ", ".join(listed) or "none"

    starts, ends = names(kind.starts), names(kind.ends)
    return starts if starts == ends else f"starts {starts}; ends {ends}"


def _table(rows: Iterable[tuple[str, ...]]) -> Iterator[str]:
    cells = [[printable(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return ("  ".join(map(str.ljust, row, widths)).rstrip() for row in cells)


def _type_tree(template: Template) -> list[_TypeTree]:
    """Put each type under each parent that allows it. Its children show only where it is met first."""
    roots: list[_TypeTree] = [(template.node_types[name], []) for name in template.top]
    pending, opened = list(roots), set()
    for kind, children in pending:
        if kind.name not in opened or not any(template.node_types[name].children for name in kind.children):
            opened.add(kind.name)
            children += [(template.node_types[name], []) for name in kind.children]
            pending += children
    return roots


def _sample_source(template: Template) -> Iterator[str]:
    """Yield a source that has every node type of the template."""
    yield "resources:"
    yield "  Sample:"
    yield f"    type: {_scalar(template.type)}"
    yield from _nodes(_type_tree(template), "    ")


def _nodes(trees: Sequence[_TypeTree], indent: str) -> Iterator[str]:
    if trees:
        yield f"{indent}nodes:"
    for kind, children in trees:
        name = "my_" + "_".join(kind.name.lower().split())
        yield f"{indent}  {_scalar(without_variables(format_segment(Typed(name, kind.name))))}:"
        yield from _nodes(children, f"{indent}    ")


def _scalar(text: str) -> str:
    is_plain = re.fullmatch(r"\w[\w /\[\]]*", text) and text == text.strip()
    return text if is_plain else json.dumps(text, ensure_ascii=False)
