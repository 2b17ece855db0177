"""Publishing, or saying what it would send. Every line passes through here, and loses its secrets."""

import os
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

from lineagec.diagnostics.findings import Finding, has_errors, to_findings
from lineagec.diagnostics.problems import Problems
from lineagec.diagnostics.wording import counted, listing, printable
from lineagec.errors import UsageError
from lineagec.project.discovery import DEFAULT_OUTPUT
from lineagec.project.load import settings_at
from lineagec.project.location import ProjectLocation
from lineagec.project.replacement import recover
from lineagec.project.settings import Settings
from lineagec.publish.alation import Alation
from lineagec.publish.client import Client, Publication
from lineagec.publish.collibra import Collibra, sync_id_of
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


def plan_publications(
    project: ProjectLocation, output: str | None, connection: str | None, *, sync: bool, delete: bool
) -> tuple[list[Publication], list[Finding]]:
    """Return one for the project or for each member, or else the mistakes in their settings."""
    problems, publications = Problems(), []
    found = settings_at(project, problems)
    if has_errors(findings := to_findings(problems, problems.sources, {})):
        return [], findings
    if connection and len(found) > 1:
        raise UsageError("--connection names one member's connection; give that member's folder")
    for location, settings in found:
        folder = Path(output or os.path.relpath(location.root / DEFAULT_OUTPUT))
        if not output and folder.is_symlink():  # A pull request could point it anywhere.
            raise UsageError(f"{folder} is a link; name the folder with -o to read through it")
        recover(folder)
        named = connection or (settings.connection.text if settings.connection else location.root.name)
        of_events = settings.section("openlineage")
        publications.append(Publication(folder, named, _publish_settings(settings), sync, delete, of_events))
    _refuse_shared("connection", [each.connection.casefold() for each in publications])
    if sync:
        _refuse_shared("publish.collibra.sync_id", [sync_id_of(each) for each in publications])
    return publications, []


def _publish_settings(settings: Settings) -> Mapping[str, Any]:
    """Members share their servers, so the root's settings are their defaults."""
    own, root = settings.section("publish"), settings.of_workspace.get("publish") or {}
    merged = {**root, **own}
    for service in CLIENTS.keys() & root.keys():
        # A synchronisation retires whatever it does not send, so each member must have its own.
        shared = {key: value for key, value in root[service].items() if key != "sync_id"}
        merged[service] = {**shared, **own.get(service, {})}
    return merged


def _refuse_shared(setting: str, values: Sequence[str]) -> None:
    """One member's load would replace the other's."""
    for value, count in Counter(values).items():
        if count > 1:
            raise UsageError(f"several members have `{value}` as their `{setting}`; give each its own")


def run_each(
    service: str,
    publications: Sequence[Publication],
    *,
    dry_run: bool,
    allow_http: bool,
    echo: Callable[..., None],
) -> bool:
    """Send nothing unless every member is built, and stop at the first that fails."""
    if len(publications) == 1:
        return run(service, publications[0], dry_run=dry_run, allow_http=allow_http, echo=echo)
    for publication in publications:
        run(service, publication, dry_run=True, allow_http=allow_http, echo=lambda *_, **__: None)
    for number, publication in enumerate(publications, 1):
        echo(printable(f"Connection `{publication.connection}`:"))
        if not run(service, publication, dry_run=dry_run, allow_http=allow_http, echo=echo):
            if rest := [each.connection for each in publications[number:]]:
                echo(printable(f"Not sent: {listing(rest, most=len(rest))}."), err=True)
            return False
    return True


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
            for warning in client.warnings():
                client.warn(warning)
            if not dry_run:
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
        files = [f"< {request.file}{request.and_more}"] if request.file else []
        say(" ".join([str(request), *fields, *files]))
    say(f"Nothing was sent: a dry run of {counted(len(requests), 'request')}, besides log-in and polling.")
