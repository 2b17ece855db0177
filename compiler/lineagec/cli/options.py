"""Arguments and options that several commands share."""

from collections.abc import Callable, Iterable
from typing import Any, TypeVar

import click

from lineagec.diagnostics.formats import MACHINE_FORMATS
from lineagec.diagnostics.text import MOST_WARNINGS
from lineagec.queries.select import Selection

F = TypeVar("F", bound=Callable[..., Any])

ALL_WARNINGS = "lineagec.all_warnings"
"""The key under which `--all-warnings` is kept in click's context, for whatever prints findings."""


def _variables(_: click.Context, __: click.Parameter, pairs: tuple[str, ...]) -> dict[str, str]:
    if malformed := [pair for pair in pairs if pair.find("=") < 1]:
        raise click.BadParameter(f"expected NAME=VALUE, not {malformed[0]!r}")
    return dict(pair.split("=", 1) for pair in pairs)


def _selection(_: click.Context, __: click.Parameter, words: tuple[str, ...]) -> Selection:
    selection = Selection.parse(words)
    if not all(condition.name for condition in selection.conditions):
        raise click.BadParameter("expected NAME or NAME=VALUE")
    return selection


def _note_all_warnings(context: click.Context, _: click.Parameter, wanted: bool) -> None:
    context.meta[ALL_WARNINGS] = wanted


paths = click.argument("paths", nargs=-1, metavar="[PATH]...")
project = click.option(
    "--project", default=".", metavar="PATH", help="The project's folder or file.  [default: this folder]"
)
strict = click.option("--strict", is_flag=True, help="Fail on warnings too.")
at = click.option("--at", metavar="REF", help="Compile this git commit, not the files on disk.")
all_warnings = click.option(
    "--all-warnings",
    is_flag=True,
    expose_value=False,
    callback=_note_all_warnings,
    help=f"Print every warning, not only the first {MOST_WARNINGS} of each code.",
)
where = click.option(
    "--where",
    metavar="NAME[=VALUE]",
    multiple=True,
    callback=_selection,
    help="Select the nodes that have or inherit this attribute; may be repeated.",
)


def output_format(names: Iterable[str], help_text: str) -> Callable[[F], F]:
    """Give a command the argument `format_name`. The first of the names is the default."""
    choices = list(names)
    return click.option(
        "--format",
        "format_name",
        type=click.Choice(choices),
        default=choices[0],
        show_default=True,
        help=help_text,
    )


def findings_format(command: F) -> F:
    return output_format(["text", *MACHINE_FORMATS], "How findings are printed.")(all_warnings(command))


def variables(command: F) -> F:
    """Give a command the arguments `env` and `variables`."""
    env = click.option(
        "--env", metavar="NAME", help="Use the variables of this environment in lineagec.yaml."
    )
    var = click.option(
        "--var", "variables", metavar="NAME=VALUE", multiple=True, callback=_variables, help="Set a variable."
    )
    return env(var(command))
