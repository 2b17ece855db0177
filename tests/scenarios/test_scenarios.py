"""Every scenario of every `*.txt` file in this folder is played in an empty folder, as one test.

A scenario starts with `=== name: a sentence`. Its files follow, each after a line `-- path --`, and then
`-- steps --`:

  $ COMMAND      A shell command that must exit 0. `1$` and `2$` want that status, and `?$` takes any.
                 `commit [TAG]` commits the folder to a git repository of its own, on the branch main.
  + TEXT         What the last command printed holds this, whatever its case. `- TEXT`: it does not.
  lineage ARGS   Builds the ome target. The indented lines below, `table/column -> table/column`, are then all
                 the direct lineage between the tables that they name, through anything else, such as jobs.
                 `a, b -> c` is two lines, a table alone is the whole table, `keep NAME...` names further
                 tables, and `-filter->` lines must be among the filters. Case does not count.
"""

import os
import re
import shlex
import subprocess
import sys
from collections import defaultdict
from pathlib import Path
from tempfile import mkdtemp

import pytest

from tests.support.ome import read_zip
from tests.support.workspace import sections_of

PRELUDE = """set -o pipefail
commit() {
  [ -d .git ] || git init -qb main
  git add -A && git -c user.name=t -c user.email=t@example.com commit -qm t
  [ -z "$1" ] || git tag "$1"
}
"""
UNQUOTED_AND = re.compile(r""" && (?=(?:[^'"]|'[^']*'|"[^"]*")*$)""")
NEEDS_ONE_SHELL = re.compile(r"\b(cd|export) |\|\||[({;]")
NEEDS_NO_SHELL = re.compile(r"lineagec(?:[\w ./=:,@-]|'[^']*')*")


def scenarios():
    for file in sorted(Path(__file__).parent.glob("*.txt")):
        _, *parts = re.split(r"^=== ([\w-]+):.*\n", file.read_text(encoding="utf-8"), flags=re.MULTILINE)
        for name, text in zip(parts[::2], parts[1::2], strict=True):
            yield pytest.param(text, id=f"{file.stem}/{name}")


@pytest.mark.parametrize("text", list(scenarios()))
def test_scenario(text, workspace, monkeypatch):
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    monkeypatch.setenv("LINEAGEC_CACHE_DIR", str(workspace.root.parent / "cache"))
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    files = sections_of(text)
    steps = re.findall(r"^(\S.*)\n((?: +\S.*\n)*)", files.pop("steps"), flags=re.MULTILINE)
    assert steps
    workspace.write({name: content.encode() for name, content in files.items()})
    printed = ""
    for step, below in steps:
        word, _, rest = step.partition(" ")
        if word.endswith("$"):
            status, printed = run(rest, workspace)
            assert "Traceback" not in printed
            assert word == "?$" or status == int(word[:-1] or 0), f"{step}\n{printed}"
        elif word == "lineage":
            check_lineage(rest, below.lower().splitlines(), workspace)
        else:
            assert word in ("+", "-"), step
            assert (rest.lower() in printed.lower()) == (word == "+"), f"{step}\n{printed}"


def run(line, workspace):
    """Starting Python is what costs time, so a plain `lineagec` command runs in this process."""
    printed = ""
    for command in [line] if NEEDS_ONE_SHELL.search(line) else UNQUOTED_AND.split(line):
        if NEEDS_NO_SHELL.fullmatch(command):
            result = workspace.run(*shlex.split(command)[1:])
            status, printed = result.exit_code, printed + result.output
        else:
            done = subprocess.run(["bash", "-c", PRELUDE + command], capture_output=True, timeout=120)
            status, printed = done.returncode, printed + (done.stdout + done.stderr).decode(errors="replace")
        if status:
            break
    return status, printed


def check_lineage(arguments, lines, workspace):
    wanted, tables = set(), set()
    for line in map(str.strip, lines):
        if line.startswith("keep "):
            tables.update(line.split()[1:])
        else:
            sources, arrow, targets = re.split(r" (->|-filter->) ", line)
            wanted |= {(start, arrow, end) for start in sources.split(", ") for end in targets.split(", ")}
    tables |= {name.split("/")[0] for start, _, end in wanted for name in (start, end)}
    output = Path(mkdtemp(dir=workspace.root.parent))
    result = workspace.run("build", *shlex.split(arguments), "--target=ome", "--connection=c", "-o", output)
    assert result.exit_code == 0, result.output
    rows = read_zip(output / "c.zip")
    found = set(routes(rows["edge.csv"], names_in(tables, rows["node.csv"])))
    assert {route for route in found if route[1] == "->" or route in wanted} == wanted


def names_in(tables, nodes):
    """What the scenario calls each of the tables and their columns, by the node's id."""
    parents = {parent for _, parent, *_ in nodes}
    names = {}
    for table in tables:
        keys = [key for key, _, name, *_ in nodes if name.lower() == table]
        keys = [key for key in keys if key in parents] or keys
        assert len(keys) <= 1, f"`{table}` is several nodes"
        names |= dict.fromkeys(keys, table)
        names |= {key: f"{table}/{name.lower()}" for key, parent, name, *_ in nodes if parent in keys}
    return names


def routes(edges, names):
    """Each route from one named node to the next. It shares no code with the compiler's own walks."""
    onward = defaultdict(list)
    for _, source, target, kind, _ in edges:
        onward[source].append((target, kind != "DIRECT"))
    for start in names:
        pending, seen = list(onward[start]), set()
        while pending:
            node, filtered = step = pending.pop()
            if node in names:
                yield names[start], "-filter->" if filtered else "->", names[node]
            elif step not in seen:
                seen.add(step)
                pending += [(target, filtered or filters) for target, filters in onward[node]]
