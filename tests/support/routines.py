"""The cases in tests/importers/routines/, one file a dialect, and lineage in their notation.

A case starts with `=== a sentence`. Its script follows, then a line `--`, and then all that it must give:

  t.x <- s.a s.b | s.c     A column, its direct sources and its filters, through any jobs.
  ! 3: a message           A finding, at that line of the script.

The tables of TABLES are defined before each script. A sentence that starts with `judged:` says that a real
server can run the script, and then its procedure `go`.
"""

import re
from typing import NamedTuple

from lineagec.model.template import JOB_ROLES
from tests.support.sql_imports import short
from tests.support.workspace import REPOSITORY

TABLES = {"s": ("id", "a", "b", "c"), "u": ("id", "d", "e"), "t": ("id", "x", "y", "z"), "lg": ("msg", "n")}


class Case(NamedTuple):
    dialect: str
    title: str
    script: str
    expected: list[str]


def _cases():
    for file in sorted(REPOSITORY.glob("tests/importers/routines/*.txt")):
        _, *parts = re.split(r"^=== (.*)\n", file.read_text(encoding="utf-8"), flags=re.MULTILINE)
        for title, text in zip(parts[::2], parts[1::2], strict=True):
            script, expected = text.rsplit("\n--\n", 1)
            yield Case(file.stem, title, script + "\n", expected.strip().splitlines())


CASES = list(_cases())
SCHEMA = "".join(f"CREATE TABLE {name} ({' INT, '.join(columns)} INT);\n" for name, columns in TABLES.items())


def links(graph):
    """For each column, the direct sources and the filters that reach it, with the jobs left out."""
    into = {}
    for edge in graph.edges:
        into.setdefault(edge.target, []).append(edge)

    def starts(node, is_filter):
        for edge in into.get(node, ()):
            filters = is_filter or edge.type != "DIRECT"
            if edge.source.table.role in JOB_ROLES:
                yield from starts(edge.source, filters)
            else:
                yield short(edge.source).lower(), filters

    found = {node: set(starts(node, False)) for node in into if node.table.role not in JOB_ROLES}
    return {short(node).lower(): pairs for node, pairs in found.items() if pairs}


def described(imported):
    lines = []
    for target, pairs in sorted(links(imported.graph).items()):
        direct, filters = (sorted(name for name, kind in pairs if kind is wanted) for wanted in (False, True))
        lines.append(" ".join([target, "<-", *direct, *["|"] * bool(filters), *filters]))
    return [*lines, *(f"! {message}" for message in imported.messages())]
