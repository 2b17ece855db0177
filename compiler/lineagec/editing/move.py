"""Renaming and moving a node. Nothing is written here: the result is the new text of each file."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from lineagec.diagnostics.findings import has_errors
from lineagec.diagnostics.problems import Problems
from lineagec.diagnostics.sources import SourceFile
from lineagec.diagnostics.wording import listing
from lineagec.editing.edits import CannotEditError, Edit, edited, with_text
from lineagec.editing.environments import in_other_environments, naming_environment
from lineagec.editing.index import Index
from lineagec.editing.pinning import repairs
from lineagec.editing.rehousing import Rehousing
from lineagec.editing.relocation import Relocation
from lineagec.editing.repair import Repair
from lineagec.editing.repath import must_leave, rewritten_mentions
from lineagec.editing.sameness import differences
from lineagec.editing.slots import DECLARING
from lineagec.editing.spelling import Spelling
from lineagec.editing.structure import Structure
from lineagec.editing.structure_grammar import GrammarStructure
from lineagec.editing.structure_yaml import YamlStructure
from lineagec.model.graph import Node
from lineagec.model.template import Form
from lineagec.pipeline import Compilation, compile_project
from lineagec.project.load import Options
from lineagec.project.overlay import OverlayTree
from lineagec.syntax.parse import parse_source


class Moved(NamedTuple):
    texts: Mapping[SourceFile, str]
    repairs: Sequence[Repair]


def move(index: Index, options: Options, node: Node, parent: Node | None, name: str) -> Moved:
    """Raises CannotEditError unless the result compiles to the same lineage, in every environment."""
    relocation = Relocation(index, node, parent, name)
    try:
        _check_request(relocation)
        needed = list(repairs(relocation))
        texts = dict(_rewritten(relocation, needed))
        others = list(in_other_environments(relocation, options))
        texts |= _rewritten_settings([relocation, *(other for _, other in others)])
        _check_result(relocation, _compiled(index.compilation, options, texts))
        for other_options, other in others:
            with naming_environment(other_options):
                _check_request(other)
                _check_result(other, _compiled(index.compilation, other_options, texts))
    except CannotEditError as refusal:
        raise CannotEditError(
            f"cannot {'move' if relocation.moves else 'rename'} `{node.path}`: {refusal}"
        ) from None
    return Moved(texts, needed)


def _check_request(relocation: Relocation) -> None:
    index, node, parent, name = relocation.index, relocation.node, relocation.parent, relocation.name
    if has_errors(index.compilation.findings):
        raise CannotEditError("the project has errors, so its lineage is not known")
    if not name:
        raise CannotEditError("the new name is empty")
    if not index.declarations_of(node):
        place = index.compilation.project.sources.place(node.origin)
        raise CannotEditError(f"it is not declared, but made at {place}; declare it first")
    _check_anchors(index, node)
    if taken := parent.children_named(name) if parent else index.roots_named(name):
        raise CannotEditError(f"`{taken[0].path}` exists already")
    if parent and relocation.moves:
        _check_parent(node, parent)


def _check_anchors(index: Index, node: Node) -> None:
    origins = {each.slot.text.origin for each in index.declarations_of(node)}
    for file in dict.fromkeys(
        map(index.file_of, sorted(origins, key=index.compilation.project.sources.reading_order))
    ):
        for slot, _, nodes, *_ in index.mentions_in(file):
            if slot.part in DECLARING and slot.text.origin in origins and node not in nodes:
                raise CannotEditError(f"a YAML anchor shares its declaration with `{nodes[-1].path}`")


def _check_parent(node: Node, parent: Node) -> None:
    if node.parent is None:
        raise CannotEditError("a resource has no parent")
    if node in parent.ancestry():
        raise CannotEditError("it cannot be inside itself")
    allowed = parent.kind.children
    bound = parent.resource.template.form is not Form.FREE and node.resource is node.parent.resource
    if bound and node.type not in allowed:
        holds = listing(allowed, "or") or "nothing"
        raise CannotEditError(f"a {node.type} cannot be directly in `{parent.path}`, which holds {holds}")


def _rewritten(relocation: Relocation, needed: Sequence[Repair]) -> Iterator[tuple[SourceFile, str]]:
    index = relocation.index
    edits: dict[SourceFile, list[Edit]] = {}
    for origin, edit in rewritten_mentions(relocation, index.mentions_of(relocation.node)):
        edits.setdefault(index.file_of(origin), []).append(edit)
    for file, document in index.documents.items():
        own = [repair for repair in needed if index.file_of(repair.flow.origin) is file]
        leaving = [
            m for m in index.mentions_in(file) if relocation.node in m.nodes and must_leave(relocation, m)
        ]
        if not own and not leaving and file not in edits:
            continue
        respelled = index.spelling(file).requoted(edits.get(file, ()))
        rehousing = Rehousing(relocation, file, _structure(file), respelled)
        for mention in leaving:
            rehousing.move(mention)
        for node in dict.fromkeys(node for repair in own for node in repair.undeclared):
            rehousing.declare(node)
        text = rehousing.text()
        if own:
            numbers = {flow.origin: number for number, flow in enumerate(document.flows)}
            text = _repaired(with_text(file, text), {numbers[repair.flow.origin]: repair for repair in own})
        if text != file.text:
            yield file, text


def _rewritten_settings(relocations: Sequence[Relocation]) -> dict[SourceFile, str]:
    """A path that spells out a variable's value leads to the node in one environment only."""
    file = relocations[0].index.settings_file
    edits = [
        edit
        for each in relocations
        for _, edit in rewritten_mentions(each, each.index.mentions_in_settings())
    ]
    return {file: edited(file.text, edits)} if file and edits else {}


def _repaired(file: SourceFile, by_number: Mapping[int, Repair]) -> str:
    """The file is read again, so that additions go to flows whose paths are the new ones."""
    problems = Problems()
    flows = parse_source(file, problems).flows
    if problems:
        return file.text  # Compiling it will say what is wrong.
    structure = _structure(file)
    edits: list[Edit] = []
    for number, repair in by_number.items():
        flow = flows[number]
        split_flows = [each.flow(flow) for each in repair.split_flows]
        if repair.spent:
            edits.append(structure.replace(flow, split_flows))
        elif repair.stale:
            edits.append(structure.replace(flow, [repair.pruned(flow), *split_flows]))
        else:
            edits += structure.amend(flow, repair.additions, split_flows)
    return edited(file.text, edits)


def _structure(file: SourceFile) -> Structure:
    return GrammarStructure(file.text) if file.is_grammar else YamlStructure(file.text, Spelling(file))


def _compiled(before: Compilation, options: Options, texts: Mapping[SourceFile, str]) -> Compilation:
    location = before.project.location
    tree = OverlayTree({file.path: text.encode() for file, text in texts.items()}, location.tree)
    return compile_project(location._replace(tree=tree), options)


def _check_result(relocation: Relocation, after: Compilation) -> None:
    for finding in after.findings:
        if finding.is_error:
            place = f"{finding.location.file}:{finding.location.line}"
            raise CannotEditError(f"it would leave an error at {place}: {finding.message}")
    for difference in differences(relocation, after):
        raise CannotEditError(f"it would {difference}")
