"""Migrations as their tools write them."""

import pytest

from tests.support.memory import codes, compile_files, edge_lines
from tests.support.sql_imports import Imported

SETTINGS = "inputs: [{sql: sql, dialect: postgres, into: /PostgreSQL/h/d/s}]"
MAKE = "create table a (x int);\ncreate view v as select x from a;"
UNDO = "drop view v;\ndrop table a;"


@pytest.mark.parametrize(
    "script",
    [
        f"-- +goose Up\n{MAKE}\n-- +goose Down\n{UNDO}",
        f"-- +migrate Down\n{UNDO}\n-- +migrate Up notransaction\n{MAKE}",
        f"-- migrate:up\r\n{MAKE}\r\n-- migrate:down transaction:false\r\n{UNDO}",
        f"# --- !Ups\n{MAKE}\n# --- !Downs\n{UNDO}",
        f"{MAKE}\n-- //@UNDO\n{UNDO}",
        f"{MAKE}\n---- create above / drop below ----\n{UNDO}",
        f"-- Up Migration\n{MAKE}\n-- Down Migration\n{UNDO}",
        f"-- down\n{MAKE}",
        f"-- up\n-- down the line, this feeds the mart\n{MAKE}",
    ],
)
def test_the_section_that_undoes_a_migration_is_skipped(script):
    built = compile_files({"lineagec.yaml": SETTINGS, "sql/1.sql": script})
    assert codes(built) == []
    assert edge_lines(built.graph) == ["/PostgreSQL/h/d/s/a/x -> /PostgreSQL/h/d/s/v/x"]


@pytest.mark.parametrize(
    ("change", "order"),
    [
        ("ADD z int FIRST", "zxy"),
        ("ADD COLUMN z int NOT NULL AFTER `x`", "xzy"),
        ("ADD z int, MODIFY x bigint AFTER y", "yxz"),
        ("ADD w int, CHANGE w z int FIRST, MODIFY y int FIRST", "yzx"),
    ],
)
def test_a_moved_column_has_its_new_place_in_a_star_and_in_an_insert(change, order):
    imported = Imported(
        "mysql",
        f"CREATE TABLE a (x int, y int); CREATE TABLE b (p int, q int, r int); ALTER TABLE a {change};"
        "INSERT INTO b SELECT * FROM a; INSERT INTO a SELECT * FROM b",
    )
    pairs = {f"b.{theirs}": f"a.{ours}" for theirs, ours in zip("pqr", order, strict=True)}
    assert imported.sources() == pairs | {source: target for target, source in pairs.items()}
    assert imported.messages() == []


@pytest.mark.parametrize(
    ("dialect", "change", "columns"),
    [
        ("databricks", "ADD COLUMNS (p int AFTER x, q int FIRST, r int)", "q x p first r"),
        ("hive", "CHANGE x x bigint COMMENT 'c' AFTER `first` CASCADE", "first x"),
        ("postgres", "ADD p int, ALTER p TYPE bigint USING first", "x first p"),
    ],
)
def test_only_a_position_moves_a_column(dialect, change, columns):
    script = f"CREATE TABLE a (x int, first int); ALTER TABLE a {change}; CREATE VIEW v AS SELECT * FROM a"
    assert Imported(dialect, script).tables()["v"] == columns


def test_a_partition_feeds_its_table_and_an_heir_computes_what_its_parent_does():
    imported = Imported(
        "postgres",
        "CREATE TABLE a (x int, y int GENERATED ALWAYS AS (x + 1) STORED) PARTITION BY LIST (x)",
        "CREATE TABLE p PARTITION OF a DEFAULT; CREATE TABLE h (z int) INHERITS (a); CREATE TABLE l (LIKE a)",
    )
    assert imported.sources() == {"a.x": "p.x", "a.y": "a.x p.y", "p.y": "p.x", "h.y": "h.x"}


@pytest.mark.parametrize("dialect", ["postgres", "snowflake", "duckdb"])
@pytest.mark.parametrize("result", ["{{ x }}", "{% if a %} x {% endif %}"])
def test_jinja_is_not_taken_for_a_struct(dialect, result):
    imported = Imported(dialect, f"CREATE VIEW v AS SELECT {result} AS y FROM a")
    assert imported.sources() == {}
    assert "it holds Jinja" in imported.messages()[0]


def test_a_missing_quote_is_reported_where_it_starts_to_swallow_statements():
    imported = Imported("postgres", f"SELECT 'a FROM t;\n{MAKE}\nSELECT 'b' FROM t;")
    [message] = imported.messages()
    assert message.startswith("1: ")
    assert message.endswith("so the statements after it are left out too")


@pytest.mark.parametrize(("name", "edges"), [("revert/a.sql", 1), ("z.DOWN.SQL", 1), ("revert/b.sql", 0)])
def test_a_file_that_undoes_a_migration_is_skipped(name, edges):
    undo = "create or replace view v as select 1 as x"
    built = compile_files({"lineagec.yaml": SETTINGS, "sql/deploy/a.sql": MAKE, f"sql/{name}": undo})
    assert len(edge_lines(built.graph)) == edges


def test_partitions_and_heirs_are_altered_and_dropped_with_their_table():
    imported = Imported(
        "postgres",
        """
        CREATE TABLE a (x int); CREATE TABLE p PARTITION OF a DEFAULT; CREATE TABLE pp PARTITION OF p DEFAULT;
        CREATE TABLE q (x int); ALTER TABLE a ATTACH PARTITION q DEFAULT;
        CREATE TABLE gone PARTITION OF a DEFAULT; ALTER TABLE a DETACH PARTITION gone;
        CREATE TABLE h (z int) INHERITS (a); CREATE TABLE free () INHERITS (a); ALTER TABLE free NO INHERIT a;
        ALTER TABLE a ADD n int; ALTER TABLE a RENAME x TO y; CREATE TABLE late PARTITION OF a DEFAULT;
        CREATE TABLE b (x int); CREATE TABLE bp PARTITION OF b DEFAULT; DROP TABLE b""",
    )
    same = dict.fromkeys(("a", "p", "pp", "q", "late"), "y n")
    assert imported.tables() == same | {"gone": "x", "h": "y z n", "free": "x"}
    assert imported.messages() == []


@pytest.mark.parametrize(
    ("dialect", "column"),
    [
        ("mysql", "int INVISIBLE"),
        ("oracle", "number INVISIBLE DEFAULT 0"),
        ("db2", "int IMPLICITLY HIDDEN"),
        ("tsql", "datetime2 GENERATED ALWAYS AS ROW START HIDDEN NOT NULL"),
    ],
)
def test_an_invisible_column_is_only_read_by_its_name(dialect, column):
    imported = Imported(
        dialect,
        f"CREATE TABLE a (h {column}, x int REFERENCES hidden (x)); CREATE TABLE b (y int)",
        "INSERT INTO b SELECT * FROM a; INSERT INTO a SELECT y FROM b",
        "CREATE VIEW v AS SELECT h FROM a; CREATE VIEW w AS SELECT t.*, t.h FROM a t",
    )
    found = {target.lower(): source.lower() for target, source in imported.sources().items()}
    assert found == {"b.y": "a.x", "a.x": "b.y", "v.h": "a.h", "w.x": "a.x", "w.h": "a.h"}
    assert imported.messages() == []
