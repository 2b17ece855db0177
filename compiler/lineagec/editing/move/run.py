"""The steps of a move: check the request, rewrite the sources, and verify the result in every environment."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from lineagec.analysis.select import find_node
from lineagec.diagnostics.findings import has_errors
from lineagec.diagnostics.problems import Problems
from lineagec.diagnostics.sources import SourceFile
from lineagec.diagnostics.wording import listing
from lineagec.editing.edits import CannotEditError, Edit, edited, save, with_text
from lineagec.editing.index import Index
from lineagec.editing.move.declarations import DeclarationMover
from lineagec.editing.move.editors import editor_of
from lineagec.editing.move.references import must_move, rewritten_mentions, shared_exceptions
from lineagec.editing.move.relocation import Relocation
from lineagec.editing.move.repair_flows import Repair, plan_repairs
from lineagec.editing.move.verify import verify
from lineagec.editing.slots import DECLARING
from lineagec.errors import UsageError
from lineagec.model.graph import Node
from lineagec.model.origin import file_id
from lineagec.model.paths import PathError, Typed, format_name, join_path, split_path
from lineagec.model.template import Form
from lineagec.pipeline import Compilation, compile_project
from lineagec.project.load import Options
from lineagec.project.overlay import OverlayTree
from lineagec.syntax.document import Text
from lineagec.syntax.parse import parse_source


class Moved(NamedTuple):
    old_path: str
    new_path: str
    texts: Mapping[SourceFile, str]
    repaired_flows: Counter[SourceFile]


def move_and_save(compilation: Compilation, options: Options, old: str, new: str) -> Moved:
    """Move the node that the reference `old` means. `new` is a name, or the whole new path."""
    node = find_node(compilation, old)
    index = Index(compilation)
    try:
        moved = move(index, options, node, *_destination(compilation, node, new))
    except CannotEditError as refusal:
        raise UsageError(f"{refusal}. Nothing was changed.") from refusal
    save(compilation.project.location, moved.texts, [*index.documents, *index.settings])
    return moved


def move(index: Index, options: Options, node: Node, parent: Node | None, name: str) -> Moved:
    """Return the new texts, and write nothing. Raise CannotEditError if the lineage would change anywhere."""
    relocation = Relocation(index, node, parent, name)
    try:
        _check_request(relocation)
        repairs = list(plan_repairs(relocation))
        texts = dict(_rewritten(relocation, repairs))
        others = list(_in_other_environments(relocation, options))
        texts |= _rewritten_settings([relocation, *(other for _, other in others)])
        verify(relocation, _compiled(index.compilation, options, texts))
        for other_options, other in others:
            with _naming_environment(other_options):
                _check_request(other)
                verify(other, _compiled(index.compilation, other_options, texts))
    except CannotEditError as refusal:
        raise CannotEditError(
            f"cannot {'move' if relocation.moves else 'rename'} `{node.path}`: {refusal}"
        ) from None
    repaired = Counter(index.file_of(repair.flow.origin) for repair in repairs)
    return Moved(node.path, f"{parent.path if parent else ''}/{format_name(name)}", texts, repaired)


def _destination(compilation: Compilation, node: Node, new: str) -> tuple[Node | None, str]:
    try:
        *above, name = split_path(new)
    except PathError as error:
        raise UsageError(f"`{new}` is not a path: {error}") from error
    if isinstance(name, Typed):
        if name.type != node.type:
            raise UsageError(f"a node keeps its type; put a name that holds brackets in double quotes: {new}")
        name = name.name
    root = "/" if new.startswith("/") else ""
    if root and not above and node.parent:
        raise UsageError(f"`{new}` is the path of a resource, and `{node.path}` is none")
    return find_node(compilation, root + join_path(above)) if above else node.parent, name


def _check_request(relocation: Relocation) -> None:
    index, node, parent, name = relocation.index, relocation.node, relocation.parent, relocation.name
    if has_errors(index.compilation.findings):
        raise CannotEditError("the project has errors, so its lineage is not known")
    for error in index.compilation.elsewhere:
        where = f"{error.location.file}:{error.location.line}"
        raise CannotEditError(f"another member has an error at {where}, so what it uses is not known")
    if not name:
        raise CannotEditError("the new name is empty")
    _check_not_from_input(index.compilation, node)
    if not index.declarations_of(node):
        place = index.compilation.project.sources.place(node.origin)
        raise CannotEditError(f"it is not declared, but made at {place}; declare it first")
    _check_anchors(index, node)
    if taken := parent.children_named(name) if parent else index.roots_named(name):
        raise CannotEditError(f"`{taken[0].path}` exists already")
    if parent and relocation.moves:
        _check_parent(node, parent)


def _check_not_from_input(compilation: Compilation, node: Node) -> None:
    graph = compilation.graph
    for origin in graph.places(node):
        if (owner := graph.owners.get(file_id(origin))) and owner.input:
            place = compilation.project.sources.place(origin)
            raise CannotEditError(f"an input defines it, at {place}; change it there")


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


def _rewritten(relocation: Relocation, repairs: Sequence[Repair]) -> Iterator[tuple[SourceFile, str]]:
    index = relocation.index
    edits: dict[SourceFile, list[Edit]] = {}
    shared = shared_exceptions(relocation)
    mentions = (each for each in index.mentions_of(relocation.node) if each.slot not in shared)
    for origin, edit in rewritten_mentions(relocation, mentions):
        edits.setdefault(index.file_of(origin), []).append(edit)
    repairs_in: dict[SourceFile, list[Repair]] = {}
    for repair in repairs:
        repairs_in.setdefault(index.file_of(repair.flow.origin), []).append(repair)
    for file, document in index.documents.items():
        own = repairs_in.get(file, [])
        leaving = [each for each in index.declaring(file, relocation.node) if must_move(relocation, each)]
        if not own and not leaving and file not in edits:
            continue
        respelled = index.spelling(file).requoted(edits.get(file, ()))
        mover = DeclarationMover(relocation, file, respelled)
        for mention in leaving:
            mover.move(mention)
        for node in dict.fromkeys(node for repair in own for node in repair.undeclared):
            mover.declare(node)
        text = mover.text()
        if own:
            numbers = {id(flow): number for number, flow in enumerate(document.flows)}
            text = _repaired(with_text(file, text), {numbers[id(repair.flow)]: repair for repair in own})
        if text != file.text:
            yield file, text


def _rewritten_settings(relocations: Sequence[Relocation]) -> dict[SourceFile, str]:
    """A path that spells out a variable's value leads to the node in one environment only."""
    files = {file.path: file for file in relocations[0].index.settings}
    edits: dict[SourceFile, list[Edit]] = {}
    for each in relocations:
        for origin, edit in rewritten_mentions(each, each.index.mentions_in_settings()):
            edits.setdefault(files[each.index.file_of(origin).path], []).append(edit)
    return {file: edited(file.text, own) for file, own in edits.items()}


