"""Scripts that rename, replace and drop give their last state, and keep the routes through what is gone."""

import pytest

from lineagec.model.details import Field
from lineagec.pipeline import compile_project
from lineagec.project.location import find_project
from tests.support.memory import edge_lines
from tests.support.sql_imports import Imported, fact

AB = "CREATE TABLE a (x int); CREATE TABLE b (y int);"
BUILT = AB + "CREATE TABLE n (x int); INSERT INTO n SELECT x FROM a;"
INTO = ("--dialect", "postgres", "--into", "/PostgreSQL/h/d/s")


def lower(found):
    return {key.lower(): value.lower() for key, value in found.items()}


def lineage(dialect, *scripts):
    imported = Imported(dialect, *scripts)
    assert imported.messages() == []
    return lower(imported.sources())


@pytest.mark.parametrize(
    ("dialect", "statement", "name"),
    [
        ("postgres", "ALTER TABLE IF EXISTS ONLY s.n RENAME TO t", "t"),
        ("postgres", "ALTER TABLE n SET SCHEMA o; ALTER TABLE o.n RENAME TO t", "o.t"),
        ("postgres", "ALTER TABLE n SET SCHEMA o; ALTER SCHEMA o RENAME TO p", "p.n"),
        ("mysql", "RENAME TABLE b TO old, n TO b", "b"),
        ("mysql", "ALTER TABLE n RENAME o.t", "o.t"),
        ("mysql", "ALTER TABLE n ADD INDEX i (x), RENAME AS t", "t"),
        ("oracle", "RENAME n TO t", "t"),
        ("db2", "RENAME TABLE s.n TO t", "t"),
        ("teradata", "RENAME TABLE n AS t", "t"),
        ("tsql", "EXEC sp_rename 's.n', 't'", "t"),
        ("tsql", "EXECUTE sys.sp_rename @newname = N't', @objname = N'[s].[n]', @objtype = 'OBJECT'", "t"),
        ("tsql", "ALTER SCHEMA o TRANSFER OBJECT::s.n", "o.n"),
        ("tsql", "RENAME OBJECT n TO t", "t"),
        ("snowflake", "ALTER TABLE b SWAP WITH n", "b"),
        ("snowflake", "ALTER TABLE n RENAME TO o.t; ALTER SCHEMA o SWAP WITH p", "p.t"),
        ("clickhouse", "EXCHANGE TABLES n AND b", "b"),
        ("bigquery", "ALTER TABLE `s.n` RENAME TO t", "t"),
    ],
)
def test_lineage_follows_a_table_to_its_last_name(dialect, statement, name):
    assert lineage(dialect, BUILT + statement) == {f"{name}.x": "a.x"}


@pytest.mark.parametrize(
    ("dialect", "statement", "columns"),
    [
        ("postgres", "ALTER TABLE t RENAME p TO r, DROP COLUMN IF EXISTS q CASCADE", "r"),
        (
            "postgres",
            "ALTER TABLE t RENAME p TO z; ALTER TABLE t RENAME q TO p; ALTER TABLE t RENAME z TO r",
            "r p",
        ),
        ("postgres", "ALTER TABLE t RENAME p TO r; ALTER TABLE t DROP q, ADD q int, ADD p int", "r q p"),
        (
            "mysql",
            "ALTER TABLE t CHANGE COLUMN P r bigint NOT NULL, DROP q, DROP PRIMARY KEY, DROP KEY k",
            "r",
        ),
        ("oracle", "ALTER TABLE t RENAME COLUMN p TO r; ALTER TABLE t DROP (q)", "r"),
        ("oracle", "ALTER TABLE t RENAME COLUMN p TO r; ALTER TABLE t SET UNUSED COLUMN q", "r"),
        (
            "tsql",
            "EXEC sp_rename 's.t.p', 'r', 'COLUMN' ALTER TABLE t ADD z int ALTER TABLE t DROP COLUMN q, z",
            "r",
        ),
        ("tsql", "EXEC sp_rename 't.p', 'r'; EXEC sp_rename 't.i', 'j', 'INDEX'", "r q"),
        ("snowflake", "ALTER TABLE t RENAME COLUMN p TO r; ALTER TABLE t DROP CLUSTERING KEY", "r q"),
        (
            "hive",
            "ALTER TABLE t CHANGE p r int COMMENT 'c'; ALTER TABLE t DROP IF EXISTS PARTITION (d=1)",
            "r q",
        ),
    ],
)
def test_earlier_statements_keep_their_meaning_when_columns_change(dialect, statement, columns):
    script = AB + "CREATE TABLE t (p int, q int); INSERT INTO t SELECT x, y FROM a, b;" + statement
    imported = Imported(dialect, script)
    assert (lower(imported.tables())["t"], imported.messages()) == (columns, [])
    assert lower(imported.sources())["t.r"] == "a.x"


