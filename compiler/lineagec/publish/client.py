"""What every client does: log in, send each request in turn, and wait for the job that it starts."""

import json
import math
import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import httpx

from lineagec.errors import UsageError
from lineagec.publish.environment import Environment
from lineagec.publish.http import Headers, Http, PublishError, Request, json_object, require_success

_LONGEST_POLL = 10
_RENEW_AFTER = 0.8
"""The part of a token's life after which a new one is fetched."""
Reply = dict[str, Any]


class Publication(NamedTuple):
    """What the user asked for."""

    output: Path
    connection: str
    settings: Mapping[str, Any]
    """The section `publish` of lineagec.yaml."""
    sync: bool = False
    delete: bool = False
    openlineage: Mapping[str, Any] = {}
    """The section `openlineage`."""


class Progress(NamedTuple):
    state: str
    final: bool
    errors: Sequence[str] = ()
    """Empty unless it failed."""


class Client(ABC):
    def __init__(self, publication: Publication, environment: Environment, say: Callable[..., None]) -> None:
        self.publication, self.environment, self._say = publication, environment, say
        self.http = Http(int(publication.settings.get("request_timeout", 120)), say)
        self._credentials: Headers = {}
        self._renew_at = math.inf

    @abstractmethod
    def requests(self, url: str) -> list[Request]:
        """Return the requests that carry the build, in order."""

    @abstractmethod
    def log_in(self, url: str) -> Headers:
        """Return the headers that authorise a request."""

    @abstractmethod
    def follow(self, url: str, request: Request, response: httpx.Response) -> None:
        """Wait until what the request started has succeeded."""

    def warnings(self) -> list[str]:
        """Return what the user should know of these requests, whether or not they are sent."""
        return []

    def warn(self, message: str) -> None:
        self._say(f"Warning: {message}", err=True)

    def publish(self) -> int:
        """Send each request, and return how many there were. The first failure stops the rest."""
        url = self.environment.address()
        requests = self.requests(url)
        self._credentials = self.log_in(url)
        for number, request in enumerate(requests, 1):
            what = request.file.name + request.and_more if request.file else request
            self._say(f"[{number}/{len(requests)}] {what}")
            response = self.send(request)
            require_success(request, response)
            self.follow(url, request, response)
        return len(requests)

    def send(self, request: Request) -> httpx.Response:
        if self.http.clock.now() >= self._renew_at:
            self._credentials = self.log_in(self.environment.address())
        response = self.http.send(request, self._credentials)
        # A token can still expire on the way, and what was refused started nothing.
        if response.status_code == 401:
            refused, self._credentials = self._credentials, self.log_in(self.environment.address())
            if self._credentials != refused:
                return self.http.send(request, self._credentials)
        return response

    def get(self, request: Request) -> Reply:
        return json_object(request, self.send(request))

    def wait(self, job: str, poll: Request, read: Callable[[Reply], Progress]) -> None:
        clock, limit = self.http.clock, int(self.publication.settings.get("job_timeout", 3_600))
        deadline, pause, shown = clock.now() + limit, 0.25, None
        while True:
            try:
                progress = read(self.get(poll))
            except PublishError as error:
                raise PublishError(
                    *error.args, f"The job {job} was started, and may still be running."
                ) from None
            if progress.state != shown:
                self._say(f"  job {job}: {(shown := progress.state)}")
            if progress.errors:
                raise PublishError(f"the job {job} did not succeed", *progress.errors)
            if progress.final:
                return
            if clock.now() >= deadline:
                raise PublishError(
                    f"the job {job} has not ended after {limit:,} s",
                    "It was not cancelled. To wait longer, set `publish.job_timeout`.",
                )
            clock.sleep(pause)
            pause = min(2 * pause, _LONGEST_POLL)

    def fetch_token(self, request: Request, field: str) -> str:
        reply = json_object(request, self.http.send(request, {}))
        token, life = reply.get(field), reply.get("expires_in")
        if not isinstance(token, str) or not re.fullmatch("[!-~]+", token):
            raise PublishError(f"{request} answered with no usable `{field}`")
        self._renew_at = math.inf
        if isinstance(life, int) and 0 < life < 2**31:
            self._renew_at = self.http.clock.now() + _RENEW_AFTER * life
        return self.environment.hide(token)

    def client_credentials(self, url: str) -> Headers:
        form = {
            "grant_type": "client_credentials",
            "client_id": self.environment.value("CLIENT_ID"),
            "client_secret": self.environment.secret("CLIENT_SECRET"),
        }
        return bearer(self.fetch_token(Request("POST", url, form=form), "access_token"))

    def built(self, suffix: str, target: str) -> Path:
        path = self.publication.output / f"{self.publication.connection}.{suffix}"
        if not _no_link(path).exists():
            raise UsageError(f"there is no {path}: run `lineagec build --target {target}` first")
        return path

    def built_files(self, target: str, pattern: str) -> list[Path]:
        """Return the files in the order of their names, with numbers compared as numbers."""
        files = map(_no_link, self.built(target, target).glob(pattern))
        return sorted(files, key=lambda file: re.sub("[0-9]+", lambda number: number[0].zfill(12), file.name))


def bearer(token: str) -> Headers:
    return {"Authorization": f"Bearer {token}"}


def field_of(reply: Reply, name: str, hint: str = "") -> str:
    if reply.get(name) is None:
        raise PublishError(f"the server's reply has no `{name}`{hint}", as_text(reply))
    return str(reply[name])


def as_text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _no_link(path: Path) -> Path:
    if path.is_symlink():  # A pull request could point it at a file of secrets.
        raise UsageError(f"{path} is a link, and only what `lineagec build` wrote is sent")
    return path
