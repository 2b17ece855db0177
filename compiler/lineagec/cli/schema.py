"""`lineagec schema`"""

import click

from lineagec.syntax.schemas import schema_names, schema_text


@click.command("schema", epilog="Example: lineagec schema source > source.schema.json")
@click.argument("name", type=click.Choice(schema_names()))
def command(name: str) -> None:
    """Print a JSON Schema, as for an editor."""
    click.echo(schema_text(name), nl=False)
