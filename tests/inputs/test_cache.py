"""The cache spares work, and never changes a result."""

import os
import pickle
import random
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from unittest.mock import patch

import pytest

from lineagec.inputs import cache
from lineagec.inputs.sql import outlines, query_cache, reader
from lineagec.inputs.sql.query_cache import QueryCache
from lineagec.pipeline import compile_project
from lineagec.project.location import find_project
from tests.support import random_sql

SETTINGS = "connection: c\ninputs: [{sql: sql, dialect: %s, into: /DB/h/d/s}]"
SMALL = {
    "lineagec.yaml": SETTINGS % "postgres",
    "sql/a.sql": "CREATE TABLE a (x int, y int); CREATE TABLE t (p int, q int)",
    "sql/v.sql": "CREATE VIEW v AS SELECT * FROM a",
    "sql/w.sql": "CREATE VIEW w AS SELECT x + 1 AS n FROM v WHERE y > 0",
    "sql/z.sql": "INSERT INTO t SELECT n, 1 FROM w",
}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("LINEAGEC_CACHE_DIR", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture
def parsed(monkeypatch):
    """The name in each statement that is read from its tokens."""
    names, read = [], outlines.read_statement

    def spy(tokens, dialect):
        names.append(tokens[2].text if len(tokens) > 2 else "")
        return read(tokens, dialect)

    for module in (outlines, query_cache):
        monkeypatch.setattr(module, "read_statement", spy)
    return names


def pickled(details):
    return [(key, fact.origin, [pickle.dumps(each) for each in fact.values]) for key, fact in details.items()]


def outcome(workspace):
    """The files of a build, what it prints, and the place of every node and edge."""
    result = workspace.run("build", "--target", "ome", "--target", "omd")
    graph = compile_project(find_project(["."])).graph
    # Unlike ==, a pickle covers what a text of logic carries besides, such as its places for a fingerprint.
    places = [(repr(each), each.origin, pickled(each.details)) for each in (*graph.nodes(), *graph.edges)]
    places += [getattr(node.name, "written", None) for node in graph.nodes()]
    files = {path.name: path.read_bytes() for path in (workspace.root / "build").glob("*.*")}
    return result.exit_code, result.output, files, places


def outcome_with_no_cache(workspace):
    with patch.object(reader, "QueryCache", lambda catalogue, _: QueryCache(catalogue, ())):
        return outcome(workspace)


@pytest.mark.parametrize("dialect", random_sql.DIALECTS)
@pytest.mark.parametrize("seed", range(2))
def test_random_edits_give_the_same_bytes_with_the_cache_and_without(seed, dialect, workspace, parsed):
    rng = random.Random(f"{dialect}{seed}")
    workspace.write({"lineagec.yaml": SETTINGS % dialect})
    workspace.write(dict(random_sql.file(number, dialect, rng) for number in range(random_sql.FILES)))
    for _ in range(15):
        parsed.clear()
        fresh, every = outcome_with_no_cache(workspace), len(parsed)
        assert fresh[0] == 0, fresh[1]
        assert outcome(workspace) == fresh
        assert len(parsed) < 2 * every, "the cache was not used"
        workspace.write(dict([random_sql.file(rng.randrange(random_sql.FILES), dialect, rng)]))


FUNCTION = "CREATE FUNCTION twice(n int) RETURNS int AS $$ SELECT n * %s FROM t $$ LANGUAGE sql"
MAKER = "CREATE PROCEDURE m() AS $$ BEGIN CREATE TABLE u AS SELECT %s FROM a; END $$ LANGUAGE plpgsql"


@pytest.mark.parametrize(
    ("dialect", "reader_of_it", "before", "after"),
    [
        ("postgres", "CREATE VIEW r AS SELECT twice(x) AS d FROM a", "", FUNCTION % "p"),
        ("postgres", "CREATE VIEW r AS SELECT twice(x) AS d FROM a", FUNCTION % "p", FUNCTION % "q"),
        ("postgres", "CREATE VIEW r AS SELECT * FROM u", MAKER % "x", MAKER % "y"),
        ("postgres", "INSERT INTO u SELECT * FROM a", "CREATE TABLE u (i, j)", "CREATE TABLE u (j, i)"),
        ("postgres", "CREATE VIEW r AS SELECT j FROM u", "CREATE TABLE u (i, j)", "CREATE TABLE u (i)"),
        ("postgres", "CREATE VIEW r AS SELECT i FROM u", "CREATE TABLE u (i)", ""),
        ("postgres", "INSERT INTO t SELECT * FROM a", "", "ALTER TABLE t RENAME p TO o"),
        ("tsql", "SELECT * INTO r FROM u", "CREATE TABLE u (i int)", "CREATE TABLE u (I int)"),
        (
            "tsql",
            "INSERT u SELECT x FROM a",
            "CREATE TABLE u (i int IDENTITY, j int)",
            "CREATE TABLE u (i int, j int IDENTITY)",
        ),
        (
            "duckdb",
            "CREATE VIEW r AS SELECT s.i FROM u",
            "CREATE TABLE u (s int)",
            "CREATE TABLE u (s STRUCT(i int)); CREATE VIEW rr AS SELECT i FROM r",
        ),
        ("bigquery", "CREATE VIEW r AS SELECT * FROM `a*`", "", "CREATE TABLE a2 (x int, y int)"),
    ],
)
def test_a_change_in_another_file_reaches_a_cached_query(dialect, reader_of_it, before, after, workspace):
    files = {"lineagec.yaml": SETTINGS % dialect, "sql/a.sql": SMALL["sql/a.sql"], "sql/r.sql": reader_of_it}
    earlier = outcome(workspace.write({**files, "sql/b.sql": before}))
    later = outcome(workspace.write({"sql/b.sql": after}))
    assert later != earlier
    assert later == outcome_with_no_cache(workspace)


def test_a_column_that_a_variable_names_is_the_same_with_the_cache(workspace):
    source = "resources: {PostgreSQL: {nodes: {'h/d/s/a/${name}': {type: Column}}}}"
    settings = (SETTINGS % "postgres").replace("/DB/", "/PostgreSQL/") + "\nvars: {name: x}"
    workspace.write({"lineagec.yaml": settings, "a.lineage.yaml": source, "sql/v.sql": SMALL["sql/v.sql"]})
    fresh = outcome_with_no_cache(workspace)
    assert fresh[3].count("${name}") == 2
    assert outcome(workspace) == fresh


def test_a_warning_stays_when_two_inputs_read_its_file(workspace):
    entry = "{sql: sql, dialect: postgres, into: /DB/h/d/s}"
    settings = f"connection: c\ninputs: [{entry}, {entry}]"
    workspace.write({**SMALL, "lineagec.yaml": settings, "sql/z.sql": "CREATE VIEW z AS SELECT no FROM a"})
    for _ in range(2):
        assert "has no column `no`" in workspace.run("check").stdout


def test_a_routine_keeps_no_other_query_out_of_the_cache(workspace, parsed):
    workspace.write({**SMALL, "sql/f.sql": FUNCTION % "p"}).run("check")
    parsed.clear()
    workspace.run("check")
    assert parsed == []


def test_only_what_an_edit_bears_on_is_parsed_again(workspace, parsed):
    workspace.write(SMALL).run("check")
    parsed.clear()
    workspace.run("check")
    assert parsed == []
    parsed.clear()
    workspace.write({"sql/a.sql": SMALL["sql/a.sql"].replace("y int", "y int, z int")}).run("check")
    assert parsed == ["a", "t", "v", "w"]


def test_a_cached_table_keeps_all_that_its_columns_say(workspace):
    table = "CREATE TABLE t (id int AUTO_INCREMENT, p char(2) COMMENT 'Code', q int INVISIBLE) COMMENT 'Rows'"
    computed = "CREATE TABLE c (x int, y int AS (x + 1))"
    queries = "INSERT INTO t (p) SELECT y FROM c; CREATE VIEW v AS SELECT * FROM t"
    files = {"sql/c.sql": computed, "sql/t.sql": table, "sql/v.sql": queries}
    workspace.write({"lineagec.yaml": SETTINGS % "mysql", **files}).run("check")
    assert outcome(workspace) == outcome_with_no_cache(workspace)


def test_another_dialect_shares_no_result(workspace):
    workspace.write(SMALL).run("check")
    assert "W [" in workspace.write({"lineagec.yaml": SETTINGS % "snowflake"}).run("tree").stdout


def test_another_version_shares_no_result(workspace, parsed, monkeypatch):
    workspace.write(SMALL).run("check")
    monkeypatch.setattr(query_cache, "_versions", lambda: ["other code"])
    parsed.clear()
    workspace.run("check")
    assert parsed == ["a", "t", "v", "w", "t"]


def garble_entries(path):
    with closing(sqlite3.connect(path)) as database, database:
        database.execute("UPDATE results SET value = substr(value, 1, 40) WHERE rowid % 2")
        database.execute(
            "UPDATE results SET value = (SELECT value FROM results WHERE rowid = 2) WHERE rowid != 1"
        )


def make_unwritable(path):
    path.unlink()
    path.parent.rmdir()
    path.parent.write_text("a file, where the folder should be")


@pytest.mark.parametrize(
    "damage",
    [
        garble_entries,
        make_unwritable,
        lambda path: path.write_bytes(b"not a database" * 99),
        lambda path: path.write_bytes(path.read_bytes()[:5000]),
    ],
)
def test_a_damaged_cache_is_passed_over(damage, workspace, folder):
    before = outcome(workspace.write(SMALL))
    damage(folder / "results.sqlite3")
    assert outcome(workspace) == before


def test_the_oldest_results_go_when_the_cache_is_full(folder, monkeypatch):
    monkeypatch.setattr(cache, "MOST_BYTES", 200_000)
    keys = [bytes([number]) for number in range(60)]
    for key in keys:
        cache.keep({key: os.urandom(10_000).hex()})
    assert (folder / "results.sqlite3").stat().st_size <= 200_000
    assert list(cache.fetch([keys[0], keys[-1]])) == [keys[-1]]


def test_runs_at_the_same_time_find_only_what_was_kept():
    def run(number):
        for turn in range(20):
            cache.keep({b"shared": [number] * 999, bytes([number]): turn})
            found = cache.fetch([b"shared", bytes([number])])
            assert len(set(found.get(b"shared", [number]))) == 1
            assert found.get(bytes([number]), 0) <= turn

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(run, range(4)))
    assert cache.fetch([b"shared"])


def test_a_cache_folder_that_would_lie_in_the_project_is_not_used(workspace, monkeypatch):
    monkeypatch.delenv("LINEAGEC_CACHE_DIR")
    monkeypatch.setattr(cache, "user_cache_dir", lambda *_, **__: "~/.cache/lineagec")
    assert workspace.write(SMALL).run("check").exit_code == 0
    assert not (workspace.root / "~").exists()


def test_a_project_with_no_inputs_makes_no_cache(workspace, folder):
    assert workspace.write({"m.lineage": "resource Filesystem { h/a.csv (x) }"}).run("check").exit_code == 0
    assert not folder.exists()
