"""`lineagec mv`"""

from collections.abc import Iterator

import click

from lineagec.analysis.select import find_node
from lineagec.cli import options
from lineagec.cli.output import compile_for_reading, echo, echo_lines, exit_on_errors
from lineagec.diagnostics.wording import counted, printable
from lineagec.editing.edits import CannotEditError
from lineagec.editing.index import Index
from lineagec.editing.move import Moved, move
from lineagec.editing.saving import save
from lineagec.errors import UsageError
from lineagec.model.graph import Node
from lineagec.model.paths import PathError, Typed, format_name, join_path, split_path
from lineagec.pipeline import Compilation
from lineagec.project.load import Options


@click.command("mv", epilog="Example: lineagec mv sales/customer/email email_address")
@click.argument("old")
@click.argument("new")
@options.project
@options.variables
def command(old: str, new: str, project: str, env: str | None, variables: dict[str, str]) -> None:
    """Rename or move a node, and keep its lineage.

    OLD is a path or an alias. NEW is a name, or the whole new path, whose parent must exist.
    """
    compilation = compile_for_reading(project, env, variables)
    exit_on_errors(compilation)
    node = find_node(compilation, old)
    parent, name = _destination(compilation, node, new)
    try:
        moved = move(Index(compilation), Options(env, variables), node, parent, name)
    except CannotEditError as refusal:
        raise UsageError(f"{refusal}. Nothing was changed.") from refusal
    save(compilation.project.location, {file.path: text for file, text in moved.texts.items()})
    path = f"{parent.path if parent else ''}/{format_name(name)}"
    echo(printable(f"{node.path} is now {path}. Changed {counted(len(moved.texts), 'file')}:"))
    echo_lines(map(printable, _changes(compilation, moved)))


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


def _changes(compilation: Compilation, moved: Moved) -> Iterator[str]:
    file_of = compilation.project.sources.file_of
    for file in moved.texts:
        flows = sum(file_of(repair.flow.origin) is file for repair in moved.repairs)
        note = f"  ({counted(flows, 'flow')} amended where names no longer match)" if flows else ""
        yield f"  {file.shown_as}{note}"
