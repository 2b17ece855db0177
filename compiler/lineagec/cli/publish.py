"""`lineagec publish`"""

import click

from lineagec.cli import options
from lineagec.cli.output import echo, print_findings
from lineagec.errors import UsageError
from lineagec.extras import require_extra
from lineagec.project.history import location_at
from lineagec.project.location import find_project


@click.command("publish", epilog="Example: lineagec publish collibra --sync --dry-run")
@click.argument("service", type=click.Choice(["manta", "collibra", "alation", "openlineage"]))
@options.project
@click.option(
    "-o", "--output", metavar="DIR", help="The folder that was built.  [default: build, in the project]"
)
@click.option("--connection", metavar="NAME", help="The Connection's name, if the build was given one.")
@click.option("--at", metavar="REF", help="Take the settings from this git commit, as the build did.")
@click.option("--dry-run", is_flag=True, help="List the requests, and send nothing.")
@click.option("--sync", is_flag=True, help="Collibra: mark what is gone as obsolete.")
@click.option("--delete", is_flag=True, help="Collibra, with --sync: delete what is gone.")
@click.option("--allow-http", is_flag=True, help="Allow plain HTTP to another machine.")
def command(
    service: str,
    project: str,
    output: str | None,
    connection: str | None,
    at: str | None,
    dry_run: bool,
    sync: bool,
    delete: bool,
    allow_http: bool,
) -> None:
    """Send what was built to a server, and wait for it.

    The address is in LINEAGEC_<SERVICE>_URL, and secrets are in the environment too. Exits 1 unless the
    server's job succeeds. At the root of a workspace, each member is sent in turn.
    """
    if (sync or delete) and service != "collibra":
        raise UsageError("--sync and --delete are for collibra only")
    if delete and not sync:
        raise UsageError("--delete needs --sync")
    require_extra("publish")
    from lineagec.publish.run import plan_publications, run_each

    with location_at(find_project([project]), at) as location:
        planned, errors = plan_publications(location, output, connection, sync=sync, delete=delete)
    if errors:
        print_findings(errors, err=True)
        raise SystemExit(1)
    raise SystemExit(
        0 if run_each(service, planned, dry_run=dry_run, allow_http=allow_http, echo=echo) else 1
    )
