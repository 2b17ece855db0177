"""Running the fences of a Markdown page. `tests/test_docs.py` has the conventions."""

import doctest
import os
import re
import shlex
import subprocess
import sys
from contextlib import chdir
from pathlib import Path

FENCE = re.compile(r"^```(?P<info>[^\n]*)\n(?P<body>.*?)^```$", re.DOTALL | re.MULTILINE)
COMMAND = re.compile(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", re.MULTILINE)
SHELL_SYNTAX = re.compile(r"[|<>&;$*]")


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


def run_page(text, workspace):
    """The page as it should read."""
    return FENCE.sub(lambda fence: run_fence(fence, workspace), text)
