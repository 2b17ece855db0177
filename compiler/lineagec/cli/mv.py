"""`lineagec mv`"""

import click

from lineagec.cli import options
from lineagec.cli.output import compile_for_reading, echo, exit_on_errors
from lineagec.diagnostics.wording import counted, printable
from lineagec.editing.move.run import move_and_save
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
    moved = move_and_save(compilation, Options(env, variables), old, new)
    echo(printable(f"{moved.old_path} is now {moved.new_path}. Changed {counted(len(moved.texts), 'file')}:"))
    for file in moved.texts:
        flows = moved.repaired_flows[file]
        note = f"  ({counted(flows, 'flow')} amended where names no longer match)" if flows else ""
        echo(printable(f"  {file.shown_as}{note}"))
