"""`lineagec publish`"""

import os
from pathlib import Path

import click

from lineagec.cli import options
from lineagec.cli.output import echo, print_findings
from lineagec.diagnostics.findings import has_errors, to_findings
from lineagec.diagnostics.problems import Problems
from lineagec.errors import UsageError
from lineagec.extras import require_extra
from lineagec.project.discovery import DEFAULT_OUTPUT
from lineagec.project.location import ProjectLocation, find_project
from lineagec.project.reader import FileReader
from lineagec.project.settings import Settings, read_settings


@click.command("publish", epilog="Example: lineagec publish collibra --sync --dry-run")
@click.argument("service", type=click.Choice(["manta", "collibra", "alation", "openlineage"]))
@options.project
@click.option(
    "-o", "--output", metavar="DIR", help="The folder that was built.  [default: build, in the project]"
)
@click.option("--connection", metavar="NAME", help="The Connection's name, if the build was given one.")
@click.option("--dry-run", is_flag=True, help="List the requests, and send nothing.")
@click.option("--sync", is_flag=True, help="Collibra: mark what is gone as obsolete.")
@click.option("--delete", is_flag=True, help="Collibra, with --sync: delete what is gone.")
@click.option("--allow-http", is_flag=True, help="Allow plain HTTP to another machine.")
def command(
    service: str,
    project: str,
    output: str | None,
    connection: str | None,
    dry_run: bool,
    sync: bool,
    delete: bool,
    allow_http: bool,
) -> None:
    """Send what was built to a server, and wait for it.

    The address is in LINEAGEC_<SERVICE>_URL, and secrets are in the environment too. Exits 1 unless the
    server's job succeeds.
    """
    if (sync or delete) and service != "collibra":
        raise UsageError("--sync and --delete are for collibra only")
    if delete and not sync:
        raise UsageError("--delete needs --sync")
    require_extra("publish")
    from lineagec.publish.client import Publication
    from lineagec.publish.run import run

    location = find_project([project])
    settings = _settings(location)
    folder = Path(output or os.path.relpath(location.root / DEFAULT_OUTPUT))
    if not output and folder.is_symlink():  # A pull request could point it anywhere.
        raise UsageError(f"{folder} is a link; name the folder with -o to read through it")
    named = connection or (settings.connection.text if settings.connection else location.root.name)
    publication = Publication(folder, named, settings.section("publish"), sync, delete)
    raise SystemExit(0 if run(service, publication, dry_run=dry_run, allow_http=allow_http, echo=echo) else 1)


def _settings(location: ProjectLocation) -> Settings:
    reader = FileReader(location.tree, Problems())
    settings = read_settings(reader)
    findings = to_findings(reader.problems, reader.sources, {})
    if settings is None or has_errors(findings):
        print_findings(findings, err=True)
        raise SystemExit(1)
    return settings
