"""Real processes in surroundings that go wrong. None prints a traceback or leaves broken output."""

import os
import resource
import signal
import subprocess
import sys
from pathlib import Path

import pytest

LINEAGEC = [sys.executable, "-m", "lineagec"]
ACCENTS = """
resource Účty {
  levels = [Table, Column]
  název (číslo)
  kopie
}
Účty/název -> Účty/kopie by copy
"""


def run(*arguments, **options):
    options.setdefault("stdout", subprocess.PIPE)
    done = subprocess.run(
        [*LINEAGEC, *arguments], stderr=subprocess.PIPE, text=True, errors="replace", **options
    )
    assert "Traceback" not in done.stderr
    assert "Exception" not in done.stderr
    return done


def contents(folder="build"):
    return {path.name: path.read_bytes() for path in Path(folder).iterdir()}


@pytest.fixture
def last_good(workspace):
    workspace.run("init")
    workspace.run("build")
    return contents()


def test_a_disk_that_fills_up_leaves_the_last_good_files(last_good):
    done = run(
        "build", "--env", "prod", preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000))
    )
    assert (done.returncode, done.stderr) == (2, "Error: cannot write to build: File too large\n")
    assert contents() == last_good


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
def test_a_full_disk_under_standard_output(last_good):
    with Path("/dev/full").open("w") as full:
        done = run("tree", stdout=full)
    assert done.returncode == 2
    assert "No space left" in done.stderr


def test_a_folder_that_cannot_be_written(last_good, workspace):
    result = workspace.run("build", "-o", "/proc/lineagec")  # Unlike permissions, this holds for root too.
    assert result.exit_code == 2
    assert result.stderr.startswith("Error: cannot write to /proc/lineagec: ")


@pytest.mark.parametrize("command", ["tree", "publish openlineage --dry-run"])
def test_a_closed_pipe_ends_quietly(last_good, command, workspace):
    workspace.run("build", "--target", "openlineage")
    reader, writer = os.pipe()
    os.close(reader)
    assert run(*command.split(), stdout=writer).stderr == ""
    os.close(writer)


def test_ctrl_c_ends_quietly(workspace):
    os.mkfifo("slow.lineage")
    process = subprocess.Popen(
        [*LINEAGEC, "build", "slow.lineage"],
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(
            signal.SIGINT, signal.SIG_DFL
        ),  # A background job inherits it ignored.
    )
    with Path("slow.lineage").open("w"):  # Opens once the build is reading it.
        process.send_signal(signal.SIGINT)
    assert (process.communicate()[1], process.returncode) == (b"", 130)
    assert not Path("build").exists()


def test_builds_into_one_folder_at_once_leave_whole_files(last_good):
    processes = [subprocess.Popen([*LINEAGEC, "build"], stdout=subprocess.DEVNULL) for _ in range(3)]
    assert [process.wait() for process in processes] == [0, 0, 0]
    assert contents() == last_good


def test_accents_build_to_the_same_bytes_in_a_locale_that_has_none(workspace):
    workspace.write({"účty/tabulka.lineage": ACCENTS})
    ascii_only = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    assert run("build", "-o", "plain", env=ascii_only).returncode == 0
    assert run("tree", env=ascii_only).returncode == 0
    workspace.run("build")
    assert contents("plain") == contents()


@pytest.mark.parametrize("syntax", ["yaml", "grammar"])
@pytest.mark.parametrize(
    "saved",
    [
        lambda data: b"\xef\xbb\xbf" + data,
        lambda data: data.replace(b"\n", b"\r\n"),
        lambda data: data.rstrip(),
    ],
    ids=["BOM", "CRLF", "no last line end"],
)
def test_files_as_people_save_them_build_to_the_same_bytes(workspace, syntax, saved):
    workspace.run("init", "--syntax", syntax)
    workspace.run("build", "-o", ".clean")
    workspace.write({path.name: saved(path.read_bytes()) for path in Path().glob("*lineage*")})
    workspace.write({"empty.lineage": "", "empty.lineage.yaml": ""}).run("build")
    assert contents() == contents(".clean")
