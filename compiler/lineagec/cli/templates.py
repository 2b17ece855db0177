"""`lineagec templates`"""

from collections.abc import Iterable, Iterator

import click

from lineagec.analysis.outline import outline
from lineagec.analysis.sample import TypeTree, sample_source, type_tree
from lineagec.cli import options
from lineagec.cli.output import echo_lines, print_findings
from lineagec.diagnostics.findings import to_findings
from lineagec.diagnostics.problems import Problems
from lineagec.diagnostics.wording import did_you_mean, printable
from lineagec.errors import UsageError
from lineagec.model.template import EdgeType, NodeType, Template
from lineagec.project.location import find_project
from lineagec.project.reader import FileReader
from lineagec.project.settings import read_settings
from lineagec.project.templates import Templates, read_templates

_EVIDENCE = {
    "documented": "IBM documents these type names",
    "observed": "these type names were seen in Manta's scanner output",
    "assumed": "these type names are assumed; compare them with what your Manta shows",
}


@click.command("templates", epilog="Example: lineagec templates Oracle --sample > oracle.lineage.yaml")
@click.argument("type_name", metavar="[TYPE]", required=False)
@click.option("--sample", is_flag=True, help="Print a source that has every node type of TYPE.")
@options.project
def command(type_name: str | None, sample: bool, project: str) -> None:
    """List the resource templates, or show one.

    A project's own templates are included.
    """
    templates = _templates_of(project)
    if type_name is None:
        if sample:
            raise click.UsageError("--sample needs a TYPE")
        echo_lines(_listing(templates))
    elif template := templates.get(type_name):
        echo_lines(sample_source(template) if sample else map(printable, _description(template)))
    else:
        hint = did_you_mean(type_name, templates.all())
        raise UsageError(f"there is no template for `{type_name}`.{hint} `lineagec templates` lists them.")


def _templates_of(path: str) -> Templates:
    reader = FileReader(find_project([path]).tree, Problems())
    settings = read_settings(reader)
    if templates := settings and read_templates(settings.templates, reader):
        return templates
    print_findings(to_findings(reader.problems, reader.sources, {}), err=True)
    raise SystemExit(1)


def _listing(templates: Templates) -> Iterator[str]:
    rows = [
        (
            name,
            template.default_layer,
            template.evidence + (", own" if name in templates.own else ""),
            template.usual_path(),
        )
        for name, template in templates.all().items()
    ]
    return _table([("TYPE", "LAYER", "NAMES", "USUAL PATH"), *rows])


def _description(template: Template) -> Iterator[str]:
    def label(tree: TypeTree) -> str:
        return tree[0].name

    yield f"{template.type}: {template.description}" if template.description else template.type
    yield f"Evidence: {_EVIDENCE[template.evidence]}."
    yield f"Layers: {', '.join(template.layers)}"
    yield ""
    for tree in type_tree(template):
        yield from outline(tree, label, lambda tree: tree[1])
    yield ""
    rows = [(name, kind.role, _canvas(kind), _edges(kind)) for name, kind in template.node_types.items()]
    yield from _table([("TYPE", "ROLE", "CANVAS", "EDGES"), *rows])


def _canvas(kind: NodeType) -> str:
    if not kind.canvas or not kind.canvas.placeable:
        return "not placed"
    return (
        f"up to {kind.canvas.visible_children} children" if kind.canvas.visible_children else "placed alone"
    )


def _edges(kind: NodeType) -> str:
    def names(types: frozenset[EdgeType]) -> str:
        return (
            "any"
            if len(types) == len(EdgeType)
            else ", ".join(e.lower() for e in EdgeType if e in types) or "none"
        )

    return (
        names(kind.starts)
        if kind.starts == kind.ends
        else f"starts {names(kind.starts)}; ends {names(kind.ends)}"
    )


def _table(rows: Iterable[tuple[str, ...]]) -> Iterator[str]:
    cells = [[printable(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return ("  ".join(map(str.ljust, row, widths)).rstrip() for row in cells)
