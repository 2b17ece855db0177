"""Routines and scripts with variables: each dialect's cases, the limits, and real files."""

import pytest

from lineagec.inputs.sql.dialects import DIALECTS
from lineagec.inputs.sql.routines.contents import MOST_EXPRESSIONS
from lineagec.inputs.sql.routines.model import walk_all
from lineagec.inputs.sql.routines.scripts import ScriptReader
from lineagec.model.details import Field, field_values
from lineagec.model.template import JOB_ROLES
from lineagec.pipeline import compile_project
from lineagec.project.location import find_project
from tests.support.routines import CASES, SCHEMA, described, links
from tests.support.sql_imports import Imported


@pytest.mark.parametrize("case", CASES, ids=lambda case: f"{case.dialect}: {case.title}")
def test_a_case_gives_just_its_lineage_and_findings(case):
    assert described(Imported(case.dialect, SCHEMA, case.script)) == case.expected


@pytest.mark.parametrize(
    ("dialect", "script", "steps"),
    [
        (
            "tsql",
            "create proc p as declare @v int = 1 if @v > 0 exec q @v else while 1 = 1 break return",
            "Routine Declare Assign Expression Branch Call Loop Branch Jump Jump Jump",
        ),
        (
            "oracle",
            "create package body k as procedure p is begin q; exception when others then raise; end; end;",
            "Routine Routine Block Call Jump",
        ),
        (
            "postgres",
            "do $$ declare r record; begin for r in select 1 loop execute r.x; end loop; end $$",
            "Block Block Declare Loop Statement Dynamic",
        ),
        (
            "mysql",
            "create procedure p() begin declare exit handler for 1062 call q(); fetch c into v; end",
            "Routine Block Assign Fetch Call",
        ),
        (
            "db2",
            "create procedure p() l: begin declare c cursor for select 1; open c; leave l; end l @",
            "Routine Label Block DeclareCursor Open Jump",
        ),
        (
            "snowflake",
            "begin let v := (call q()); return v; end;",
            "Block Declare Assign Call Result Expression Jump",
        ),
        (
            "bigquery",
            "repeat set v = v + 1; until v > 2 end repeat; select 1",
            "Loop Assign Expression Branch Jump Statement",
        ),
    ],
)
def test_each_dialect_is_read_into_the_same_model(dialect, script, steps):
    parts = ScriptReader(script, DIALECTS[dialect]).parts()
    assert " ".join(type(step).__name__ for part in parts for step in walk_all(part)) == steps


def procedure(name, body, head="CREATE"):
    return f"{head} PROCEDURE {name}(v int) LANGUAGE plpgsql AS $$ BEGIN {body} END $$;\n"


COPY_A, COPY_B = "INSERT INTO t (x) SELECT a FROM s;", "INSERT INTO t (x) SELECT b FROM s;"


def outcome(*scripts):
    return described(Imported("postgres", SCHEMA, *scripts))


def test_a_later_migration_replaces_a_routine():
    assert outcome(procedure("p", COPY_A), procedure("p", COPY_B, "CREATE OR REPLACE")) == ["t.x <- s.b"]
    again = "DROP PROCEDURE p(integer);" + procedure("p", COPY_B)
    assert outcome(procedure("p", COPY_A), again) == ["t.x <- s.b"]


@pytest.mark.parametrize(("second", "warnings"), [("a", 0), ("b", 1)])
def test_a_temporary_function_does_not_silently_replace_that_of_another_script(second, warnings):
    script = "CREATE OR REPLACE TEMP FUNCTION f(a INT64, b INT64) AS ({});"
    messages = Imported("bigquery", script.format("a"), script.format(second)).messages()
    assert ["is defined elsewhere in another way" in each for each in messages] == [True] * warnings


def test_two_plain_definitions_that_differ_are_reported():
    assert outcome(procedure("p", COPY_A), procedure("p", COPY_A.lower())) == ["t.x <- s.a"]
    assert outcome(procedure("p", COPY_A), procedure("p", COPY_B)) == [
        "t.x <- s.b",
        "! 1: `p` is defined elsewhere in another way; this one counts",
    ]


def test_a_dropped_routine_stays_only_if_a_script_has_run_it():
    assert outcome(procedure("p", COPY_A), "CALL p(1); DROP PROCEDURE p;") == ["t.x <- s.a"]
    assert outcome(procedure("p", COPY_A), "DROP PROCEDURE IF EXISTS p(text);") == ["t.x <- s.a"]
    assert outcome(procedure("p", COPY_A), "DROP PROCEDURE p;") == [
        "! 1: this drops `p` for good, so the lineage leaves it out"
    ]


def test_a_long_chain_of_calls_is_followed_to_its_end():
    chain = "".join(procedure(f"p{n}", f"CALL p{n + 1}(v);") for n in range(200))
    ends = procedure("go", "v := (SELECT a FROM s); CALL p0(v);") + procedure("p200", "UPDATE t SET x = v;")
    assert outcome(chain, ends) == ["t.x <- s.a"]


def test_result_sets_do_not_double_with_each_level_of_calls():
    levels = "".join(f"CREATE PROC p{n} AS EXEC p{n + 1} EXEC p{n + 1}\nGO\n" for n in range(60))
    ends = "CREATE PROC p60 AS SELECT a, b FROM s SELECT c AS b, id AS a FROM s\nGO\nINSERT t (x, y) EXEC p0"
    assert described(Imported("tsql", SCHEMA, levels + ends)) == ["t.x <- s.a s.c", "t.y <- s.b s.id"]


