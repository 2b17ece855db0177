"""Names that lead elsewhere than they seem to: by a search path, to a temporary table, or through a view."""

import pytest

from tests.support.sql_imports import Imported

AB = "CREATE TABLE a (x int, y int); CREATE TABLE b (p int, q int);"
FILL = "INSERT INTO b (p) SELECT x FROM"


def read(dialect, *scripts):
    imported = Imported(dialect, AB, *scripts)
    assert imported.messages() == []
    return imported.sources()


@pytest.mark.parametrize(
    ("dialect", "script"),
    [
        ("tsql", f"SELECT x INTO #w FROM a; {FILL} tempdb..#w"),
        ("tsql", "SELECT x INTO #w FROM a; USE e; INSERT d.s.b (p) SELECT x FROM #w"),
        ("postgres", f"CREATE TEMP TABLE w AS SELECT x FROM a; {FILL} pg_temp.w"),
        ("duckdb", f"CREATE TEMP TABLE w AS SELECT x FROM a; {FILL} temp.w"),
        ("databricks", f"CREATE GLOBAL TEMP VIEW w AS SELECT x FROM a; {FILL} global_temp.w"),
    ],
)
def test_a_temporary_table_is_found_by_each_of_its_names(dialect, script):
    sources = read(dialect, script)
    assert sources[sources["b.p"]] == "a.x"


def test_a_global_temporary_table_is_seen_from_another_database():
    sources = read("tsql", "SELECT x INTO ##w FROM a", "USE e; INSERT d.s.b (p) SELECT x FROM ##w")
    assert sources == {"##w.x": "a.x", "b.p": "##w.x"}


def test_a_script_that_could_mean_two_global_temporary_tables_is_reported():
    imported = Imported("tsql", AB, *["SELECT x INTO ##w FROM a"] * 2, f"{FILL} ##w")
    (message,) = imported.messages()
    assert "`##w` is made elsewhere" in message


def test_a_script_reads_and_writes_the_temporary_table_that_a_routine_leaves():
    routines = [
        "CREATE PROC make AS SELECT x INTO ##w FROM a",
        "CREATE PROC more AS INSERT ##w SELECT z FROM c",
        "CREATE PROC take AS INSERT b (q) SELECT x FROM ##w",
    ]
    script = "EXEC make; EXEC more; INSERT ##w SELECT y FROM a; EXEC take"
    sources = read("tsql", *routines, script, f"{FILL} ##w")
    assert sources["b.p"] == sources["take.b.q"] == "a.x a.y c.z"


@pytest.mark.parametrize("path", ["o, s", "'o', 's'", '"$user", o, pg_catalog, s'])
def test_a_table_or_a_function_is_sought_along_the_search_path(path):
    function = "CREATE FUNCTION f() RETURNS int LANGUAGE sql AS $$ SELECT max(p) FROM b $$"
    script = f"SET search_path TO {path}; CREATE VIEW v AS SELECT a.x + f() + c.z AS n FROM a, c"
    assert read("postgres", function, script) == {"o.v.n": "a.x b.p o.c.z"}


@pytest.mark.parametrize(
    ("head", "first"), [("SET search_path = o, r", ""), ("", "SET LOCAL search_path TO o, r;")]
)
def test_a_routine_has_its_own_search_path(head, first):
    routine = f"CREATE PROCEDURE go() {head} LANGUAGE plpgsql AS $$ BEGIN {first} {FILL} a; END $$"
    assert read("postgres", "CREATE TABLE r.a (x int)", routine) == {"b.p": "go.b.p", "go.b.p": "r.a.x"}


@pytest.mark.parametrize("write", ["INSERT INTO v SELECT p FROM b", "UPDATE v SET x = p FROM b"])
def test_a_write_to_a_view_is_reported_unless_a_trigger_takes_it(write):
    view = "CREATE VIEW v AS SELECT x FROM a"
    assert Imported("tsql", AB, view, write).messages() == [
        "1: `v` is a view, and this is not followed into the table under it"
    ]
    trigger = "CREATE TRIGGER g ON v INSTEAD OF INSERT, UPDATE AS INSERT a (x) SELECT x FROM inserted"
    assert read("tsql", view, write, trigger)["g.a.x"] == "v.x"


