"""The section `openlineage` of `lineagec.yaml`."""

import os
from collections.abc import Mapping
from datetime import UTC, datetime
from typing import NamedTuple

from lineagec.backends.target import Build
from lineagec.diagnostics.codes import Code
from lineagec.diagnostics.problems import Nearest, Problems
from lineagec.errors import UsageError
from lineagec.syntax.fields import text_at


class Settings(NamedTuple):
    runs: bool
    time: str
    job_namespace: str
    namespaces: Mapping[str, str]
    """By path."""


def read_settings(build: Build, problems: Problems) -> Settings:
    section = build.project.settings.section("openlineage")
    time = _source_date()
    if written := text_at(section, "time"):
        if given := _zoned_time(written.text):
            time = given
        else:
            hint = "write a time with its zone, such as 2025-01-31T08:00:00Z"
            problems.add(Code.INVALID_VALUE, written.origin, f"`time` cannot be `{written.text}`", hint=hint)
    return Settings(
        runs=section.get("events") == "run",
        time=time.isoformat().replace("+00:00", "Z"),
        job_namespace=section.get("job_namespace") or build.connection,
        namespaces=_namespaces(build, problems),
    )


def _namespaces(build: Build, problems: Problems) -> dict[str, str]:
    written = build.project.settings.section("openlineage").get("namespaces")
    if not written:
        return {}
    paths = {node.path for each in build.graph.resources for node in each.root.walk() if not node.leaf}
    namespaces = {}
    for key, namespace, origin, _ in written.entries():
        path = "/" + key.strip("/")
        namespaces[path] = namespace
        if path not in paths:
            message = f"`namespaces` names `{key}`, which is not the path of a table or of anything above one"
            problems.add(Code.UNKNOWN_NODE, origin, message, hint=Nearest(key, lambda: sorted(paths)))
    return namespaces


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
