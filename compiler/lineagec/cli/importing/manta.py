"""`lineagec import manta`"""

import os
from pathlib import Path

import click

from lineagec.cli.importing.common import destination_options, report
from lineagec.errors import UsageError
from lineagec.importing.destination import Destination
from lineagec.importing.manta.pulled_files import Pull
from lineagec.importing.manta.run import import_externals, import_lineage


class _SelectingMany(click.Command):
    """Lets one `--select` take several paths. They end at the next option, or at an INPUT."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        spelled_out: list[str] = []
        for word in args:
            if spelled_out[-2:-1] == ["--select"] and not word.startswith("-") and not os.path.lexists(word):
                spelled_out.append("--select")
            spelled_out.append(word)
        return super().parse_args(ctx, spelled_out)


@click.command("manta", cls=_SelectingMany, epilog="Example: lineagec import manta export.zip -o lineage")
@click.argument("paths", metavar="INPUT...", nargs=-1, required=True, type=click.Path(path_type=Path))
@destination_options
@click.option("--external", is_flag=True, help="Pull nodes that Manta's scanners own.")
@click.option("--edges", is_flag=True, help="With --external: pull the edges among those nodes too.")
@click.option(
    "--select", "selected", metavar="PATH...", multiple=True, help="With --external: only these subtrees."
)
def command(
    paths: tuple[Path, ...],
    output: Path,
    syntax: str,
    force: bool,
    external: bool,
    edges: bool,
    selected: tuple[str, ...],
) -> None:
    """From OME files, links or a repository export.

    An INPUT is a ZIP or a folder of OME files, an `input` bundle, links.csv, a repository export, or the JSON
    of the target `omd`. Nothing is written unless building it gives back all that was read.
    """
    if selected and not external:
        raise UsageError("--select chooses the nodes that --external pulls; give both")
    if edges and not external:
        raise UsageError("--edges adds to what --external pulls; give both, or neither to import everything")
    destination = Destination(output, syntax)
    if external:
        report(import_externals(paths, Pull(selected, edges), destination, force=force), output)
    else:
        report(import_lineage(paths, destination, force=force), output)
