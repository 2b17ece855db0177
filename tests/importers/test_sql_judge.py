"""DuckDB is the judge: a target column that changes when a source column does must be linked to it.

On random queries it judges the other way too: a source must change its target.
"""

import duckdb
import pytest

from tests.support import random_queries
from tests.support.sql_imports import Imported

TABLES = {"a": ("id", "x", "y"), "b": ("id", "aid", "v"), "c": ("id", "w", "spare")}
ROWS = {
    "a": "(1, 10, 3), (2, 20, 1), (3, 30, 3), (4, 10, 8)",
    "b": "(1, 1, 5), (2, 1, 25), (3, 2, 7), (9, 7, 10)",
    "c": "(1, 4, 6), (2, 4, 2), (5, 30, 9)",
}
SCHEMA = "".join(f"CREATE TABLE {name} ({' INT, '.join(columns)} INT);" for name, columns in TABLES.items())
TARGET = "CREATE TABLE t (k INT, p INT, q INT); INSERT INTO t VALUES (1, 0, 0), (2, 0, 0), (8, 0, 0);"

# Each query, and the direct sources of each of its columns: linking all to all would satisfy the judge alone.
QUERIES = {
    "SELECT x AS p, x + y AS q FROM a WHERE id > 1": "a.x; a.x a.y",
    "SELECT * FROM a": "a.id; a.x; a.y",
    "SELECT * EXCLUDE (id) REPLACE (x + id AS y) FROM a": "a.x; a.id a.x",
    "SELECT b.*, x FROM a JOIN b ON a.id = aid": "b.id; b.aid; b.v; a.x",
    "SELECT * FROM a JOIN c USING (id)": "a.id; a.x; a.y; c.w; c.spare",
    "SELECT id, w FROM a FULL JOIN c USING (id)": "a.id c.id; c.w",
    "SELECT id, x FROM a RIGHT JOIN c USING (id)": "c.id; a.x",
    "SELECT id, v, w FROM a JOIN b USING (id) JOIN c USING (id)": "a.id; b.v; c.w",
    "SELECT x, w FROM a NATURAL JOIN c": "a.x; c.w",
    "SELECT x, w FROM (a JOIN b ON a.id = b.aid) LEFT JOIN c ON c.id = b.id": "a.x; c.w",
    "SELECT l.x, r.y FROM a l JOIN a r ON l.id = r.id + 1": "a.x; a.y",
    "SELECT * FROM a ANTI JOIN b ON a.id = aid": "a.id; a.x; a.y",
    "WITH m AS (SELECT id, x * 2 AS d FROM a WHERE y > 1), n AS (SELECT * FROM m) SELECT d FROM n": "a.x",
    "WITH a AS (SELECT v AS x FROM b) SELECT x FROM a": "b.v",
    "WITH m (y, x) AS (SELECT x, y FROM a) SELECT x FROM m": "a.y",
    "WITH RECURSIVE r (n, p, q, z) AS (SELECT 0, x, y, id FROM a UNION ALL"
    " SELECT n + 1, q, z, p FROM r WHERE n < 2) SELECT p FROM r": "a.id a.x a.y",
    "SELECT d FROM (SELECT x + y AS d, id FROM a) s WHERE id < 3": "a.x a.y",
    "SELECT x, (SELECT max(v) FROM b WHERE aid = a.id) AS m FROM a": "a.x; b.v",
    "SELECT (SELECT max(v + x) FROM b WHERE id = y) AS m FROM a": "a.x b.v",
    "SELECT x FROM a WHERE EXISTS (SELECT * FROM b WHERE aid = a.id AND v > 6)": "a.x",
    "SELECT x FROM a WHERE id NOT IN (SELECT aid FROM b)": "a.x",
    "SELECT x FROM a WHERE x > ALL (SELECT v FROM b)": "a.x",
    "SELECT CASE WHEN EXISTS (SELECT 1 FROM b WHERE aid = a.id) THEN x END AS p FROM a": "a.x",
    "SELECT x, m FROM a, LATERAL (SELECT sum(v) AS m FROM b WHERE aid = a.id) s": "a.x; b.v",
    "SELECT x, y FROM a UNION ALL SELECT v, aid FROM b WHERE id > 1": "a.x b.v; a.y b.aid",
    "SELECT x FROM (SELECT x, y FROM a UNION SELECT v, aid FROM b) s": "a.x b.v",
    "SELECT x AS p, y AS q FROM a UNION ALL BY NAME SELECT v AS q, aid AS p FROM b": "a.x b.aid; a.y b.v",
    "SELECT id FROM a EXCEPT SELECT aid FROM b": "a.id",
    "SELECT id FROM a INTERSECT SELECT aid FROM b": "a.id b.aid",
    "(SELECT x, y FROM a) UNION ALL (SELECT v, id FROM b) ORDER BY 2, 1 LIMIT 3": "a.x b.v; a.y b.id",
    "SELECT DISTINCT x, y FROM a": "a.x; a.y",
    "SELECT DISTINCT ON (y) x FROM a ORDER BY y, id": "a.x",
    "SELECT x FROM a ORDER BY id DESC LIMIT 2": "a.x",
    "SELECT sum(x) OVER (PARTITION BY y ORDER BY id) AS p FROM a": "a.id a.x a.y",
    "SELECT lag(x) OVER win AS p FROM a WINDOW win AS (ORDER BY id)": "a.id a.x",
    "SELECT x FROM a QUALIFY row_number() OVER (PARTITION BY y ORDER BY id) = 1": "a.x",
    "SELECT CASE WHEN y > 2 THEN x ELSE 0 END AS p FROM a": "a.x a.y",
    "SELECT sum(v) AS p, count(*) AS n FROM b GROUP BY aid HAVING max(id) > 1": "b.v; ",
    "SELECT y % 2 AS g, sum(x) AS p FROM a GROUP BY 1": "a.y; a.x",
    "SELECT y + 1 AS g, sum(x) AS p FROM a GROUP BY ALL": "a.y; a.x",
    "SELECT sum(x) AS p FROM a GROUP BY ROLLUP (y)": "a.x",
    "SELECT sum(x) FILTER (WHERE y > 2) AS p FROM a": "a.x a.y",
    "SELECT x + 1 AS d, d * y AS e FROM a": "a.x; a.x a.y",
    "SELECT y AS x, x + 1 AS e FROM a": "a.y; a.x",
    "SELECT id, e FROM a, unnest([x, y]) u (e)": "a.id; a.x a.y",
    "SELECT * FROM b PIVOT (sum(v) FOR aid IN (1 AS one, 2 AS two))": "b.id; b.v; b.v",
    "SELECT id, val FROM a UNPIVOT (val FOR which IN (x, y))": "a.id; a.x a.y",
}
WRITES = {
    "INSERT INTO t SELECT y, x, id FROM a WHERE x > 10": "a.y; a.x; a.id",
    "INSERT INTO t (q, k) SELECT x, v FROM a JOIN b ON aid = a.id": "b.v; ; a.x",
    "INSERT INTO t BY NAME SELECT x AS q, y AS p FROM a": "; a.y; a.x",
    "WITH m AS (SELECT * FROM b) INSERT INTO t SELECT * FROM m": "b.id; b.aid; b.v",
    "INSERT INTO t (p) VALUES ((SELECT max(x) FROM a WHERE y < 2))": "; a.x; ",
    "UPDATE t SET p = x, q = q + y FROM a WHERE a.id = k": "; a.x; a.y t.q",
    "UPDATE t SET p = s.m FROM (SELECT aid, sum(v) AS m FROM b GROUP BY aid) s WHERE aid = k": "; b.v; ",
    "UPDATE t SET p = (SELECT max(v) FROM b WHERE aid = k) WHERE k IN (SELECT id FROM c)": "; b.v; ",
    "MERGE INTO t USING (SELECT min(id) AS i, sum(x) AS m, max(y) AS n FROM a GROUP BY id) s ON k = i"
    " WHEN MATCHED AND n > 2 THEN UPDATE SET p = m"
    " WHEN NOT MATCHED THEN INSERT (k, q) VALUES (i, n)": "a.id; a.x; a.y",
}


