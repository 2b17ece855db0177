import io
import sys
from threading import Event

from lineagec.activity import announce
from lineagec.cli.progress import ProgressLine


class Terminal(io.StringIO):
    def __init__(self):
        super().__init__()
        self.painted = Event()

    def isatty(self):
        return True

    def flush(self):
        self.painted.set()


def test_long_work_is_named_on_a_terminal_and_the_line_is_erased(monkeypatch):
    monkeypatch.setattr(sys, "stderr", terminal := Terminal())
    announce("Reading a\x1b.lineage")
    line = ProgressLine(delay=0, tick=60)
    line.start()
    assert terminal.painted.wait(30)
    line.stop()
    assert terminal.getvalue() == "\r\x1b[K- Reading a\\x1b.lineage\r\x1b[K"


def test_short_work_shows_nothing(monkeypatch):
    monkeypatch.setattr(sys, "stderr", terminal := Terminal())
    line = ProgressLine(delay=60)
    line.start()
    line.stop()
    assert terminal.getvalue() == ""


def test_a_log_gets_no_progress(capsys):
    line = ProgressLine(delay=0)
    line.start()
    line.stop()
    assert capsys.readouterr().err == ""
