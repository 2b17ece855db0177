"""A project on disk, and the command line run in it."""

import re
import shutil
from pathlib import Path
from textwrap import dedent

from click.testing import CliRunner

from lineagec.cli import cli

REPOSITORY = Path(__file__).parents[2]


class Workspace:
    def __init__(self, root):
        self.root = root

    def write(self, files):
        """Text is dedented; bytes are written as they are."""
        for name, content in files.items():
            path = self.root / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content if isinstance(content, bytes) else tidy(content).encode())
        return self

    def run(self, *arguments):
        """Click's result: `exit_code`, `stdout`, `stderr`. A crash fails the test."""
        return CliRunner().invoke(cli, [str(each) for each in arguments], catch_exceptions=False)


def tidy(text):
    return dedent(text).removeprefix("\n")


def sections_of(text):
    """The text that follows each line `-- name --`, by name."""
    _, *parts = re.split(r"^-- (.+) --\n", text, flags=re.MULTILINE)
    return dict(zip(parts[::2], parts[1::2], strict=True))


def copy_example(name, folder):
    """Tests take a copy, less whatever a user has built there, and never write to the example itself."""
    ignore = shutil.ignore_patterns("build")
    return shutil.copytree(REPOSITORY / "examples" / name, folder, ignore=ignore, dirs_exist_ok=True)
