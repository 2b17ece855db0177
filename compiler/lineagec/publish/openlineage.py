"""A consumer of OpenLineage's HTTP API: one event a request, or a batch where the consumer takes those."""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path

import httpx

from lineagec.diagnostics.wording import counted, listing
from lineagec.errors import UsageError
from lineagec.formats.openlineage import NO_TIME
from lineagec.formats.openlineage_consumers import Consumer, consumer_names, consumer_of
from lineagec.publish.client import Client, Reply, as_text, bearer
from lineagec.publish.http import Headers, PublishError, Request

_REBUILD = "run `lineagec build --target openlineage` again"
_WEB_PAGE = re.compile(rb"\s*<(?:!doctype html|html)", re.IGNORECASE)
_Event = tuple[Path, bytes]


class OpenLineage(Client):
    @cached_property
    def _consumer(self) -> Consumer:
        return consumer_of(self.publication.openlineage)

    def warnings(self) -> list[str]:
        if self.publication.openlineage.keys() & {"consumer", "events"}:
            return []
        return [
            "these are job and dataset events, which most servers refuse or take no column lineage from. "
            f"Set `openlineage.consumer` in lineagec.yaml to {listing(consumer_names(), 'or')}, "
            "and build again. For another server, set `openlineage.events` to `run` or `job`."
        ]

    def requests(self, url: str) -> list[Request]:
        post, events = Request("POST", self._endpoint(url)), self._events()
        if not self._consumer.batch_events:
            return [post._replace(file=file, content=content) for file, content in events]
        return [
            post._replace(
                file=batch[0][0],
                content=b"[%b]" % b",".join(content for _, content in batch),
                more_files=len(batch) - 1,
            )
            for batch in _batches(events, self._consumer)
        ]

    def log_in(self, url: str) -> Headers:
        environment = self.environment
        if environment.has("TOKEN"):
            return bearer(environment.token())
        if not self._consumer.ibm_login:
            return {}
        if environment.has("USER"):
            key = "API_KEY" if environment.has("API_KEY") and not environment.has("PASSWORD") else "PASSWORD"
            body = {"username": environment.value("USER"), key.lower(): environment.secret(key)}
            address = _server(url, self._consumer.path) + "/icp4d-api/v1/authorize"
            return bearer(self.fetch_token(Request("POST", address, json=body), "token"))
        if not environment.has("API_KEY"):
            raise UsageError(
                f"set {environment.name('API_KEY')} and _IAM_URL for IBM Cloud, "
                "or _USER and _PASSWORD for Cloud Pak for Data, or _TOKEN"
            )
        form = {
            "grant_type": "urn:ibm:params:oauth:grant-type:apikey",
            "apikey": environment.secret("API_KEY"),
        }
        address = _server(environment.address("IAM_URL"), path := "/identity/token") + path
        return bearer(self.fetch_token(Request("POST", address, form=form), "access_token"))

    def follow(self, url: str, request: Request, response: httpx.Response) -> None:
        """An event starts no job, but a reply of 200 may still say that some of it was not taken."""
        if _WEB_PAGE.match(response.content):
            raise PublishError(f"{request} answered with a web page, such as a log-in; is the address right?")
        reply = _object_in(response.content)
        if reply.get("status") in ("partial_success", "failure"):
            raise PublishError(f"{request} did not take every event", as_text(reply))
        if isinstance(made := reply.get(self._consumer.edge_count), int):
            event = json.loads(request.content)
            pairs = len(event["inputs"]) * len(event["outputs"])
            if event["eventType"] == "COMPLETE" and made < pairs:
                self.warn(
                    f"{self._consumer.title} made {made:,} of {counted(pairs, 'edge')} for the job "
                    f"`{event['job']['name']}`: check that it has the tables, and maps their namespaces."
                )

    def _endpoint(self, url: str) -> str:
        consumer = self._consumer
        if not consumer.name:
            return url + consumer.path
        server = _server(url, consumer.path)
        if url and not re.search(re.sub("[A-Z]+", "[^/:]+", consumer.parent) + "$", server):
            raise UsageError(
                f"for {consumer.title}, {self.environment.name('URL')} must end in {consumer.parent}"
            )
        return (server or consumer.parent) + consumer.path

    def _events(self) -> list[_Event]:
        """A reproducible build is dated 1970, and a consumer may hide what is that old."""
        now = datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
        events = []
        for file in self.built_files("openlineage", "*.json"):
            if "".join(file.suffixes) != self._consumer.file_suffix:
                meant = self._consumer.title or "a project with no `openlineage.consumer`"
                raise UsageError(f"{file.parent} was not built for {meant}: {_REBUILD}")
            if "eventTime" not in (event := _object_in(file.read_bytes())):
                raise UsageError(f"{file} is no event: {_REBUILD}")
            if event["eventTime"] == NO_TIME and "time" not in self.publication.openlineage:
                event["eventTime"] = now
            events.append((file, json.dumps(event).encode()))
        return events


def _server(url: str, path: str) -> str:
    """Return the address without what it already has of the path, such as a last `/api/v1`."""
    starts = (path[: step.end()] for step in re.finditer("[^/]+", path))
    written = httpx.URL(url).path
    return url.removesuffix(max((start for start in starts if written.endswith(start)), key=len, default=""))


def _batches(events: Sequence[_Event], consumer: Consumer) -> Iterator[list[_Event]]:
    """An event that is larger than a batch goes alone."""
    batch: list[_Event] = []
    size = len("[")
    for file, content in events:
        if len(batch) == consumer.batch_events or (batch and size + len(content) >= consumer.batch_bytes):
            yield batch
            batch, size = [], len("[")
        batch.append((file, content))
        size += len(content) + len(",")
    if batch:
        yield batch


def _object_in(content: bytes) -> Reply:
    with suppress(ValueError, RecursionError):
        if isinstance(value := json.loads(content), dict):
            return value
    return {}