def test_a_star_has_the_columns_of_its_time():
    script = AB + "CREATE VIEW v AS SELECT * FROM a; ALTER TABLE a RENAME x TO z; ALTER TABLE a ADD w int;"
    found = lineage("postgres", script + "CREATE VIEW u AS SELECT * FROM a; ALTER VIEW u RENAME w TO k")
    assert found == {"v.x": "a.z", "u.z": "a.z", "u.k": "a.w"}


def test_a_column_may_be_used_before_the_file_that_adds_it():
    assert lineage("postgres", AB, "CREATE VIEW v AS SELECT w FROM a", "ALTER TABLE a ADD w int") == {
        "v.w": "a.w"
    }


@pytest.mark.parametrize(
    ("dialect", "statement"),
    [
        ("postgres", "ALTER TABLE a ALTER COLUMN x TYPE bigint USING x::bigint, ALTER x SET NOT NULL"),
        ("snowflake", "ALTER TABLE a ALTER x SET DATA TYPE bigint; ALTER TABLE a MODIFY x DROP DEFAULT"),
        ("mysql", "ALTER TABLE a MODIFY x bigint NOT NULL"),
        ("oracle", "ALTER TABLE a MODIFY (x bigint); ALTER TABLE a MODIFY (x NOT NULL ENABLE)"),
        ("tsql", "ALTER TABLE a ALTER COLUMN x bigint NULL"),
    ],
)
def test_a_column_has_its_last_data_type(dialect, statement):
    imported = Imported(dialect, AB + statement)
    types = [fact(node.details, Field.DATATYPE) for node in imported.nodes.values() if node.leaf]
    assert (types, imported.messages()) == (["bigint", "int"], [])


@pytest.mark.parametrize(
    ("dialect", "script", "wanted"),
    [
        (
            "postgres",
            "CREATE VIEW v AS SELECT x FROM a; CREATE OR REPLACE VIEW v AS SELECT y x FROM b",
            {"v.x": "b.y"},
        ),
        ("tsql", "CREATE VIEW v AS SELECT x FROM a\nGO\nALTER VIEW v AS SELECT y FROM b", {"v.y": "b.y"}),
        (
            "tsql",
            "CREATE VIEW v AS SELECT x FROM a\nGO\nCREATE OR ALTER VIEW v AS SELECT y FROM b",
            {"v.y": "b.y"},
        ),
        (
            "postgres",
            "CREATE VIEW v AS SELECT x FROM a; DROP VIEW v; CREATE VIEW v AS SELECT y FROM b",
            {"v.y": "b.y"},
        ),
        (
            "hive",
            "CREATE TABLE t AS SELECT x FROM a; CREATE TABLE IF NOT EXISTS t AS SELECT y FROM b",
            {"t.x": "a.x"},
        ),
        (
            "postgres",
            "CREATE VIEW v AS SELECT x FROM a; CREATE VIEW w AS SELECT x FROM v;"
            "CREATE OR REPLACE VIEW v AS SELECT y x FROM b",
            {"v.x": "b.y", "w.x": "v.x"},
        ),
        (
            "postgres",
            "CREATE VIEW v AS SELECT x FROM a; CREATE VIEW w AS SELECT x FROM v; DROP TABLE a CASCADE",
            {},
        ),
        ("postgres", "CREATE VIEW o.v AS SELECT x FROM a; DROP SCHEMA o CASCADE", {}),
        (
            "snowflake",
            "CREATE TABLE t AS SELECT x FROM a; CREATE OR REPLACE TABLE t AS SELECT DISTINCT x FROM t",
            {"t.x": "a.x"},
        ),
        (
            "postgres",
            "CREATE TABLE w AS SELECT x FROM a; INSERT INTO b SELECT * FROM w; DROP TABLE w;"
            "CREATE TABLE w AS SELECT y x FROM b",
            {"b.y": "a.x", "w.x": "b.y"},
        ),
        (
            "postgres",
            "ALTER TABLE b ADD t int; UPDATE b SET t = x FROM a; UPDATE b SET y = t; ALTER TABLE b DROP t",
            {"b.y": "a.x"},
        ),
        (
            "sqlite",
            "INSERT INTO b SELECT x FROM a; CREATE VIEW v AS SELECT y FROM b; CREATE TABLE n (y int, z int);"
            "INSERT INTO n (y) SELECT y FROM b; DROP TABLE b; ALTER TABLE n RENAME TO b",
            {"b.y": "a.x", "v.y": "b.y"},
        ),
        (
            "snowflake",
            "INSERT INTO b SELECT x FROM a; CREATE OR REPLACE TABLE a AS SELECT x FROM feed",
            {"b.y": "a.x", "a.x": "feed.x"},
        ),
        ("postgres", "INSERT INTO b SELECT x FROM a; DROP TABLE a", {"b.y": "a.x"}),
        (
            "postgres",
            "CREATE VIEW v AS SELECT x FROM a; ALTER TABLE a RENAME TO old; CREATE TABLE a (x int)",
            {"v.x": "old.x"},
        ),
        (
            "mysql",
            "CREATE VIEW v AS SELECT x FROM a; ALTER TABLE a RENAME TO old; CREATE TABLE a (x int)",
            {"v.x": "a.x"},
        ),
        (
            "mysql",
            "CREATE TABLE n AS SELECT x FROM a; RENAME TABLE live TO old, n TO live; DROP TABLE old",
            {"live.x": "a.x"},
        ),
        ("postgres", "UPDATE u SET p = x FROM a; ALTER TABLE u RENAME p TO q", {"u.q": "a.x"}),
        (
            "tsql",
            "SELECT x INTO #w FROM a INSERT b SELECT x FROM #w DROP TABLE #w",
            {"#w.x": "a.x", "b.y": "#w.x"},
        ),
    ],
)
def test_the_last_state_counts(dialect, script, wanted):
    assert lineage(dialect, AB + script) == wanted


