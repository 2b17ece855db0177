"""Printing one source in the other syntax, with a check that it says the same."""

from typing import NamedTuple

from yaml import AnchorToken

from lineagec.diagnostics.findings import Finding, has_errors, to_findings
from lineagec.diagnostics.problems import Problems
from lineagec.diagnostics.sources import SourceFile
from lineagec.diagnostics.wording import counted
from lineagec.editing.edits import tree_of
from lineagec.errors import UsageError
from lineagec.pipeline import Compilation, compile_project
from lineagec.project.load import Options
from lineagec.project.location import ProjectLocation
from lineagec.project.reader import FileReader
from lineagec.queries.compare import by_first_fit, compare, compare_canvases, compare_layers
from lineagec.syntax.document import Document
from lineagec.syntax.parse import parse_source
from lineagec.syntax.printers import SYNTAXES


class Conversion(NamedTuple):
    text: str = ""
    lost: tuple[str, ...] = ()
    """What the new text lacks, such as `2 comments`."""
    errors: tuple[Finding, ...] = ()
    """If there are any, there is no text."""


def convert(location: ProjectLocation, path: str, syntax: str, options: Options) -> Conversion:
    """Return the converted text. The project is compiled twice, with the file as it is and as it would be."""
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
    if not _say_the_same(before, after):
        raise UsageError(
            f"{file.shown_as} would not compile to the same lineage in {syntax}, so it is not converted"
        )
    return Conversion(text, _lost(file))


def _say_the_same(before: Compilation, after: Compilation) -> bool:
    """Return True if both have the same errors and the same graph, with its nodes in the same order."""
    base, head = before.graph, after.graph
    found = compare(
        base, head, match=by_first_fit(lambda old, new: (old.name, old.role) == (new.name, new.role))
    )
    old_errors, new_errors = (sorted(f.code for f in each.every_error) for each in (before, after))
    return (
        old_errors == new_errors
        and found.is_empty
        and not any((*compare_layers(base, head), *compare_canvases(base, head, found.kept)))
        and list(map(found.kept.get, base.walk())) == list(head.walk())
    )


def _lost(file: SourceFile) -> tuple[str, ...]:
    tree = tree_of(file)
    anchors = sum(isinstance(token, AnchorToken) for token in tree.tokens)
    counts = {"comment": len(tree.comments), "anchor": anchors}
    return tuple(counted(number, noun) for noun, number in counts.items() if number)
