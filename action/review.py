"""A step of the action: the diff goes to the job summary, and to one comment on the pull request.

Its settings are the environment variables of that step in action.yml, and the runner's own.
"""

import json
import os
import subprocess
import sys
from contextlib import suppress
from hashlib import sha256
from http import HTTPStatus
from http.client import HTTPException
from itertools import count
from pathlib import Path
from typing import Any
from urllib.error import HTTPError
from urllib.request import Request, urlopen

from lineagec.diagnostics.wording import printable
from lineagec.errors import UsageError
from lineagec.project.load import workspace_of
from lineagec.project.location import find_project

COMMENT_LIMIT = 65_536
PAGE_SIZE = 100
NO_DIFF = "**The lineage of this commit could not be compared.** The job's log says why.\n"
TOO_LONG = "The lineage diff is too long for a comment. The job's summary has it.\n"


def main() -> int:
    if os.environ["COMMENT"] not in ("true", "false"):
        print("::error::The input comment must be true or false.")
        return 2
    status, report = run_diff()
    with Path(os.environ["GITHUB_STEP_SUMMARY"]).open("a", encoding="utf-8") as summary:
        summary.write(report)
    if os.environ["COMMENT"] == "true":
        try:
            keep_comment(report)
        except (OSError, HTTPException, ValueError) as error:
            print(excuse(error))
    return status


def run_diff() -> tuple[int, str]:
    options = {
        "against": f"origin/{os.environ['GITHUB_BASE_REF']}",
        "format": "markdown",
        "env": os.environ["ENVIRONMENT"],
        "fail-on": os.environ["FAIL_ON"],
    }
    command = [sys.executable, "-I", "-X", "utf8", "-m", "lineagec", "diff"]
    command += [f"--{name}={value}" for name, value in options.items() if value]
    command += [f"--where={line}" for line in os.environ["WHERE"].splitlines() if line.strip()]
    done = subprocess.run([*command, "--", os.environ["PROJECT"]], capture_output=True, encoding="utf-8")
    for line in done.stderr.splitlines():
        print(f"diff: {printable(line)}")
    if done.returncode == 1 and not done.stderr:  # Any other failure prints its cause.
        gate = f"fail-on: {options['fail-on']}"
        print(f"::error title=lineagec diff::This change does not pass `{gate}`. The job's summary says why.")
    elif done.returncode:
        print("::error title=lineagec diff::The diff failed. See the lines above, and the job's summary.")
    return done.returncode, done.stdout or NO_DIFF


def keep_comment(report: str) -> None:
    """Each project or workspace, environment and selection has a comment of its own."""
    where = os.environ["WHERE"].split()
    identity = json.dumps([whole_project(), os.environ["ENVIRONMENT"], *where])
    marker = f"<!-- lineagec {sha256(identity.encode()).hexdigest()[:12]} -->\n"
    body = {"body": marker + (report if len(marker + report) <= COMMENT_LIMIT else TOO_LONG)}
    issues = f"/repos/{os.environ['GITHUB_REPOSITORY']}/issues"
    comments = f"{issues}/{os.environ['PULL_REQUEST']}/comments"
    if earlier := find_comment(comments, marker):
        call("PATCH", f"{issues}/comments/{earlier}", body)
    else:
        call("POST", comments, body)


def whole_project() -> str:
    """A diff sees the whole workspace from any member, so jobs for several members share one comment."""
    path = os.environ["PROJECT"]
    with suppress(UsageError):  # The diff has said what is wrong with the path.
        project = find_project([path])
        if (workspace := workspace_of(project)) is not project:
            return os.path.relpath(workspace.root)
    return os.path.normpath(path)


def find_comment(comments: str, marker: str) -> int | None:
    for page in count(1):
        batch = call("GET", f"{comments}?per_page={PAGE_SIZE}&page={page}")
        for comment in batch:
            # Anyone can paste the marker, and a token that may comment may edit their words too.
            if comment["body"].startswith(marker.rstrip()) and is_ours(comment["user"] or {}):
                return int(comment["id"])
        if len(batch) < PAGE_SIZE:
            break
    return None


def is_ours(author: dict[str, Any]) -> bool:
    """A workflow's or an app's token writes as a bot, and a person's token as that person."""
    if author.get("type") == "Bot":
        return True
    try:
        return bool(call("GET", "/user")["login"] == author.get("login"))
    except HTTPError as error:
        if error.code == HTTPStatus.FORBIDDEN:  # The token is no person's.
            return False
        raise


def call(method: str, path: str, body: object = None) -> Any:
    headers = {"Accept": "application/vnd.github+json", "Content-Type": "application/json"}
    data = None if body is None else json.dumps(body).encode()
    request = Request(os.environ["GITHUB_API_URL"] + path, data, headers, method=method)
    request.add_unredirected_header("Authorization", f"Bearer {os.environ['TOKEN'].strip()}")
    with urlopen(request, timeout=30) as response:
        return json.load(response)


def excuse(error: Exception) -> str:
    """A comment that cannot be written is no fault of the change, so it never fails the job."""
    if isinstance(error, HTTPError) and error.code in (HTTPStatus.FORBIDDEN, HTTPStatus.NOT_FOUND):
        return (
            "::notice title=lineagec::This job may not comment: it runs for a fork, or lacks "
            "`pull-requests: write`. The job's summary has the diff."
        )
    cause = f"HTTP {error.code}" if isinstance(error, HTTPError) else type(error).__name__
    return f"::warning title=lineagec::The comment was not written ({cause}). The job's summary has the diff."


if __name__ == "__main__":
    sys.exit(main())
