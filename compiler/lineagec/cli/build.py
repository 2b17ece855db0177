"""`lineagec build`"""

from collections.abc import Iterator

import click

from lineagec import api
from lineagec.backends.target import DEFAULT_TARGETS, TARGETS
from lineagec.cli import options
from lineagec.cli.output import echo, print_baselined, print_findings, print_inputs, verdict
from lineagec.diagnostics.wording import counted, printable


@click.command("build", epilog="Example: lineagec build --env prod --target manta -o dist")
@options.paths
@click.option("-o", "--output", metavar="DIR", help="The output folder.  [default: build, in the project]")
@click.option(
    "--target",
    "targets",
    type=click.Choice(TARGETS),
    multiple=True,
    help=f"What to write; may be repeated.  [default: the project's, or {', '.join(DEFAULT_TARGETS)}]",
)
@click.option("--connection", metavar="NAME", help="The Connection's name, which also names the files.")
@options.findings_format
@options.strict
@options.at
@options.variables
def command(
    paths: tuple[str, ...],
    output: str | None,
    targets: tuple[str, ...],
    connection: str | None,
    format_name: str,
    strict: bool,
    at: str | None,
    env: str | None,
    variables: dict[str, str],
) -> None:
    """Check the sources and write the targets.

    A build with errors writes nothing, and leaves the last good output alone.
    """
    result = api.build(
        *paths,
        output=output,
        targets=targets,
        connection=connection,
        env=env,
        at=at,
        variables=variables,
        strict=strict,
    )
    print_findings(result.findings, format_name)
    print_inputs(result.inputs, err=format_name != "text")
    echo("\n".join(_summary(result)), err=format_name != "text")
    print_baselined(result.baselined, format_name)
    raise SystemExit(0 if result.ok else 1)


def _summary(result: api.Result) -> Iterator[str]:
    if not result.ok:
        yield f"Nothing was written: {verdict(result.findings)}"
        return
    yield f"Built {counted(len(result.sources), 'source file')}: {verdict(result.findings)}"
    names = [printable(str(output.path)) for output in result.outputs]
    for name, output in zip(names, result.outputs, strict=True):
        counts = ", ".join(counted(number, noun) for noun, number in output.counts.items())
        yield f"  {name:<{max(map(len, names))}}  {counts}"
