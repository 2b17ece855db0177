"""A line on the terminal that says what is going on, once work has taken long enough to wonder."""

import shutil
import sys
from itertools import count
from threading import Event, Thread

from lineagec.activity import current_activity
from lineagec.diagnostics.wording import printable

_ERASE = "\r\x1b[K"
_SPINNER = "-\\|/"


class ProgressLine:
    def __init__(self, delay: float = 1.5, tick: float = 0.25) -> None:
        self._delay, self._tick = delay, tick
        self._done = Event()
        self._painter: Thread | None = None

    def start(self) -> None:
        if sys.stderr.isatty():
            self._done.clear()
            self._painter = Thread(target=self._paint, daemon=True)
            self._painter.start()

    def stop(self) -> None:
        """Erase the line. Call this before anything else is printed."""
        self._done.set()
        if self._painter:
            self._painter.join()
            self._painter = None

    def _paint(self) -> None:
        if self._done.wait(self._delay):
            return
        for frame in count():
            line = f"{_SPINNER[frame % len(_SPINNER)]} {printable(current_activity())}"
            print(
                _ERASE + line[: shutil.get_terminal_size().columns - 1], end="", file=sys.stderr, flush=True
            )
            if self._done.wait(self._tick):
                break
        print(_ERASE, end="", file=sys.stderr, flush=True)


progress = ProgressLine()