def test_a_route_through_a_dropped_table_keeps_its_logic_and_its_filters():
    imported = Imported(
        "postgres",
        AB + "CREATE TABLE f (k int); CREATE TABLE w AS SELECT x + 1 AS n FROM a, f WHERE k > 0;"
        "INSERT INTO b SELECT n * 2 FROM w; DROP TABLE w",
    )
    assert list(imported.tables()) == ["a", "b", "f"]
    assert fact(imported.edges["a.x", "b.y", "DIRECT"], Field.LOGIC) == "n * 2, where n is x + 1"
    assert imported.sources("FILTER") == {"b.y": "f.k"}


def test_a_teardown_script_is_a_warning_unless_it_comes_first():
    teardown = "DROP TABLE IF EXISTS a, b"
    assert lineage("postgres", teardown, AB + "INSERT INTO b SELECT x FROM a") == {"b.y": "a.x"}
    imported = Imported("postgres", AB, teardown)
    assert imported.messages() == ["1: this drops `a` and `b` for good, so the lineage leaves them out"]
    assert imported.tables() == {}


def test_a_table_that_is_used_after_its_drop_stays():
    assert lineage("postgres", AB, "DROP TABLE a", "CREATE VIEW v AS SELECT * FROM a") == {"v.x": "a.x"}


@pytest.mark.parametrize(
    ("first", "second", "warnings"),
    [
        ("CREATE TABLE t (p int)", "create table T (\n P INT not null)", 0),
        ("CREATE TABLE t (p int)", "CREATE TABLE t (p text)", 1),
        ("CREATE TABLE t (p int)", "CREATE TABLE t (q int)", 1),
        ("CREATE VIEW v AS SELECT x FROM a", "create view v as\nselect x from a -- again", 0),
        ("CREATE VIEW v AS SELECT x FROM a", "CREATE VIEW v AS SELECT y AS x FROM b", 1),
    ],
)
def test_two_plain_creates_are_a_warning_if_they_differ(first, second, warnings):
    messages = Imported("postgres", AB + first, second).messages()
    assert ["is defined elsewhere in another way" in each for each in messages] == [True] * warnings


@pytest.mark.parametrize(
    ("dialect", "head"),
    [("postgres", "o AUTHORIZATION me"), ("tsql", "[o]"), ("oracle", "AUTHORIZATION o")],
)
def test_a_schema_may_hold_its_tables_and_views(dialect, head):
    script = f"""
        CREATE SCHEMA {head}
          CREATE VIEW v AS SELECT x, y FROM a, b
          GRANT SELECT, INSERT ON v TO reader
          CREATE TABLE a (x int);
        CREATE VIEW w AS SELECT x FROM a"""
    assert lineage(dialect, AB, script) == {"o.v.x": "o.a.x", "o.v.y": "b.y", "w.x": "a.x"}


def test_into_may_be_in_another_case_than_the_database_stores():
    script = "CREATE VIEW d.s.v AS SELECT d.s.a.x FROM a; CREATE VIEW d.other.w AS SELECT x FROM S.v"
    assert Imported("snowflake", AB + script).sources() == {"V.X": "A.X", "OTHER.W.X": "V.X"}


