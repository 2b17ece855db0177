"""Stand-ins for GitHub: its API on loopback, and as much of its runner as action.yml needs."""

import json
import os
import re
import subprocess
import sys
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import pytest
import yaml

from tests.support.workspace import REPOSITORY

ACTION = yaml.safe_load((REPOSITORY / "action.yml").read_text())
BOT = {"login": "github-actions[bot]", "type": "Bot"}
TOKEN = "a-test-token"

installs = pytest.mark.skipif(
    os.environ.get("LINEAGEC_TEST_INSTALLS") != "1",
    reason="set LINEAGEC_TEST_INSTALLS=1 to run tests that install packages",
)


def workflow_commands(log):
    """The lines that the runner would obey."""
    return [line for line in re.split("[\r\n]", log) if line.lstrip().startswith("::") or "##[" in line]


class GitHub(HTTPServer):
    """The comments of pull request 7 of acme/data."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Api)
        self.comments = []
        self.user = BOT
        self.refusal = None
        """The status that writes get."""

    def add_comment(self, body, user):
        self.comments.append({"id": len(self.comments) + 1, "body": body, "user": user})
        return self.comments[-1]


class _Api(BaseHTTPRequestHandler):
    def answer(self):
        status, value = self.route(self.server, urlsplit(self.path))
        self.send_response(status)
        self.end_headers()
        self.wfile.write(json.dumps(value).encode())

    do_GET = do_POST = do_PATCH = answer  # noqa: N815

    def route(self, github, address):
        sent = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "{}")
        if self.headers["Authorization"] != f"Bearer {TOKEN}":
            return 401, {}
        if self.command != "GET" and github.refusal:
            return github.refusal, {}
        match self.command, address.path.removeprefix("/repos/acme/data/issues").split("/")[1:]:
            case "GET", ["user"]:
                return (403, {}) if github.user is BOT else (200, github.user)
            case "GET", ["7", "comments"]:
                size, page = (int(parse_qs(address.query)[name][0]) for name in ("per_page", "page"))
                return 200, github.comments[size * (page - 1) : size * page]
            case "POST", ["7", "comments"]:
                return 201, github.add_comment(sent["body"], github.user)
            case "PATCH", ["comments", number]:
                github.comments[int(number) - 1].update(sent)
                return 200, {}
        return 404, {}

    def log_message(self, *_):
        pass


class Job:
    """One job for a pull request. lineagec is this environment's, unless the `install` step is to be run."""

    def __init__(self, checkout, temporary, github):
        self.checkout, self.temporary = checkout, temporary
        self.steps = {step["id"]: step for step in ACTION["runs"]["steps"]}
        self.api = f"http://127.0.0.1:{github.server_port}"
        self.action = REPOSITORY
        self.log = ""

    def skip_install(self):
        (self.temporary / "lineagec").symlink_to(Path(sys.executable).parents[1])
        return self

    def run(self, step, **inputs):
        """The step's exit status."""
        given = {name: each["default"] for name, each in ACTION["inputs"].items()} | {"token": TOKEN} | inputs
        context = {f"inputs.{name}": value for name, value in given.items()} | {
            "github.event.pull_request.number": "7",
            "steps.python.outputs.python-path": sys.executable,
        }
        own = {name: context[value.strip("${} ")] for name, value in self.steps[step]["env"].items()}
        runner = {
            "RUNNER_TEMP": str(self.temporary),
            "GITHUB_ACTION_PATH": str(self.action),
            "GITHUB_API_URL": self.api,
            "GITHUB_BASE_REF": "main",
            "GITHUB_OUTPUT": str(self.temporary / "output"),
            "GITHUB_REPOSITORY": "acme/data",
            "GITHUB_STEP_SUMMARY": str(self.temporary / "summary"),
            "no_proxy": f"127.0.0.1,{os.environ.get('no_proxy', '')}",
        }
        done = run_script(self.steps[step]["run"], self.checkout, runner | own)
        self.log = done.stdout
        return done.returncode

    def read(self, name):
        return (self.temporary / name).read_text()


def run_script(script, folder, variables):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    return subprocess.run(
        ["bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", script],
        cwd=folder,
        env={**os.environ, "PATH": path, "PIP_COMPILE": "false", **variables},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )
