"""Publishing, or saying what it would send. Every line passes through here, and loses its secrets."""

from collections.abc import Callable
from contextlib import closing

from lineagec.diagnostics.wording import counted, printable
from lineagec.errors import UsageError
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


def run(
    service: str, publication: Publication, *, dry_run: bool, allow_http: bool, echo: Callable[..., None]
) -> bool:
    """Whether it succeeded."""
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
    except OSError as error:
        raise UsageError(f"cannot read {error.filename}: {error.strerror}") from error
    return True


def _list_requests(client: Client, say: Callable[[str], None]) -> None:
    requests = client.requests(client.environment.address() if client.environment.has("URL") else "")
    for request in requests:
        fields = [f"{name}={value}" for name, value in request.form.items()]
        say(" ".join([str(request), *fields, *([f"< {request.file}"] if request.file else [])]))
    say(f"Nothing was sent: a dry run of {counted(len(requests), 'request')}, besides log-in and polling.")
