"""One source in the other syntax, with proof that it says the same."""

from collections.abc import Hashable, Mapping
from typing import NamedTuple

import yaml

from lineagec.diagnostics.findings import Finding, has_errors, to_findings
from lineagec.diagnostics.problems import Problems
from lineagec.diagnostics.sources import SourceFile
from lineagec.diagnostics.wording import counted
from lineagec.editing.format_grammar import grammar_comments
from lineagec.editing.format_yaml import yaml_comments
from lineagec.errors import UsageError
from lineagec.model.details import Details
from lineagec.pipeline import Compilation, compile_project
from lineagec.project.load import Options
from lineagec.project.location import ProjectLocation
from lineagec.project.reader import FileReader
from lineagec.queries.lookup import NodePaths
from lineagec.syntax.document import Document
from lineagec.syntax.parse import parse_source
from lineagec.syntax.printers import SYNTAXES


class Conversion(NamedTuple):
    text: str = ""
    lost: tuple[str, ...] = ()
    """Such as `2 comments`."""
    errors: tuple[Finding, ...] = ()
    """If there are any, there is no text."""


def convert(location: ProjectLocation, path: str, syntax: str, options: Options) -> Conversion:
    """The project is compiled twice, with the file as it is and as it would be."""
    problems = Problems()
    sources = problems.sources
    file = FileReader(location.tree, problems).text(path)
    document = parse_source(file, problems) if file else None
    findings = to_findings(problems, sources, {})
    if file is None or document is None or has_errors(findings):
        return Conversion(errors=tuple(findings))
    text = SYNTAXES[syntax].print(document)

    def parse_converted(each: SourceFile, found: Problems) -> Document:
        if each.path == path:
            each = SourceFile(each.id, path + SYNTAXES[syntax].suffix, each.shown_as, text)
        return parse_source(each, found)

    before = compile_project(location, options)
    after = compile_project(location, options, parse=parse_converted)
    if _meaning(before) != _meaning(after):
        raise UsageError(
            f"{file.shown_as} would not compile to the same lineage in {syntax}, so it is not converted"
        )
    return Conversion(text, _lost(file))


def _meaning(compilation: Compilation) -> Mapping[str, Hashable]:
    graph, paths = compilation.graph, NodePaths()
    return {
        "errors": tuple(sorted(each.code for each in compilation.findings if each.is_error)),
        "layers": tuple(graph.layers),
        "resources": tuple(
            (each.name, each.type, each.layer, each.description, each.external) for each in graph.resources
        ),
        "nodes": tuple(
            (paths[each], each.type, each.role, each.resource.name, each.external, _facts(each.details))
            for each in graph.nodes()
        ),
        "edges": tuple(
            (paths[each.source], paths[each.target], each.type, _facts(each.details)) for each in graph.edges
        ),
        "canvases": tuple(
            (each.name, *(tuple(paths[node] for node, _ in nodes) for nodes in (each.placed, each.hidden)))
            for each in graph.canvases
        ),
    }


def _facts(details: Details) -> Hashable:
    return frozenset((key, fact.values) for key, fact in details.items())


def _lost(file: SourceFile) -> tuple[str, ...]:
    if file.is_grammar:
        counts = {"comment": len(grammar_comments(file.text))}
    else:
        tokens = yaml.scan(file.text, yaml.CBaseLoader)
        anchors = sum(isinstance(token, yaml.AnchorToken) for token in tokens)
        counts = {"comment": len(yaml_comments(file.text)), "anchor": anchors}
    return tuple(counted(number, noun) for noun, number in counts.items() if number)
