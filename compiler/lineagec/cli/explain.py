"""`lineagec explain`"""

import re
from collections.abc import Iterator

import click

from lineagec.cli.output import echo_lines
from lineagec.diagnostics.codes import Code
from lineagec.diagnostics.wording import did_you_mean
from lineagec.errors import UsageError


@click.command("explain", epilog="Example: lineagec explain unknown-node")
@click.argument("code", required=False)
def command(code: str | None) -> None:
    """Say what a finding means, with a bad and a good example.

    Without CODE, list every code.
    """
    if code is None:
        width = max(map(len, Code))
        echo_lines(f"{each:<{width}}  {each.severity:<7}  {each.summary()}" for each in Code)
    elif code in list(Code):
        echo_lines(_for_terminal(Code(code)))
    else:
        raise UsageError(
            f"no finding has the code `{code}`.{did_you_mean(code, Code)} `lineagec explain` lists them."
        )


def _for_terminal(code: Code) -> Iterator[str]:
    yield click.style(f"{code.severity}[{code}]", bold=True) + "\n"
    in_example = False
    for line in code.explanation().splitlines():
        if line.startswith("```"):
            in_example = not in_example
            if title := re.search('title="(.+)"', line):
                yield f"  {title[1]}:"
        elif in_example:
            yield f"    {line}".rstrip()
        else:
            yield click.style(line.lstrip("# "), bold=True) if line.startswith("#") else line
