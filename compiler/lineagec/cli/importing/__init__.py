"""`lineagec import`: one format a file."""

import click

from lineagec.cli.lazy_group import LazyGroup

FORMATS = ("manta", "sql", "dbt", "database", "sheet", "openlineage", "datahub")


@click.group(
    "import",
    cls=LazyGroup,
    modules={name: f"{__name__}.{name}" for name in FORMATS},
    epilog="Example: lineagec import manta export.zip -o lineage",
)
def command() -> None:
    """Write sources from lineage that is held elsewhere."""