@pytest.mark.parametrize(("dialect", "column"), [("duckdb", "#2"), ("snowflake", "IDENTIFIER('y')")])
def test_a_column_by_position_or_by_a_string_is_reported(dialect, column):
    assert Imported(dialect, AB, f"CREATE VIEW v AS SELECT {column} AS n FROM a").messages() == [
        f"1: which columns `{column}` picks is not worked out"
    ]


def test_parameters_need_no_spaces_between_them():
    function = "CREATE FUNCTION f(int, int, int) RETURNS text LANGUAGE sql AS $$ SELECT $1+$3||'$1,$2' $$"
    assert read("postgres", function, "CREATE VIEW v AS SELECT f(x, y, p) n FROM a, b") == {"v.n": "a.x b.p"}


def test_a_change_of_type_may_read_another_column():
    script = "ALTER TABLE a ALTER x TYPE text USING y::text, ALTER y TYPE text USING y::text"
    assert read("postgres", script) == {"a.x": "a.y"}


def test_limit_by_is_a_filter():
    imported = Imported("clickhouse", AB, "CREATE VIEW v AS SELECT x FROM a LIMIT 1 BY y")
    assert imported.sources("FILTER") == {"v.x": "a.y"}


@pytest.mark.parametrize("dialect", ["snowflake", "mysql"])
@pytest.mark.parametrize(("made", "used"), [("w", "s.w"), ("s.w", "w")])
def test_a_temporary_table_may_be_named_with_its_schema(dialect, made, used):
    first = "CREATE TEMPORARY TABLE w AS SELECT y AS x FROM a; DROP TABLE w"
    second = f"CREATE OR REPLACE TEMPORARY TABLE {made} AS SELECT x FROM a; {FILL} {used}"
    sources = {key.lower(): value.lower() for key, value in read(dialect, first, second).items()}
    assert sources[sources["b.p"]] == "a.x"


def test_a_routine_may_put_a_temporary_table_in_a_schema():
    body = f"BEGIN CREATE TEMP TABLE o.w AS SELECT x FROM a; {FILL} o.w; END"
    sources = read("snowflake", f"CREATE PROCEDURE go() RETURNS int LANGUAGE SQL AS $$ {body} $$")
    assert (sources["GO.B.P"], sources["GO.W.X"]) == ("O.W.X", "A.X")


def test_a_view_reads_the_variable_of_a_package_through_a_function():
    package = """CREATE PACKAGE BODY k AS g number;
        PROCEDURE fill IS BEGIN SELECT x INTO g FROM a; END;
        FUNCTION held RETURN number IS BEGIN RETURN g; END;
    END;"""
    assert read("oracle", package, "CREATE VIEW v AS SELECT k.held() n FROM dual") == {"V.N": "A.X"}


def test_an_alias_is_reported_as_a_synonym_is():
    (message,) = Imported("db2", AB, "CREATE ALIAS z FOR a").messages()
    assert message.endswith("an alias is not followed to its tables")


@pytest.mark.parametrize("head", ["", "CREATE PROC go AS"])
@pytest.mark.parametrize("run", ["EXEC ('USE e; {}')", "EXEC e.sys.sp_executesql N'{}'"])
def test_dynamic_sql_chooses_a_database_for_itself_alone(head, run):
    script = f"{head} {run.format('INSERT d.s.b (p) SELECT x FROM a')}; INSERT b (q) SELECT y FROM a"
    imported = Imported("tsql", AB, script)
    read = {edge.source.path for edge in imported.graph.edges if edge.source.table.name == "a"}
    assert (read, imported.messages()) == ({"/DB/h/e/s/a/x", "/DB/h/d/s/a/y"}, [])
