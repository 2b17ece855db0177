"""`drift --as sql`, `dbt` and `openlineage`. Live databases are in importers/test_import_database.py."""

import json

import pytest

from tests.support.drift import drift

INTO = "/PostgreSQL/h/d/public"
AS_SQL = ("--as", "sql", "--dialect", "postgres", "--into", INTO)
TABLES = "create table a (x int, y int); create table b (x int, y int);"
VIEW = f"{TABLES} create view v as select x from a;"
OTHERS = """
resource Filesystem {
  h/in.csv as file (x, y)
}
resource "Custom ETL" {
  etl/load as load
}
"""


def project(flows="", nodes="a (x, y)\nb (x, y)\nv[View] (x)", mark=""):
    return f"resource PostgreSQL {mark} {{\nh/d/public as s {{\n{nodes}\n}}\n}}\n{OTHERS}{flows}\n"


@pytest.fixture
def from_sql(workspace):
    def run(source, sql):
        return drift(workspace.write({"m.lineage": source, "dump.sql": sql}), "dump.sql", *AS_SQL)

    return run


@pytest.mark.parametrize("mark", ["", "external"])
def test_each_kind_of_difference_is_reported_once(from_sql, mark):
    nodes = "a (x: int, y: int, gone)\nold (x, y)\nv[View] (x)"
    sql = "create table a (x int4, y text, new int); create view v as select y as x from a;"

    assert from_sql(project("s/a/x -> s/v/x\ns/a -> s/old", nodes, mark), sql) == [
        "datatype-differs: a/y is text, not int",
        "lineage-differs: v/x is fed by a/y, and not fed by a/x",
        "not-in-evidence: a/gone is not",
        "not-in-evidence: old is not",
        "undeclared-column: a has a further column new",
    ]


@pytest.mark.parametrize(
    ("source", "sql"),
    [
        pytest.param(project("s/a -> s/v"), f"{VIEW} create table z as select x from a", id="further table"),
        pytest.param(project("s/a -> s/v via load"), VIEW, id="job on our side"),
        pytest.param(project("s/a -> s/v\nfile -> s/v\nfile -> s/a"), VIEW, id="system out of sight"),
        pytest.param(project("s/a -> s/v\ns/a -> s/b"), VIEW, id="table that the evidence does not fill"),
        pytest.param(project("s/A -> s/V", "A (X, Y)\nV[View] (X)"), VIEW, id="folded case"),
        pytest.param(project("s/a -> s/v by whole", "a\nv[View]"), VIEW, id="no columns declared"),
        pytest.param(project(mark="external"), VIEW, id="external nodes without edges"),
        pytest.param(project("", "a (x, y)\nnumbers[Sequence]"), TABLES, id="sequence"),
        pytest.param(
            project("s/a -> s/v"),
            f"{TABLES} create view w as select x from a; create view v as select x from w",
            id="stage that the project leaves out",
        ),
        pytest.param(
            project("s/a/x -> s/b/x\ns/v/x -> s/b/y via load\ns/a -> s/v"),
            f"{VIEW} insert into b (x) select x from a".replace("(x) select x", "(x) select x + 1"),
            id="another job fills the table too",
        ),
        pytest.param(
            project("s/a -> s/v"), f"{TABLES} create view v as select x from a where", id="unreadable view"
        ),
        pytest.param(
            project("s/a -> s/v\ns/b -> s/v"),
            f"{TABLES} create view v as select a.x + nope.x as x from a",
            id="partly read view",
        ),
    ],
)
def test_what_is_no_difference(from_sql, source, sql):
    assert from_sql(source, sql) == []


def test_a_warning_excuses_only_its_own_statement(from_sql):
    sql = f"{VIEW} create view w as select x from v where;"

    assert from_sql(project("s/a -> s/v\ns/b -> s/v"), sql) == ["lineage-differs: v/x is not fed by b/x"]