@pytest.fixture(scope="module")
def database():
    with duckdb.connect(config={"threads": 1}) as connection:
        connection.execute(
            SCHEMA + "".join(f"INSERT INTO {name} VALUES {rows};" for name, rows in ROWS.items())
        )
        yield connection


def outcome(database, script):
    """For each column of `t`, its values. NULL is left out: it is what a column gets that nothing writes."""
    result = database.execute(f"BEGIN; {script}; SELECT * FROM t")
    names, rows = [each[0] for each in result.description], result.fetchall()
    database.execute("ROLLBACK")
    return {f"t.{name}": sorted(row[i] for row in rows if row[i] is not None) for i, name in enumerate(names)}


CASES = {f"CREATE TABLE t AS {query}": wanted for query, wanted in QUERIES.items()}
CASES |= {f"{TARGET} {write}": wanted for write, wanted in WRITES.items()}


@pytest.mark.parametrize("script", CASES, ids=[*QUERIES, *WRITES])
def test_every_column_that_changes_is_linked(script, database):
    imported, before = Imported("duckdb", SCHEMA, script), outcome(database, script)
    assert imported.messages() == []
    assert [f"t.{name}" for name in imported.tables()["t"].split()] == list(before)
    assert "; ".join(imported.sources().get(column, "") for column in before) == CASES[script]

    changes = set()
    for table, columns in TABLES.items():
        for column in (
            columns if table in script.replace("(", " ").replace(",", " ").replace(")", " ").split() else ()
        ):
            for new in ("1", f"50 - {column} * 7"):
                after = outcome(database, f"UPDATE {table} SET {column} = {new}; {script}")
                changes |= {(f"{table}.{column}", name) for name in before if after[name] != before[name]}
    assert changes
    assert changes <= {(source, target) for source, target, _ in imported.edges}


