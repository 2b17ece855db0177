"""A stock Firefox, driven through Marionette, its own protocol. Playwright drives only a build of its own."""

import json
import socket
import subprocess
import time
from contextlib import contextmanager

_SECONDS_TO_WAIT = 120
_PREFERENCES = {
    "marionette.port": 0,
    "network.dns.disabled": True,
    "network.captive-portal-service.enabled": False,
}


class Firefox:
    def __init__(self, stream):
        self._stream = stream
        self._receive()
        self.send("NewSession")

    def send(self, command, **parameters):
        message = json.dumps([0, 1, f"WebDriver:{command}", parameters]).encode()
        self._stream.write(b"%d:%s" % (len(message), message))
        self._stream.flush()
        _, _, error, result = self._receive()
        assert error is None, error
        return result.get("value")

    def evaluate(self, expression):
        return self.send("ExecuteScript", script=f"return {expression}", args=[])

    def texts(self, selector):
        return self.evaluate(
            f"[...document.querySelectorAll({json.dumps(selector)})].map((e) => e.textContent)"
        )

    def click(self, selector):
        self.send("ElementClick", id=self._element(selector))

    def type(self, selector, text):
        self.send("ElementSendKeys", id=self._element(selector), text=text)

    def _element(self, selector):
        [reference] = self.send("FindElement", using="css selector", value=selector).values()
        return reference

    def _receive(self):
        length = b""
        while (byte := self._stream.read(1)).isdigit():
            length += byte
        return json.loads(self._stream.read(int(length)))


def wait_until(find):
    deadline = time.monotonic() + _SECONDS_TO_WAIT
    while not (found := find()):
        assert time.monotonic() < deadline, "Firefox took too long"
        time.sleep(0.1)
    return found


@contextmanager
def firefox(path, profile):
    """`profile` is an empty folder. Downloads go there too."""
    preferences = _PREFERENCES | {"browser.download.folderList": 2, "browser.download.dir": str(profile)}
    lines = (f"user_pref({json.dumps(name)}, {json.dumps(value)});" for name, value in preferences.items())
    (profile / "user.js").write_text("\n".join(lines))
    command = [
        path,
        "--headless",
        "--marionette",
        "--no-remote",
        "--width=1280",
        "--height=800",
        "--profile",
        profile,
    ]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            port_file = profile / "MarionetteActivePort"
            port = int(wait_until(lambda: port_file.exists() and port_file.read_text()))
            with socket.create_connection(("127.0.0.1", port), _SECONDS_TO_WAIT) as connection:
                yield Firefox(connection.makefile("rwb"))
        finally:
            process.terminate()