@pytest.mark.parametrize("target", ["b", "table b", '"my db".public.b', "d..b"])
def test_an_unread_statement_excuses_its_table_however_that_is_named(from_sql, target):
    sql = f"{VIEW} insert into b (x) select x from a; insert into {target} (y) select ) from;"
    assert not [each for each in from_sql(project("s/a -> s/v\ns/a -> s/b"), sql) if "differs" in each]


def test_case_counts_where_the_dialect_keeps_it(from_sql):
    assert from_sql(project("", "a (x)"), 'create table a ("X" int)') == [
        "not-in-evidence: a/x is not",
        "undeclared-column: a has a further column X",
    ]


def test_a_new_condition_is_one_difference(from_sql):
    sql = f"{TABLES} insert into b select x, y from a where y > 0"

    assert from_sql(project("s/a -> s/b via load", "a (x, y)\nb (x, y)"), sql) == [
        "lineage-differs: b/x, like y, is filtered by a/y"
    ]


def test_a_table_without_columns_is_compared_as_a_whole(from_sql):
    assert from_sql(project("s/b -> s/v by whole", "a\nb\nv[View]"), VIEW) == [
        "lineage-differs: v is fed by a, and not fed by b"
    ]


def test_other_schemas_are_not_covered(from_sql):
    assert from_sql(project("s/a -> s/v") + "resource PostgreSQL {\nh/d/stage/t (x)\n}\n", VIEW) == []


def test_a_project_of_inputs_is_told_in_its_sql(workspace):
    own = """
        create table a (x int, y int);
        create view v as select x from a join elsewhere e on e.id = a.y;
        create temp table work as select x, y from a;
        create table b as select x, y from work;
        """
    dump = f"""{TABLES} create table elsewhere (id int, more int); insert into b select x, y from a;
        create view v as select a.x from a join elsewhere on (elsewhere.id = a.y)"""
    settings = (
        "vars: {host: h}\ninputs: [{sql: own.sql, dialect: postgres, into: '/PostgreSQL/${host}/d/public'}]"
    )
    workspace.write({"lineagec.yaml": settings, "own.sql": own, "dump.sql": dump})
    options = (*AS_SQL[:-1], "/PostgreSQL/${host}/d/public")

    assert drift(workspace, "dump.sql", *options) == []
    assert drift(workspace, "own.sql", *options) == []
    workspace.write({"dump.sql": dump.replace("select a.x", "select a.y as x")})
    assert "--> own.sql:2:" in workspace.run("drift", "dump.sql", *options).stdout


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((*AS_SQL[:-1], "/PostgreSQL/typo/d/public"), "nothing was compared"),
        (AS_SQL[:-2], "Missing option '--into'"),
        (AS_SQL[2:], "need --as FORMAT"),
        ((*AS_SQL, "--update"), "takes no --as"),
        (("--as=openlineage", "--dialect", "postgres"), "No such option"),
    ],
)
def test_wrong_usage_is_refused(workspace, arguments, message):
    result = workspace.write({"m.lineage": project(), "dump.sql": VIEW}).run("drift", "dump.sql", *arguments)

    assert (result.exit_code, message in result.stderr) == (2, True), result.output


def test_help_lists_the_options_of_the_importer(workspace):
    assert "--rename" in workspace.run("drift", "--as", "dbt", "--help").stdout
    assert "--rename" not in workspace.run("drift", "--help").stdout


def manifest(sql):
    common = {"database": "d", "package_name": "p", "columns": {}}
    model = {"name": "b", "resource_type": "model", "schema": "public", "compiled_code": sql, **common}
    model |= {"unique_id": "model.p.b", "depends_on": {"nodes": ["source.p.a"]}, "config": {}}
    source = {"unique_id": "source.p.a", "name": "a", "resource_type": "source", "schema": "raw", **common}
    version = "https://schemas.getdbt.com/dbt/manifest/v12.json"
    metadata = {"dbt_schema_version": version, "adapter_type": "postgres", "project_name": "p"}
    return json.dumps(
        {"metadata": metadata, "nodes": {"model.p.b": model}, "sources": {"source.p.a": source}}
    )


