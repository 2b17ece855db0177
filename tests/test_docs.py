"""Runs README.md and each page in docs/, from top to bottom, in a folder of its own.

The folder starts with a copy of `examples/`. What a fence does depends on its first line:

- Any language with `title="path"`: the text is written to that path, relative to the page's folder. A later
  fence with the same title replaces the file.
- `console`: each line that starts with `$ ` is run, and the lines after it must be what it prints, standard
  error included. A line `...` stands for any number of lines. `cd` lasts to the end of the fence, and
  `echo $?` prints the last exit status. A plain `lineagec` command runs in this process, any other in `sh`.
- `pycon`: run by doctest.
- Anything else, such as `sh` or a `yaml` fragment with no title, is only shown.

Relative links must lead to a file. To fill in or refresh the output of `console` fences, run this file with
`LINEAGEC_UPDATE_DOCS=1` and read the diff; output that still matches is left as it is.
"""

import doctest
import os
import re
import shlex
import shutil
import subprocess
import sys
from contextlib import chdir
from pathlib import Path

import pytest

from tests.support.workspace import REPOSITORY

PAGES = [REPOSITORY / "README.md", *sorted((REPOSITORY / "docs").rglob("*.md"))]
FENCE = re.compile(r"^```(?P<info>[^\n]*)\n(?P<body>.*?)^```$", re.DOTALL | re.MULTILINE)
COMMAND = re.compile(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", re.MULTILINE)
SHELL_SYNTAX = re.compile(r"[|<>&;$*]")

every_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def run_command(command, last_status, workspace):
    """The exit status and the output."""
    if command == "echo $?":
        return 0, f"{last_status}\n"
    if not SHELL_SYNTAX.search(command):
        program, *arguments = shlex.split(command)
        if program == "cd":
            os.chdir(*arguments)
            return 0, ""
        if program == "lineagec":
            result = workspace.run(*arguments)
            return result.exit_code, result.output
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    done = subprocess.run(
        ["sh", "-c", command],
        env={**os.environ, "PATH": path},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        timeout=60,
    )
    return done.returncode, done.stdout


def matches(shown, printed):
    lines = (r"(?:.*\n)*" if line == "..." else re.escape(line) + r"\n" for line in shown.splitlines())
    return re.fullmatch("".join(lines), printed) is not None


def replay(session, workspace):
    """The session, with the real output wherever the page shows something else."""
    status, replayed = 0, ""
    with chdir(workspace.root):
        for command, shown in COMMAND.findall(session):
            status, output = run_command(command, status, workspace)
            printed = "".join(f"{line.rstrip()}\n" for line in output.splitlines())
            replayed += f"$ {command}\n{shown if matches(shown, printed) else printed}"
    return replayed


def run_fence(fence, workspace):
    """The fence as it should read."""
    info, body = fence["info"], fence["body"]
    if title := re.search(r'title="([^"]+)"', info):
        workspace.write({title[1]: body.encode()})
    elif info == "console":
        body = replay(body, workspace)
    elif info == "pycon":
        session = doctest.DocTestParser().get_doctest(body, {}, "pycon", None, 0)
        assert doctest.DocTestRunner(verbose=False).run(session).failed == 0
    return f"```{info}\n{body}```"


@every_page
def test_the_page_shows_what_really_happens(page, workspace):
    shutil.copytree(REPOSITORY / "examples", "examples", ignore=shutil.ignore_patterns("build"))
    shown = page.read_text(encoding="utf-8")

    real = FENCE.sub(lambda fence: run_fence(fence, workspace), shown)

    if os.environ.get("LINEAGEC_UPDATE_DOCS") and real != shown:
        page.write_text(real, encoding="utf-8")
    else:
        assert shown == real


@every_page
def test_relative_links_lead_to_files(page):
    prose = FENCE.sub("", page.read_text(encoding="utf-8"))
    links = re.findall(r"\]\((?!\w+:)([^)#]+)[^)]*\)", prose)

    assert [link for link in links if not (page.parent / link).exists()] == []


def test_the_readme_links_to_every_page():
    readme = PAGES[0].read_text(encoding="utf-8")

    assert [page.name for page in PAGES[1:] if f"({page.relative_to(REPOSITORY)})" not in readme] == []
