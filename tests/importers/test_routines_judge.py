"""Real servers judge the lineage of routines: a column that changes when a source does must be linked to it.

Linking all to all would satisfy the judge alone, so test_routines.py holds each case to its exact lineage.
"""

import re

import pytest

from lineagec.queries.walk import breadth_first
from tests.support.routines import CASES, SCHEMA, TABLES, links
from tests.support.sql_imports import Imported

ROWS = {"s": "(1, 10, 7, 1), (2, 25, 2, 4), (3, 30, 5, 8)", "u": "(1, 3, 5), (2, 6, 4), (4, 9, 1)"}
SOURCES = [(table, column) for table in ROWS for column in TABLES[table]]
TARGETS = [(table, column) for table in ("t", "lg") for column in TABLES[table]]
ORACLE_MODE = "SET sql_mode = ORACLE;\n"


def results(server, preamble, change=""):
    """The values in each target column, after `go` has run on the sources with this change."""
    emptied = "".join(f"DELETE FROM {table};" for table in TABLES)
    filled = "".join(f"INSERT INTO {table} VALUES {rows};" for table, rows in ROWS.items())
    queries = "".join(f"SELECT '{table}.{name}', {name} FROM {table} ORDER BY 2;" for table, name in TARGETS)
    found = {f"{table}.{name}": [] for table, name in TARGETS}
    for line in server.run(f"{preamble}{emptied}{filled}{change} CALL go(); {queries}").splitlines():
        name, _, value = line.partition("\t")
        if value not in ("", "NULL"):
            found[name].append(value)
    return found


@pytest.mark.parametrize(
    "case",
    [each for each in CASES if each.title.startswith("judged:")],
    ids=lambda case: f"{case.dialect} {case.title}",
)
def test_each_column_that_changes_is_linked(case, request):
    server = request.getfixturevalue("postgresql" if case.dialect == "postgres" else "mariadb")
    preamble, script = "", case.script
    if case.dialect == "oracle":
        preamble, script = ORACLE_MODE, "DELIMITER //\n" + re.sub("(?m)^/$", "//", script)
    server.run(preamble + SCHEMA + script)
    before = results(server, preamble)
    changes = {
        (f"{table}.{column}", target)
        for table, column in SOURCES
        for target, values in results(
            server, preamble, f"UPDATE {table} SET {column} = {column} + 1;"
        ).items()
        if values != before[target]
    }
    assert changes

    # A script for MariaDB's Oracle mode is read both as Oracle's and as MariaDB's.
    for dialect, text in {case.dialect: case.script, server.dialect: script}.items():
        linked = links(Imported(dialect, SCHEMA, text).graph)

        def upstream(target, linked=linked):
            return breadth_first([target], lambda name: [source for source, _ in linked.get(name, ())])

        assert {(source, target) for source, target in changes if source not in upstream(target)} == set()
