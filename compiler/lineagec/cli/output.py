"""Printing that several commands share."""

import os
from collections.abc import Iterable, Mapping, Sequence

import click

from lineagec.cli.options import ALL_WARNINGS
from lineagec.cli.progress import progress
from lineagec.diagnostics.findings import Finding, has_errors
from lineagec.diagnostics.formats import MACHINE_FORMATS
from lineagec.diagnostics.text import format_abridged, format_text, tally
from lineagec.diagnostics.wording import counted, printable
from lineagec.pipeline import Compilation, compile_project
from lineagec.project.load import Options
from lineagec.project.location import find_project


def echo(text: str = "", *, err: bool = False) -> None:
    """Colour shows on a terminal only, and not even there if NO_COLOR is set."""
    progress.stop()
    click.echo(text, err=err, color=False if os.environ.get("NO_COLOR") else None)


def echo_lines(lines: Iterable[str]) -> None:
    if text := "\n".join(lines):
        echo(text)


def print_findings(findings: Sequence[Finding], format_name: str = "text", *, err: bool = False) -> None:
    if format_name != "text":
        echo(MACHINE_FORMATS[format_name](findings))
    elif findings:
        in_full = click.get_current_context().meta.get(ALL_WARNINGS)
        echo(format_text(findings) if in_full else format_abridged(findings), err=err)


def print_inputs(summaries: Mapping[str, str], *, err: bool = False) -> None:
    for name, summary in summaries.items():
        echo(printable(f"Input `{name}`: {summary}."), err=err)


def print_baselined(number: int, format_name: str) -> None:
    if number:
        echo(f"The baseline holds {counted(number, 'known finding')}.", err=format_name != "text")


def verdict(findings: Sequence[Finding]) -> str:
    if not findings:
        return "no findings."
    return f"{tally(findings)}. `lineagec explain {findings[0].code}` says more."


def compile_for_reading(
    path: str, env: str | None, variables: Mapping[str, str], at: str | None = None
) -> Compilation:
    """Compile a project that is to be shown. Errors go to standard error, and warnings are left out."""
    compilation = compile_project(find_project([path]), Options(env, variables, at=at))
    print_findings(compilation.every_error, err=True)
    if compilation.lacks_others:
        echo("Other members of the workspace have errors, so some of their lineage may be missing.", err=True)
    return compilation


def exit_on_errors(compilation: Compilation, *, of_any_member: bool = False) -> None:
    if has_errors(compilation.findings) or (of_any_member and compilation.lacks_others):
        raise SystemExit(1)
