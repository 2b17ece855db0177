import errno
import os
import subprocess
import sys
from pathlib import Path

import pytest

from lineagec.backends import omd
from lineagec.backends.staging import staged
from tests.support.workspace import REPOSITORY


def contents(folder):
    return {path.name: path.read_bytes() for path in Path(folder).iterdir()}


@pytest.fixture
def last_good(workspace):
    workspace.run("init")
    workspace.run("build")
    return contents("build")


def test_a_build_with_errors_leaves_the_last_good_files(workspace, last_good):
    assert workspace.write({"bad.lineage": "a -> b"}).run("build").exit_code == 1
    assert contents("build") == last_good


@pytest.mark.parametrize(
    ("failure", "status"), [(OSError(errno.ENOSPC, "No space left"), 2), (KeyboardInterrupt(), 130)]
)
def test_a_failure_in_the_last_target_replaces_no_file(workspace, last_good, monkeypatch, failure, status):
    def fail(build, folder):
        raise failure

    monkeypatch.setattr(omd, "emit", fail)
    assert workspace.run("build", "--env", "prod").exit_code == status
    assert contents("build") == last_good


def test_a_folder_is_replaced_whole(tmp_path):
    for name in ("old", "new"):
        with staged(tmp_path) as stage:
            (stage / "events").mkdir()
            (stage / "events" / name).touch()
    assert sorted(path.relative_to(tmp_path).as_posix() for path in tmp_path.rglob("*")) == [
        "events",
        "events/new",
    ]


def test_the_same_sources_give_the_same_bytes_in_any_process(tmp_path):
    for seed, zone in (("1", "UTC"), ("2", "Asia/Tokyo")):
        command = [
            sys.executable,
            "-m",
            "lineagec",
            "build",
            REPOSITORY / "examples/retail",
            "-o",
            tmp_path / seed,
        ]
        subprocess.run(command, env=os.environ | {"PYTHONHASHSEED": seed, "TZ": zone}, check=True)
    assert len(contents(tmp_path / "1")) >= 3
    assert contents(tmp_path / "1") == contents(tmp_path / "2")
