import os
from contextlib import ExitStack

import pytest

from lineagec.publish import http


class StillClock:
    def __init__(self):
        self.waits = []

    def now(self):
        return sum(self.waits)

    def sleep(self, seconds):
        self.waits.append(seconds)


@pytest.fixture(autouse=True)
def clock(monkeypatch):
    clock = StillClock()
    monkeypatch.setattr(http, "Clock", lambda: clock)
    return clock


@pytest.fixture
def point_at(monkeypatch):
    """Leaves in the environment only the variables that lead to a stand-in, and stops it after the test."""
    for name in os.environ.keys() - {"LINEAGEC_CACHE_DIR"}:
        if name.lower().endswith("_proxy") or name.startswith("LINEAGEC_"):
            monkeypatch.delenv(name)

    def point(service, server):
        servers.enter_context(server)
        for name, value in server.environment().items():
            monkeypatch.setenv(f"LINEAGEC_{service.upper()}_{name}", value)
        return server

    with ExitStack() as servers:
        yield point


@pytest.fixture
def publish(workspace):
    def run(*arguments, exits):
        result = workspace.run("publish", *arguments)
        assert result.exit_code == exits, result.output
        assert "s3cret" not in result.output
        assert "issued-token" not in result.output
        return result.output

    return run