@pytest.fixture(scope="module")
def altered():
    """A database with the usual rows, under None, and one for each column that has other values."""
    with duckdb.connect(config={"threads": 1}) as connection:
        cursors = {}
        for number, column in enumerate([None, *random_queries.KEYS, *random_queries.VALUES]):
            cursors[column] = connection.cursor().execute(f"CREATE SCHEMA s{number}; USE s{number}")
            cursors[column].execute(random_queries.SCHEMA + random_queries.rows(column))
        yield cursors


def results(cursor, query):
    rows = cursor.execute(query).fetchall()
    return {f"t.{each[0]}": sorted(repr(row[i]) for row in rows) for i, each in enumerate(cursor.description)}


@pytest.mark.parametrize("seed", range(30))
def test_a_random_query_has_no_missed_source_and_no_false_one(seed, altered):
    query = random_queries.query(seed)
    outcomes = {column: results(cursor, query) for column, cursor in altered.items()}
    usual = outcomes.pop(None)
    changes = {
        (column, name) for column, each in outcomes.items() for name in usual if each[name] != usual[name]
    }
    for flatten in (True, False):
        imported = Imported("duckdb", random_queries.SCHEMA, f"CREATE TABLE t AS {query}", flatten=flatten)
        assert imported.messages() == []
        assert [f"t.{name}" for name in imported.tables()["t"].split()] == list(usual)
        wanted = {
            (source if flatten else ".".join(source.split(".")[:2]), target) for source, target in changes
        }
        direct = {(source, target) for source, target, kind in imported.edges if kind == "DIRECT"}
        assert direct <= wanted, query
        assert {each for each in wanted if each[0] not in random_queries.KEYS} <= direct, query
        assert wanted <= {(source, target) for source, target, _ in imported.edges}, query
