"""`lineagec import sql`"""

from pathlib import Path

import click

from lineagec.cli.importing import common
from lineagec.cli.output import echo, print_findings
from lineagec.diagnostics.wording import counted, did_you_mean
from lineagec.errors import UsageError
from lineagec.extras import require_extra
from lineagec.importing.destination import Destination
from lineagec.inputs.input_texts import InputTexts
from lineagec.inputs.sql.dialects import DIALECTS, dialect_named


@click.command(
    "sql",
    epilog="Example: lineagec import sql dwh.sql --dialect oracle --into /Oracle/DWH/SALES -o lineage",
)
@click.argument("files", metavar="FILE...", nargs=-1, required=True, type=click.Path(path_type=Path))
@click.option("--dialect", metavar="NAME", required=True, help=f"One of {', '.join(DIALECTS)}.")
@click.option(
    "--into",
    metavar="PATH",
    required=True,
    help="The schema of unqualified tables, such as /PostgreSQL/host/shop/public. "
    "Each qualifier of a name replaces one of its last segments.",
)
@click.option("--encoding", metavar="NAME", help="Of files that are not Unicode, such as cp1252.")
@common.destination_options
@common.project
def command(
    *,
    files: tuple[Path, ...],
    dialect: str,
    into: str,
    encoding: str | None,
    output: Path,
    syntax: str,
    force: bool,
    project: str | None,
) -> None:
    """Import tables and column lineage from SQL scripts.

    Files and statements may come in any order. A statement that cannot be read, such as a procedure, is a
    warning, and the rest goes on. Needs the extra `sql`.
    """
    require_extra("sql")
    from lineagec.inputs.sql.home import catalogue_at, segments_of
    from lineagec.inputs.sql.importer import SqlImporter

    if (spoken := dialect_named(dialect)) is None:
        raise UsageError(
            f"there is no dialect `{dialect}`; --help lists them.{did_you_mean(dialect, DIALECTS)}"
        )
    destination, texts = Destination(output, syntax, project), InputTexts()
    draft = destination.new_draft()
    importer = SqlImporter(catalogue_at(draft, spoken, segments_of(into)), texts.problems)
    remedy = "name its encoding, as in --encoding cp1252"
    importer.run([texts.read(path, encoding, remedy=remedy) for path in dict.fromkeys(files)])
    tally = importer.tally
    if not tally.read:
        print_findings(texts.findings())
        raise UsageError("no statement that defines or writes a table could be read")
    common.write_draft(destination, draft, texts.findings(), force=force)
    echo(
        f"{counted(tally.read, 'statement')} read, {tally.irrelevant:,} with no lineage, "
        f"{tally.unreadable:,} left out"
    )