def built(workspace):
    compilation = compile_project(find_project(["."]))
    return [line.replace("/PostgreSQL/h/d/s/", "") for line in edge_lines(compilation.graph)]


def test_a_folder_of_migrations_runs_in_natural_order_without_its_undo_files(workspace):
    view = "CREATE OR REPLACE VIEW v AS SELECT {} AS x FROM a, b"
    files = {"V1__a.sql": AB, "V1.1__b.sql": "ALTER TABLE a ADD z int", "V9__v.sql": view.format("y")}
    files |= {"V10__v.sql": view.format("z"), "R__w.sql": "CREATE OR REPLACE VIEW w AS SELECT * FROM a"}
    files |= dict.fromkeys(("U10__v.sql", "z.down.sql", "z/down.sql"), "DROP VIEW v")
    workspace.write({f"sql/{name}": text for name, text in files.items()})
    result = workspace.run("import", "sql", "sql", *INTO, "-o", ".")
    assert "no findings" in result.stdout
    assert result.stdout.endswith("; 3 undo migrations skipped\n")
    assert sorted(built(workspace)) == ["a/x -> w/x", "a/z -> v/x", "a/z -> w/z"]


@pytest.mark.parametrize(("column", "exit_code"), [("z", 0), ("x", 1), ("gone", 1)])
def test_a_source_may_list_only_the_last_columns_of_an_inputs_table(column, exit_code, workspace):
    workspace.write(
        {
            "lineagec.yaml": "inputs: [{sql: in.sql, dialect: postgres, into: /PostgreSQL/h/d/s}]",
            "in.sql": "CREATE TABLE n (x int, gone int, y int); ALTER TABLE n RENAME x TO z;"
            "ALTER TABLE n DROP gone; ALTER TABLE n RENAME TO a",
            "m.lineage": f"resource PostgreSQL {{ h/d/s/a ({column}) }}",
        }
    )
    result = workspace.run("check")
    assert (result.exit_code, "gives it no column" in result.stdout) == (exit_code, bool(exit_code))


def test_a_table_of_the_project_is_not_renamed_without_a_word(workspace):
    workspace.write(
        {
            "p.lineage": "resource PostgreSQL { h/d/s/a (x) }",
            "in.sql": "ALTER TABLE a RENAME TO b; CREATE VIEW v AS SELECT * FROM b",
        }
    )
    result = workspace.run("import", "sql", "in.sql", *INTO, "-o", "new", "--project", ".")
    assert "the project declares `a`, so it keeps that name" in result.stdout
    assert built(workspace) == ["a/x -> v/x"]


@pytest.mark.parametrize(
    ("dialect", "script"),
    [
        ("postgres", "BEGIN; DROP TABLE n;\nROLLBACK"),
        ("postgres", "START TRANSACTION; ALTER TABLE n RENAME x TO z;\nROLLBACK WORK; BEGIN; COMMIT"),
        ("postgres", "BEGIN; SAVEPOINT p; ALTER TABLE n RENAME TO m;\nROLLBACK TO SAVEPOINT p; COMMIT"),
        ("sqlite", "BEGIN IMMEDIATE; CREATE VIEW v AS SELECT x FROM a;\nROLLBACK"),
        ("tsql", "BEGIN TRAN DROP TABLE n\nROLLBACK TRAN"),
    ],
)
def test_a_change_to_tables_that_is_rolled_back_is_reported(dialect, script):
    assert Imported(dialect, BUILT + script).messages() == [
        "2: this ROLLBACK is not followed, so the lineage keeps the changes to tables that it undoes"
    ]


@pytest.mark.parametrize(
    ("dialect", "script"),
    [
        ("postgres", "BEGIN; DROP TABLE b; END; BEGIN; SELECT 1; ROLLBACK"),
        ("postgres", "DROP TABLE b; ROLLBACK"),
        ("postgres", "BEGIN; DROP TABLE b; SAVEPOINT p; ROLLBACK TO p; COMMIT"),
        ("postgres", "BEGIN; CREATE TEMP TABLE t (x int); DROP TABLE t; ROLLBACK"),
        ("mysql", "START TRANSACTION; DROP TABLE b; ROLLBACK"),
        ("tsql", "BEGIN TRAN DROP TABLE b IF @@ERROR <> 0 ROLLBACK ELSE COMMIT"),
        ("tsql", "BEGIN TRY BEGIN TRAN DROP TABLE b COMMIT END TRY BEGIN CATCH ROLLBACK END CATCH"),
    ],
)
def test_a_rollback_that_undoes_no_change_to_tables_is_not(dialect, script):
    assert lineage(dialect, BUILT + script) == {"n.x": "a.x"}
