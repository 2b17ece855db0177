"""Publishing, or saying what it would send. Every line passes through here, and loses its secrets."""

import os
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

from lineagec.diagnostics.findings import Finding, has_errors, to_findings
from lineagec.diagnostics.problems import Problems
from lineagec.diagnostics.wording import counted, printable
from lineagec.errors import UsageError
from lineagec.project.discovery import DEFAULT_OUTPUT
from lineagec.project.location import find_project
from lineagec.project.reader import FileReader
from lineagec.project.replacement import recover
from lineagec.project.settings import read_settings
from lineagec.publish.alation import Alation
from lineagec.publish.client import Client, Publication
from lineagec.publish.collibra import Collibra
from lineagec.publish.environment import Environment
from lineagec.publish.http import PublishError
from lineagec.publish.manta import Manta
from lineagec.publish.openlineage import OpenLineage

CLIENTS: dict[str, type[Client]] = {
    "manta": Manta,
    "collibra": Collibra,
    "alation": Alation,
    "openlineage": OpenLineage,
}
_LONGEST_LINE = 2_000


def plan_publication(
    project: str, output: str | None, connection: str | None, *, sync: bool, delete: bool
) -> Publication | list[Finding]:
    """Fill in what the user left out from the project's settings, or return the mistakes in those."""
    location = find_project([project])
    reader = FileReader(location.tree, Problems())
    settings = read_settings(reader)
    findings = to_findings(reader.problems, reader.sources, {})
    if settings is None or has_errors(findings):
        return findings
    folder = Path(output or os.path.relpath(location.root / DEFAULT_OUTPUT))
    if not output and folder.is_symlink():  # A pull request could point it anywhere.
        raise UsageError(f"{folder} is a link; name the folder with -o to read through it")
    recover(folder)
    named = connection or (settings.connection.text if settings.connection else location.root.name)
    return Publication(folder, named, settings.section("publish"), sync, delete)


def run(
    service: str, publication: Publication, *, dry_run: bool, allow_http: bool, echo: Callable[..., None]
) -> bool:
    """Return True if it succeeded."""
    environment = Environment(service, allow_http=allow_http)

    def say(line: str, *, err: bool = False) -> None:
        echo(printable(environment.redacted(line))[:_LONGEST_LINE], err=err)

    client = CLIENTS[service](publication, environment, say)
    try:
        with closing(client.http):
            if dry_run:
                _list_requests(client, say)
            else:
                say(f"Published to {service}: {counted(client.publish(), 'request')}.")
    except PublishError as error:
        first, *rest = error.args
        # A server's words never start a line, where a CI runner would read `::` as a command.
        for line in (f"Error: {first}", *(f"  | {line}" for line in rest)):
            say(line, err=True)
        return False
    except BrokenPipeError:
        raise  # The reader of our output has gone, as after `| head`.
    except OSError as error:
        raise UsageError(f"cannot read {error.filename}: {error.strerror}") from error
    return True


def _list_requests(client: Client, say: Callable[[str], None]) -> None:
    requests = client.requests(client.environment.address() if client.environment.has("URL") else "")
    for request in requests:
        fields = [f"{name}={value}" for name, value in request.form.items()]
        say(" ".join([str(request), *fields, *([f"< {request.file}"] if request.file else [])]))
    say(f"Nothing was sent: a dry run of {counted(len(requests), 'request')}, besides log-in and polling.")
