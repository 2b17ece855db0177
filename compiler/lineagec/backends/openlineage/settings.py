"""The section `openlineage` of `lineagec.yaml`."""

import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from typing import NamedTuple

from lineagec.backends.path_rules import nodes_at
from lineagec.backends.target import Build
from lineagec.diagnostics.codes import Code
from lineagec.diagnostics.problems import Problems
from lineagec.errors import UsageError
from lineagec.formats.openlineage_consumers import Consumer, consumer_of
from lineagec.model.graph import Node
from lineagec.model.paths import PathError, split_path
from lineagec.queries.lookup import look_up
from lineagec.syntax.document import Text
from lineagec.syntax.fields import text_at


class Settings(NamedTuple):
    consumer: Consumer
    runs: bool
    time: str
    job_namespace: str
    namespaces: Mapping[Node, str]


def read_settings(build: Build, problems: Problems) -> Settings:
    section = build.project.settings.section("openlineage")
    time = _source_date()
    if written := text_at(section, "time"):
        if given := _zoned_time(written.text):
            time = given
        else:
            hint = "write a time with its zone, such as 2025-01-31T08:00:00Z"
            problems.add(Code.INVALID_VALUE, written.origin, f"`time` cannot be `{written.text}`", hint=hint)
    consumer = consumer_of(section)
    if consumer.name and (events := text_at(section, "events")) and events.text != "run":
        message = f"`events` cannot be `{events.text}`, since {consumer.title} needs run events"
        problems.add(Code.INVALID_VALUE, events.origin, message, hint="remove `events`")
    return Settings(
        consumer=consumer,
        runs=bool(consumer.name) or section.get("events") == "run",
        time=time.isoformat().replace("+00:00", "Z"),
        job_namespace=consumer.namespace(section.get("job_namespace") or build.connection),
        namespaces=_namespaces(build, problems),
    )


def _namespaces(build: Build, problems: Problems) -> dict[Node, str]:
    written = build.project.settings.section("openlineage").get("namespaces")
    namespaces: dict[Node, str] = {}
    for key, namespace, origin, _ in written.entries() if written else ():
        nodes = _printed_as(key, build) or nodes_at(Text(key, origin), build, problems)
        namespaces |= dict.fromkeys(nodes, namespace)
        if nodes and all(node.leaf for node in nodes):
            message = f"`namespaces` names `{key}`, which is not the path of a table or of anything above one"
            problems.add(Code.UNKNOWN_NODE, origin, message, hint=f"did you mean `{nodes[0].table.path}`?")
    return namespaces


def _printed_as(key: str, build: Build) -> Sequence[Node]:
    """A key may be a path as lineagec prints it, in which `${` is part of a name and starts no variable."""
    with suppress(PathError):
        nodes, rest = look_up(build.graph.roots, split_path(key.strip("/")))
        if not rest:
            return nodes
    return ()


def _zoned_time(text: str) -> datetime | None:
    try:
        time = datetime.fromisoformat(text)
        return time.astimezone(UTC) if time.tzinfo else None
    except (ValueError, OverflowError):
        return None


def _source_date() -> datetime:
    seconds = os.environ.get("SOURCE_DATE_EPOCH") or "0"
    try:
        return datetime.fromtimestamp(int(seconds), UTC)
    except (ValueError, OverflowError, OSError):
        raise UsageError(
            f"SOURCE_DATE_EPOCH must be a number of seconds since 1970, not `{seconds}`"
        ) from None
