"""The command line: one command a file, each imported only when it is run."""

import gc
import io
import sys
from typing import Any

import click

from lineagec.cli.lazy_group import LazyGroup
from lineagec.cli.progress import progress
from lineagec.diagnostics.wording import printable
from lineagec.errors import UsageError
from lineagec.version import VERSION

_BY_PURPOSE = {
    "Start": ("init", "import"),
    "Check and deliver": ("check", "build", "publish"),
    "Explore": ("view", "impact", "tree", "expand", "coverage"),
    "Review and audit": ("diff", "drift", "evidence"),
    "Edit": ("fmt", "mv", "convert", "lsp"),
    "Look up": ("explain", "templates", "schema"),
}
COMMANDS = tuple(name for names in _BY_PURPOSE.values() for name in names)
_MODULES = {name: f"{__name__}.{'importing' if name == 'import' else name}" for name in COMMANDS}
_REPORT_FOR_THEMSELVES = ("lsp", "publish")
_INTERRUPTED = 130


class _Refusal(click.ClickException):
    exit_code = 2


class _Commands(LazyGroup):
    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, COMMANDS))
        for purpose, names in _BY_PURPOSE.items():
            rows = [
                (name.ljust(width), self.load(name).get_short_help_str(formatter.width)) for name in names
            ]
            with formatter.section(purpose):
                formatter.write_dl(rows)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except UsageError as error:
            raise _Refusal(printable(str(error))) from error
        except KeyboardInterrupt:
            raise SystemExit(_INTERRUPTED) from None
        except MemoryError:
            raise _Refusal("there is not enough memory for this project") from None
        except BrokenPipeError:
            raise  # Click ends quietly on this.
        except OSError as error:  # Such as a full disk under standard output.
            raise _Refusal(
                printable(f"{error.filename or 'input or output failed'}: {error.strerror}")
            ) from error
        finally:
            progress.stop()


@click.group(
    cls=_Commands,
    modules=_MODULES,
    epilog="Example: lineagec init lineage && lineagec build lineage",
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(VERSION, prog_name="lineagec")
@click.pass_context
def cli(context: click.Context) -> None:
    """Compile column-level lineage from SQL, dbt, sheets and YAML, for IBM Manta and other catalogues.

    Exit status: 0 no errors, 1 errors in the sources, 2 wrong usage or a file that cannot be read or written.
    """
    if context.invoked_subcommand not in _REPORT_FOR_THEMSELVES:
        progress.start()


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # A file or a pipe gets UTF-8. A name that a terminal cannot show is no reason to fail.
            stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="backslashreplace")
    # A command runs once and ends, so collecting garbage, then or at exit, would only cost time.
    gc.disable()
    try:
        cli(prog_name="lineagec")
    finally:
        gc.freeze()
