"""The options and the printing that all importers share."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import click

from lineagec.cli.options import F, all_warnings
from lineagec.cli.output import echo, print_findings, verdict
from lineagec.diagnostics.wording import counted, listing, printable
from lineagec.errors import UsageError
from lineagec.importing.destination import Destination
from lineagec.importing.run import Outcome, run_import
from lineagec.inputs.sink import EmptyInputError, Input
from lineagec.project.input_files import ENDINGS, InputFile, files_at
from lineagec.syntax.printers import SYNTAXES

_MANY_WARNINGS = 10

flatten = click.option(
    "--flatten", is_flag=True, help="Make each field of a struct a column, named with dots."
)
project = click.option(
    "--project", metavar="PATH", help="Refer to the nodes of this project, and do not declare them again."
)


def destination_options(command: F) -> F:
    """Give a command the arguments `output`, `syntax` and `force`."""
    output = click.option(
        "-o",
        "--output",
        metavar="DIR",
        required=True,
        type=click.Path(path_type=Path),
        help="Where the sources go.",
    )
    syntax = click.option(
        "--syntax",
        type=click.Choice(list(SYNTAXES)),
        default="yaml",
        show_default=True,
        help="Of the sources.",
    )
    force = click.option("--force", is_flag=True, help="Overwrite files of the same names.")
    return output(syntax(force(all_warnings(command))))


class HidingPasswords(click.Command):
    """Click repeats an argument that it has no use for, and that may be a URL with a password."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        try:
            return super().parse_args(ctx, args)
        except click.UsageError as error:
            before, is_url, _ = error.format_message().partition("://")
            if is_url:
                raise click.UsageError(f"{before}://...", ctx) from None
            raise


class Importer(HidingPasswords):
    """A command whose function turns one argument and some options into an Input.

    `import` writes that as sources, and `drift` may compare it, so each option is declared once for both.
    """

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self._argument, *self.reading_options = self.params
        own = len(self.params)
        destination_options(project(self))
        self.params[own:] = reversed(self.params[own:])  # Decorators add them from the last to the first.

    def invoke(self, ctx: click.Context) -> None:
        output, syntax, force, project = map(ctx.params.pop, ("output", "syntax", "force", "project"))
        try:
            report(run_import(super().invoke(ctx), Destination(output, syntax, project), force=force), output)
        except EmptyInputError as error:
            print_findings(error.findings)
            raise

    def input_from(self, argument: str, options: Mapping[str, Any]) -> Input:
        assert self.callback is not None
        ctx, wanted = click.get_current_context(), self._argument
        value = wanted.type_cast_value(ctx, argument if wanted.nargs == 1 else [argument])
        input: Input = self.callback(**{str(wanted.name): value}, **options)
        return input


def files(paths: Sequence[Path], format: str) -> Sequence[InputFile]:
    found, others = files_at(paths, format)
    if not found:
        raise UsageError(
            f"no file in {paths[0]} has a name that ends in {listing(ENDINGS[format], 'or', most=4)}"
        )
    if others:
        echo(printable(f"Passed over, as they are of other kinds: {listing(others)}."))
    return found


def report(outcome: Outcome, folder: Path) -> None:
    findings, written, summary, lasting = outcome
    print_findings(findings)
    if not written:
        echo(f"Nothing was written: {verdict(findings)}")
        raise SystemExit(1)
    echo(f"Wrote {counted(len(written), 'file')} to {printable(str(folder))}: {verdict(findings)}")
    if summary:
        echo(summary)
    baseline = "`lineagec check --update-baseline`"
    if lasting >= _MANY_WARNINGS:
        echo(f"A build will give {lasting:,} warnings. {baseline} accepts them, so that only new ones show.")
    elif len(findings) >= _MANY_WARNINGS:
        echo(f"These warnings are shown only now. For any that a build repeats, see {baseline}.")