def _repaired(file: SourceFile, by_number: Mapping[int, Repair]) -> str:
    """The file is read again, so that additions go to flows whose paths are the new ones."""
    problems = Problems()
    flows = parse_source(file, problems).flows
    if problems.has_errors():
        return file.text  # Compiling it will say what is wrong.
    editor = editor_of(file)
    edits: list[Edit] = []
    for number, repair in by_number.items():
        flow = flows[number]
        split_flows = [each.flow(flow) for each in repair.split_flows]
        if repair.replaced:
            edits.append(editor.replace(flow, split_flows))
        elif repair.stale_names:
            edits.append(editor.replace(flow, [repair.pruned(flow), *split_flows]))
        else:
            edits += editor.amend(flow, repair.additions, split_flows)
    return edited(file.text, edits)


def _compiled(before: Compilation, options: Options, texts: Mapping[SourceFile, str]) -> Compilation:
    location = before.project.location
    tree = OverlayTree({file.path: text.encode() for file, text in texts.items()}, location.tree)
    return compile_project(location._replace(tree=tree), options)


def _in_other_environments(relocation: Relocation, options: Options) -> Iterator[tuple[Options, Relocation]]:
    """Yield the same move for each other set of variables. `--var` applies where the settings are silent."""
    project = relocation.index.compilation.project
    every = [each.settings for each in project.with_members()]
    seen = [[each.variables for each in project.with_members()]]
    declared = {name for settings in every for name in settings.variables}
    given = {name: value for name, value in options.variables.items() if name not in declared}
    for environment in (*dict.fromkeys(name for settings in every for name in settings.environments), None):
        variables: list[Mapping[str, str]] = [
            settings.variables_in(environment if environment in settings.environments else None) | given
            for settings in every
        ]
        if variables in seen:
            continue
        seen.append(variables)
        other = options._replace(environment=environment, variables=given)
        compilation = compile_project(project.location, other)
        with _naming_environment(other):
            if not compilation.every_error:
                yield other, _translated(relocation, Index(compilation))
            elif environment is not None:  # The defaults alone may be placeholders that are never built.
                raise CannotEditError("the project has errors, so its lineage is not known")


@contextmanager
def _naming_environment(options: Options) -> Iterator[None]:
    try:
        yield
    except CannotEditError as refusal:
        name = options.environment
        where = "with the defaults of `vars`" if name is None else f"in the environment `{name}`"
        raise CannotEditError(f"{where}, {refusal}") from None


def _translated(relocation: Relocation, index: Index) -> Relocation:
    node, parent = relocation.node, relocation.parent
    unmoved = Relocation(relocation.index, node, node.parent, node.name)

    def counterpart(original: Node) -> Node:
        path = unmoved.path_to(original)
        if found := index.references.resolve(Text(path, original.origin)):
            return found
        raise CannotEditError(f"`{path}` is not one node")

    other = counterpart(node)
    name = other.name if relocation.name == node.name else relocation.name
    return Relocation(index, other, parent and counterpart(parent), name)