def test_dbt_covers_the_schemas_that_it_builds(workspace):
    raw = "resource PostgreSQL {\nh/d/raw as raw {\na (x, y, unread)\nother (x)\n}\n}\n"
    source = project("raw/a -> s/b", "b (x, y)\nretired (x)") + raw
    workspace.write({"m.lineage": source, "manifest.json": manifest("select x, x as y from d.raw.a")})

    assert drift(workspace, "manifest.json", "--as", "dbt", "--into", "/PostgreSQL/h") == [
        "lineage-differs: b/y is fed by raw/a/x, and not fed by raw/a/y",
        "not-in-evidence: retired is not",
    ]


def test_the_manifest_of_another_target_is_refused_though_it_has_the_same_sources(workspace):
    source = project("", "b (x)") + "resource PostgreSQL {\nh/d/raw/a (x)\n}\n"
    workspace.write({"m.lineage": source, "manifest.json": manifest("select x from d.raw.a")})
    options = ("--as", "dbt", "--into", "/PostgreSQL/h", "--rename", "public=dev")

    result = workspace.run("drift", "manifest.json", *options)

    assert result.exit_code == 2
    assert "tables in `/PostgreSQL/h/d/dev`; give the project's names" in result.stderr


def event(output_facets):
    def dataset(name, facets):
        return {"namespace": "postgres://h:5432", "name": f"d.public.{name}", "facets": facets}

    job = {"job": {"namespace": "airflow", "name": "fill"}, "run": {"runId": "1"}}
    return json.dumps({**job, "inputs": [dataset("a", {})], "outputs": [dataset("b", output_facets)]})


def fed_by(**sources):
    table = {"namespace": "postgres://h:5432", "name": "d.public.a"}
    fields = {name: {"inputFields": [{**table, "field": source}]} for name, source in sources.items()}
    return {"columnLineage": {"fields": fields}}


@pytest.mark.parametrize("resource", ["PostgreSQL", "Warehouse[PostgreSQL]"])
@pytest.mark.parametrize(
    ("facets", "expected"),
    [
        ({}, []),
        (fed_by(x="x", y="y"), []),
        (fed_by(x="x", y="x"), ["lineage-differs: b/y is fed by a/x, and not fed by a/y"]),
        (
            {"schema": {"fields": [{"name": "x", "type": "long"}, {"name": "z", "type": "string"}]}},
            [
                "datatype-differs: b/x is long, not int",
                "not-in-evidence: b/y is not",
                "undeclared-column: b has a further column z",
            ],
        ),
    ],
)
def test_events_are_compared_as_far_as_they_go(workspace, resource, facets, expected):
    source = project("s/a -> s/b via load\ns/a/y -filter-> s/b/x", "a (x, y)\nb (x: int, y)\nidle (x)")
    workspace.write({"m.lineage": source.replace("PostgreSQL", resource), "run.json": event(facets)})

    assert drift(workspace, "run.json", "--as", "openlineage") == expected


MIGRATIONS = """
create table a (x int, y int, z int);
create table old as select x, y from a;
create table first (x int, w int);
insert into first select x, y from old;
drop table old;
alter table a drop column z;
alter table first rename to b;
alter table b rename column w to y;
alter table b alter column y type bigint;
"""


def test_migrations_count_by_their_last_state(workspace):
    settings = f"inputs: [{{sql: steps.sql, dialect: postgres, into: {INTO}}}]"
    dump = "create table a (x int, y int); create table b (x int, y bigint);"
    workspace.write({"p/lineagec.yaml": settings, "p/steps.sql": MIGRATIONS, "dump.sql": dump})
    workspace.write({"q/m.lineage": project("s/a -> s/b", "a (x, y, z)\nb (x, y: bigint)\nold (x, y)")})

    assert drift(workspace, "dump.sql", "p", *AS_SQL) == []
    assert drift(workspace, "p/steps.sql", "q", *AS_SQL) == [
        "not-in-evidence: a/z is not",
        "not-in-evidence: old is not",
    ]
