"""The package as users get it: built into a wheel, and installed away from the checkout."""

import shutil
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path
from zipfile import ZipFile

import pytest

from tests.support.workspace import REPOSITORY

FOLDERS = {"compiler/lineagec": "lineagec", "schemas": "lineagec/schemas", "templates": "lineagec/templates"}
LEFTOVERS = shutil.ignore_patterns("__pycache__", "*.egg-info", "build")


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def checkout(tmp_path_factory):
    """A copy, since building leaves files behind."""
    folder = tmp_path_factory.mktemp("checkout")
    for name in FOLDERS:
        shutil.copytree(REPOSITORY / name, folder / name, ignore=LEFTOVERS)
    for name in ("pyproject.toml", "README.md"):
        shutil.copy(REPOSITORY / name, folder)
    return folder


def test_the_wheel_holds_every_file_and_builds_an_example(checkout, tmp_path):
    shipped = {
        f"{inside}/{path.relative_to(checkout / name).as_posix()}"
        for name, inside in FOLDERS.items()
        for path in (checkout / name).rglob("*")
        if path.is_file()
    }
    run(sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", tmp_path, checkout)
    (wheel,) = tmp_path.glob("*.whl")
    with ZipFile(wheel) as archive:
        assert shipped - set(archive.namelist()) == set()

    environment = tmp_path / "venv"
    venv.create(environment)
    run(
        sys.executable,
        "-m",
        "pip",
        "--python",
        environment / "bin/python",
        "install",
        "--no-deps",
        "--no-index",
        wheel,
    )
    # The dependencies are borrowed, so that this needs no network.
    site_packages = Path(sysconfig.get_path("purelib", vars={"base": environment}))
    (site_packages / "dependencies.pth").write_text(sysconfig.get_path("purelib"))
    shutil.copytree(REPOSITORY / "examples/retail", tmp_path / "retail", ignore=LEFTOVERS)

    where = run(
        environment / "bin/python", "-c", "import lineagec.bundled as b; print(b.TEMPLATES)", cwd=tmp_path
    )
    assert Path(where.strip()).is_relative_to(environment)
    run(environment / "bin/lineagec", "build", "retail", "--strict", "--connection", "c", cwd=tmp_path)
    assert {"c.zip", "c.input.zip", "c.omd.json"} <= {
        path.name for path in (tmp_path / "retail/build").iterdir()
    }
