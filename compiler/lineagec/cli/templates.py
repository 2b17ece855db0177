"""`lineagec templates`"""

import click

from lineagec.analysis.templates import load_templates, show_templates
from lineagec.cli import options
from lineagec.cli.output import echo_lines, print_findings
from lineagec.project.history import location_at
from lineagec.project.location import find_project


@click.command("templates", epilog="Example: lineagec templates Oracle --sample > oracle.lineage.yaml")
@click.argument("type_name", metavar="[TYPE]", required=False)
@click.option("--sample", is_flag=True, help="Print a source that has every node type of TYPE.")
@options.project
@options.at
def command(type_name: str | None, sample: bool, project: str, at: str | None) -> None:
    """List the resource templates, or show one.

    A project's own templates are included.
    """
    with location_at(find_project([project]), at) as location:
        templates, findings = load_templates(location)
    if templates is None:
        print_findings(findings, err=True)
        raise SystemExit(1)
    if sample and type_name is None:
        raise click.UsageError("--sample needs a TYPE")
    echo_lines(show_templates(templates, type_name, sample=sample))