def test_blocks_that_are_nested_too_deeply_cost_their_routine():
    deep = procedure("p", "BEGIN " * 100 + COPY_A + " END;" * 100)
    assert outcome(deep + procedure("q", COPY_B)) == [
        "t.x <- s.b",
        "! 1: this procedure is left out: its blocks are nested more than 60 deep",
    ]


def test_a_long_circle_of_calls_is_cut_and_reported():
    circle = "".join(procedure(f"p{n}", f"CALL p{(n + 1) % 30}(v);") for n in range(30))
    assert "its calls lie more than 25 deep" in outcome(circle)[0]


def test_dynamic_sql_that_runs_itself_ends():
    script = "SET @q = 'EXECUTE IMMEDIATE @q'; EXECUTE IMMEDIATE @q;"
    assert described(Imported("mysql", script)) == [
        "! 1: this dynamic SQL is left out: it lies more than 3 deep in dynamic SQL"
    ]


def real(workspace, dialect, into, *files):
    result = workspace.run("import", "sql", *files, "--dialect", dialect, "--into", into, "-o", "out")
    assert workspace.run("build", "out", "--connection", "c").exit_code == 0
    return result.output, compile_project(find_project(["out"])).graph


def test_wide_world_importers_gives_every_written_column_its_source(workspace, shared):
    output, graph = real(workspace, "tsql", "/MSSQL/h/d/dbo", shared / "corpus/routines/wwi-dw")
    assert "no findings" in output
    fed = {edge.target for edge in graph.edges if edge.type == "DIRECT"}
    tables = [node for node in graph.nodes() if node.is_table and node.parent.name in ("Fact", "Dimension")]
    assert len(tables) == 14
    assert [column.name for table in tables for column in table.leaves() if column not in fed] == []
    leaves = [node for node in graph.nodes() if node.leaf and node.parent.role in JOB_ROLES]
    # What no column feeds is generated, and so has logic.
    assert [leaf.name for leaf in leaves if leaf not in fed and not leaf.details] == []
    direct = {
        name: {source for source, is_filter in pairs if not is_filter} for name, pairs in links(graph).items()
    }
    assert direct["fact.sale.profit"] == {"integration.sale_staging.profit"}
    assert direct["fact.sale.lineage key"] == {"integration.lineage.lineage key"}
    assert direct["integration.sale_staging.salesperson key"] == {"dimension.employee.employee key"}
    assert direct["dimension.city.valid to"] == {
        "integration.city_staging.valid from",
        "integration.city_staging.valid to",
    }


def test_a_variable_of_many_paths_keeps_every_source_but_not_every_expression():
    steps = "".join(f"IF @n = {n} SELECT @v = {'a' if n < 40 else 'b'} + {n} FROM s\n" for n in range(41))
    imported = Imported("tsql", SCHEMA, f"DECLARE @n int, @v int\n{steps}INSERT t (x) VALUES (@v)")
    assert described(imported) == ["t.x <- s.a s.b"]
    logic = [each for details in imported.edges.values() for each in field_values(details, Field.LOGIC)]
    assert logic == [*(f"a + {n}" for n in range(MOST_EXPRESSIONS)), "other expressions", "other expressions"]


@pytest.mark.parametrize(
    ("dialect", "script"),
    [
        ("sqlite", "DELETE FROM q WHERE k IN w"),
        ("sqlite", 'DELETE FROM q WHERE k NOT IN "w"'),
        ("clickhouse", "DELETE FROM q WHERE k IN (w)"),
        ("clickhouse", "ALTER TABLE q DELETE WHERE k IN s.w"),
        ("tsql", "DECLARE @v int = (SELECT max(n) FROM w) DELETE FROM q WHERE k = @v"),
        ("mysql", "SET @v = (SELECT max(n) FROM w); DELETE FROM q WHERE k = @v"),
        ("snowflake", "SET v = (SELECT max(n) FROM w); DELETE FROM q WHERE k = $v"),
        ("bigquery", "DECLARE v INT64 DEFAULT (SELECT max(n) FROM w); DELETE FROM q WHERE k = v"),
        ("oracle", "BEGIN FOR r IN (SELECT n FROM w) LOOP DELETE FROM q WHERE k = r.n; END LOOP; END;"),
        ("mysql", "CREATE FUNCTION f() RETURNS INT RETURN (SELECT n FROM w); DELETE FROM q WHERE k = f()"),
        (
            "teradata",
            "REPLACE PROCEDURE p () BEGIN DECLARE v INT; SEL n INTO :v FROM w; DEL q WHERE k = :v; END;",
        ),
    ],
)
def test_a_delete_with_no_query_is_filtered_by_what_its_condition_reads(dialect, script):
    tables = "CREATE TABLE q (k INT); CREATE TABLE w (n INT);"
    assert described(Imported(dialect, tables, script)) == ["q.k <- | w.n"]


def test_a_default_has_its_place_in_the_file_of_the_specification():
    body = "CREATE PACKAGE BODY k AS PROCEDURE p(i INT) IS BEGIN INSERT INTO t (x) VALUES (i); END; END;"
    head = "CREATE PACKAGE k AS\n\n  PROCEDURE p(i INT := missing(1));\nEND;"
    [finding] = Imported("oracle", SCHEMA, body, head).findings
    assert "`missing`" in finding.message
    assert (finding.location.file, finding.location.line) == ("2.sql", 3)
