"""`lineagec view` as a process of its own, in the working folder."""

import re
import signal
import subprocess
import sys
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from urllib.parse import urlsplit


class RunningView:
    def __init__(self, process):
        self.process = process
        self.url = self.wait_for(r"http://\S+")

    def wait_for(self, pattern):
        """The next match in what it prints."""
        for line in self.process.stdout:
            if found := re.search(pattern, line):
                return found[0]
        raise AssertionError(f"lineagec view ended without printing {pattern}")

    def get(self, path="/", **headers):
        with closing(HTTPConnection(urlsplit(self.url).netloc, timeout=30)) as connection:
            connection.request("GET", path, headers=headers)
            response = connection.getresponse()
            return response.status, response.read().decode()


@contextmanager
def running_view(*arguments):
    command = [sys.executable, "-m", "lineagec", "view", "--no-open", *arguments]
    with subprocess.Popen(
        command,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        # A shell's background job ignores Ctrl+C, and would hand that on.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        try:
            yield RunningView(process)
        finally:
            process.send_signal(signal.SIGINT)
    assert process.returncode == 0
