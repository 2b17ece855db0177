"""`lineagec import dbt`"""

from pathlib import Path

import click

from lineagec.cli.importing import common
from lineagec.cli.output import echo
from lineagec.errors import UsageError
from lineagec.extras import require_extra
from lineagec.importing.destination import Destination
from lineagec.inputs.input_texts import InputTexts


@click.command("dbt", epilog="Example: lineagec import dbt target/manifest.json -o lineage")
@click.argument("manifest", type=click.Path(path_type=Path))
@click.option(
    "--into", metavar="PATH", help="The resource and server of the warehouse.  [default: /TECHNOLOGY/PROJECT]"
)
@click.option(
    "--rename",
    metavar="OLD=NEW",
    multiple=True,
    help="Give a database or a schema another name; may be repeated.",
)
@common.destination_options
@common.project
def command(
    *,
    manifest: Path,
    into: str | None,
    rename: tuple[str, ...],
    output: Path,
    syntax: str,
    force: bool,
    project: str | None,
) -> None:
    """Import a dbt project from its manifest.

    Run `dbt docs generate` first: it writes the compiled SQL into target/manifest.json, and every table's
    columns into catalog.json, which is read if it is beside MANIFEST. Needs the extra `sql`.
    """
    require_extra("sql")
    from lineagec.inputs.dbt.importer import DbtImporter
    from lineagec.inputs.dbt.manifest import read_project

    renames = {old: new for old, _, new in (each.partition("=") for each in rename)}
    if not all(renames.values()):
        raise UsageError("--rename takes OLD=NEW, as in --rename dev=prod")
    destination, texts = Destination(output, syntax, project), InputTexts()
    draft = destination.new_draft()
    coverage = DbtImporter(read_project(manifest, texts), draft, texts, into, renames).run()
    common.write_draft(destination, draft, texts.findings(), force=force)
    echo(
        f"Columns of models and snapshots: {coverage.sourced:,} with a source, "
        f"{coverage.generated:,} generated, {coverage.unknown:,} unknown"
    )
