"""JSON, lambdas, structs, arrays and functions, in the dialects that DuckDB cannot judge."""

import pytest

from lineagec.model.details import Field
from lineagec.pipeline import compile_project
from lineagec.project.location import find_project
from tests.support.memory import edge_lines
from tests.support.sql_imports import Imported, fact

PLAIN = "create table t (a int, b int, c int, j json, k text);"
NESTED = {
    "bigquery": "s struct<x int64, n struct<y int64, z int64>>,"
    " l array<struct<p int64, q array<struct<r int64>>>>, m array<struct<u int64>>",
    "duckdb": "s struct(x int, n struct(y int, z int)),"
    " l struct(p int, q struct(r int)[])[], m struct(u int)[]",
    "spark": "s struct<x: int, n: struct<y: int, z: int>>,"
    " l array<struct<p: int, q: array<struct<r: int>>>>, m array<struct<u: int>>",
    "trino": "s row(x int, n row(y int, z int)),"
    " l array(row(p int, q array(row(r int)))), m array(row(u int))",
}


def lineage(imported, table="v"):
    """As `column=source,source ...`, in the order of the columns."""
    sources = {target.lower(): each.lower() for target, each in imported.sources().items()}
    columns = {name.lower(): each.lower() for name, each in imported.tables().items()}[table].split()
    found = (f"{name}={sources.get(f'{table}.{name}', '').replace(' ', ',')}" for name in columns)
    return " ".join(found).replace("=t.", "=").replace(",t.", ",")


@pytest.mark.parametrize(
    ("dialect", "query", "wanted"),
    [
        ("postgres", "select coalesce(j->'a'->>'b', k) x, f(a, (j)->0) y from t", "x=j,k y=a,j"),
        ("postgres", """select f("j"->k) x, f(j->'a' is null and j->'b' = a) y from t""", "x=j,k y=a,j"),
        ("postgres", "select jsonb_agg(j->'a' order by a) x, (j->'b') y from t", "x=a,j y=j"),
        ("mysql", "select json_unquote(j->'$.a') x, array_map(e -> e + a, k) y from t", "x=j y=a,k"),
        ("sqlite", "select coalesce(j->'a', j->0) x from t", "x=j"),
        ("duckdb", "select coalesce(j->'a', j->k) x, list_apply(j->'a', a -> a + b) y from t", "x=j,k y=b,j"),
        ("duckdb", "select list_transform(k, a -> upper(a->'n')) x, k.apply(b -> b) y from t", "x=k y=k"),
        (
            "duckdb",
            "select [a + b for a in k if a > c] x, list_filter(k, lambda A: a > 1) y from t",
            "x=b,c,k y=k",
        ),
        ("spark", "select aggregate(k, 0, (a, b) -> a + b + c) x from t", "x=c,k"),
        ("snowflake", "select filter(k, a int -> a > b) x from t", "x=b,k"),
        ("bigquery", "select s.x, s.n.b from (select struct(a as x, struct(b, c) as n) s from t)", "x=a b=b"),
        ("bigquery", "select s.* except (q) from (select struct<p int64, q int64>(a, b) s from t)", "p=a"),
        ("bigquery", "select (select as struct a, b).b, (select as struct t.*).c from t", "b=b c=c"),
        ("bigquery", "select as value struct(a as x, b as y) from t", "x=a y=b"),
        ("bigquery", "select any_value(t having max a).b, if(c > 0, t, null).a from t", "b=b a=a,c"),
        ("bigquery", "select e.y from t, unnest([struct(a as x, b as y), (b, c)]) e", "y=b,c"),
        ("bigquery", "select e.* from t, unnest(array(select as struct a, b)) e with offset o", "a=a b=b"),
        (
            "bigquery",
            "select s.x from (select struct(a as x, b as y) s from t union all select struct(c as"
            " y, k as x) from t)",
            "x=a,c",
        ),
        (
            "duckdb",
            "select s.x from (select {'x': a, 'y': b} s from t union all select {'y': c, 'x': k} from t)",
            "x=a,k",
        ),
        (
            "duckdb",
            "select unnest({'x': a, 'y': b}), struct_insert({'x': a}, z := c).z from t",
            "x=a y=b z=c",
        ),
        ("duckdb", "select list_transform([{'x': a, 'y': b}], e -> e.y) r from t", "r=b"),
        ("duckdb", "select last({'x': a, 'y': b}) over w.x r from t window w as (order by c)", "r=a,c"),
        (
            "duckdb",
            "with recursive r as (select {'p': a, 'q': b, 'z': c} s from t union all select {'p':"
            " s.q, 'q': s.z, 'z': s.p} from r) select s.p from r",
            "p=a,b,c",
        ),
        ("spark", "select s.y, s.* from (select named_struct('x', a) s from t) limit 1", "y=a x=a"),
        ("spark", "select max(struct(a, b)).b, inline(array(struct(a as x, c as y))) from t", "b=b x=a y=c"),
        ("spark", "select z.a, z.b from t lateral view explode(arrays_zip(a, b)) e as z", "a=a b=b"),
        (
            "spark",
            "select x, y from t lateral view explode(a) e as x lateral view explode(b) f as y",
            "x=a y=b",
        ),
        ("spark", "select stack(2, a, b, c, k) as (x, y) from t", "x=a,c y=b,k"),
        ("trino", "select cast(row(a, b) as row(x int, y int)).y, row(a, b)[1] z from t", "y=b z=a"),
        ("duckdb", "select row(a, b)[2] y from t", "y=b"),
        ("bigquery", "select struct(a, b)[1] x, struct(a, b)[offset(0)] y from t", "x=b y=a"),
        ("bigquery", "select struct(a, b)[ordinal(1)] x from t", "x=a"),
        (
            "trino",
            "select x, y, n from t cross join unnest(a, b) with ordinality u (x, y, n)",
            "x=a y=b n=a,b",
        ),
        ("postgres", "select x, y from t, rows from (unnest(a), generate_series(1, b)) u (x, y)", "x=a y=b"),
        (
            "postgres",
            "select (row(a, b)).f2, (t).c, jsonb_build_object('x', a, 'y', b)->>'y' y from t",
            "f2=b c=c y=b",
        ),
        ("postgres", "select (r).* from (select u r from (select a, b from t) u) w", "a=a b=b"),
        (
            "snowflake",
            "select o:x::int x, o['y'] y, get(o, 'x') z from (select object_construct('x', a, 'y',"
            " b) o from t)",
            "x=a y=b z=a",
        ),
        ("snowflake", "select o:x x from (select object_construct(k, a, 'x', b) o from t)", "x=a,b,k"),
        (
            "snowflake",
            "select f.value:y y, g.value z from t, lateral flatten(input => [{'x': a, 'y': b}]) f,"
            " table(flatten(c)) g",
            "y=b z=c",
        ),
        ("clickhouse", "select s.2 x, tupleElement(s, 1) y from (select tuple(a, b) s from t)", "x=b y=a"),
        ("hive", "select z.col2 from (select struct(a, b) z from t) u", "col2=b"),
        ("spark", "select z.* from (select from_json(j, 'p int, q string') z from t)", "p=j q=j"),
        ("spark", "select x, y from t lateral view explode(map(a, b)) u as x, y", "x=a y=b"),
        ("snowflake", "select o:B x from (select object_construct(*) o from t)", "x=b"),
        ("snowflake", "select o:x x from (select object_insert({'x': a}, 'y', b) o from t)", "x=a"),
        ("postgres", "select to_jsonb(t)->>'b' x from t", "x=b"),
        ("duckdb", "select [e.y for e in [{'x': a, 'y': b}]] r from t", "r=b"),
        ("redshift", "select e.x from t, t.j e", "x=j"),
        ("clickhouse", "select x, b from t array join a as x, b", "x=a b=b"),
        (
            "postgres",
            "select upper(k), char_length(k)::int, trim(k), now(), rank() over (order by a),"
            " s.f(b), case when a > 0 then 1 end, (select max(c) from t) from t",
            "upper=k char_length=k btrim=k now= rank=a f=b case=a max=c",
        ),
        (
            "postgres",
            "select string_agg(k, ',') filter (where a > 0), coalesce(b, 0), substr(k, 1),"
            " extract(year from c) from t",
            "string_agg=a,k coalesce=b substr=k extract=c",
        ),
    ],
)
def test_each_result_has_just_its_own_sources(dialect, query, wanted):
    imported = Imported(dialect, f"{PLAIN} create view v as {query}")
    assert (imported.messages(), lineage(imported)) == ([], wanted)


@pytest.mark.parametrize(
    ("dialect", "query", "whole", "flat"),
    [
        ("bigquery", "select s.n.* from t", "y=s z=s", "y=s.n.y z=s.n.z"),
        ("bigquery", "select t.s.n from t", "n=s", "n.y=s.n.y n.z=s.n.z"),
        ("bigquery", "select p, u from t, unnest(l), unnest(m)", "p=l u=m", "p=l.p u=m.u"),
        ("bigquery", "select r from t, t.l e, e.q", "r=l", "r=l.q.r"),
        ("bigquery", "select e from t left join unnest(m) e with offset", "e=m", "e.u=m.u"),
        (
            "bigquery",
            "select l[offset(0)].p, (select sum(u) from unnest(m)) n from t",
            "p=l n=m",
            "p=l.p n=m.u",
        ),
        ("bigquery", "select to_json_string(s.n) j from t", "j=s", "j=s.n.y,s.n.z"),
        ("duckdb", "select s['n'].y, e.u from t, unnest(m) x (e)", "y=s u=m", "y=s.n.y u=m.u"),
        ("duckdb", "select unnest(m, recursive := true), s.* exclude (n) from t", "u=m x=s", "u=m.u x=s.x"),
        ("spark", "select l.p, u from t lateral view inline(m) i", "p=l u=m", "p=l.p u=m.u"),
        ("spark", "select e.p from t lateral view posexplode(l) x as i, e", "p=l", "p=l.p"),
        ("trino", "select p, u from t cross join unnest(l, m) x (p, q, u)", "p=l u=m", "p=l.p u=m.u"),
    ],
)
def test_the_fields_of_declared_structs_are_known(dialect, query, whole, flat):
    script = f"create table t ({NESTED[dialect]}); create view v as {query}"
    for flatten, wanted in ((False, whole), (True, flat)):
        imported = Imported(dialect, script, flatten=flatten)
        assert (imported.messages(), lineage(imported)) == ([], wanted)


def test_a_flattened_struct_is_one_column_to_the_statements_that_write_it():
    script = f"""{PLAIN} create table w (s struct<x int64, y string>, n int64);
        insert into w select struct(a, k), b from t; create table v clone w"""
    imported = Imported("bigquery", script, flatten=True)
    assert lineage(imported, "w") == "s.x=a s.y=k n=b"
    assert lineage(imported) == "s.x=w.s.x s.y=w.s.y n=w.n"
    assert fact(imported.nodes["w.s.y"].details, Field.DATATYPE) == "STRING"


@pytest.mark.parametrize(("flatten", "wanted"), [(False, "x= s=a,b"), (True, "x= s.x=a s.y=b s.z=")])
def test_an_update_may_set_one_field_of_a_struct(flatten, wanted):
    script = f"""{PLAIN} create table v (x int64);
        alter table v add column s struct<x int64, y int64, z int64>;
        update v w set s.x = a, w.s.y = b from t where true"""
    imported = Imported("bigquery", script, flatten=flatten)
    assert (imported.messages(), lineage(imported)) == ([], wanted)


def test_a_project_of_flattened_columns_is_read_as_structs(workspace):
    inputs = "inputs: [{sql: t.sql, dialect: bigquery, into: /BigQuery/h/d/s, flatten: true}]"
    workspace.write(
        {
            "p/lineagec.yaml": inputs,
            "p/t.sql": f"create table t ({NESTED['bigquery']})",
            "v.sql": "create view v as select p from t, unnest(l)",
        }
    )
    options = [
        "--dialect",
        "bigquery",
        "--into",
        "/BigQuery/h/d/s",
        "--flatten",
        "--project",
        "p",
        "-o",
        "p/made",
    ]
    assert "no findings" in workspace.run("import", "sql", "v.sql", *options).stdout
    assert [each for each in edge_lines(compile_project(find_project(["p"])).graph) if " -> " in each] == [
        "/BigQuery/h/d/s/t/l.p -> /BigQuery/h/d/s/v/p"
    ]


def test_the_star_of_a_view_s_struct_is_known():
    script = f"{PLAIN} create view v as select s.* from w; create view w as select struct(a, b) s from t"
    assert lineage(Imported("bigquery", script)) == "a=w.s b=w.s"


def test_a_condition_on_one_field_reads_no_other():
    query = "select c from (select c, {'x': a, 'y': b} s from t) where s['x'] > 0"
    assert Imported("duckdb", f"{PLAIN} create view v as {query}").sources("FILTER") == {"v.c": "t.a"}


def test_arrays_that_cannot_be_lined_up_with_their_names_are_reported():
    imported = Imported("trino", f"{PLAIN} create view v as select x from t, unnest(a, j) u (x, y, z)")
    assert imported.messages() == ["1: which of these arrays fills which column is not known"]
    assert lineage(imported) == "x="


@pytest.mark.parametrize(
    ("dialect", "result", "unknown"),
    [
        ("postgres", "round(rate('EUR') * 2)", "rate"),
        ("postgres", "fx.rate()", "fx.rate"),
        ("tsql", "dbo.rate(getdate())", "dbo.rate"),
        ("bigquery", "struct(rate() as r, a).r", "rate"),
        ("postgres", "rate(a)", None),
        (
            "postgres",
            "concat(nextval('q'), clock_timestamp(), pg_catalog.now(), public.uuid_generate_v4())",
            None,
        ),
        ("oracle", "sys_guid() || q.nextval || sys_context('a', 'b') || dbms_random.value(1, 2)", None),
        ("tsql", "concat(newid(), sysutcdatetime(), suser_sname(), next value for q)", None),
        ("mysql", "concat(now(), uuid(), uuid_short(), unix_timestamp())", None),
        ("snowflake", "uuid_string() || seq8() || current_warehouse() || sysdate()", None),
        ("spark", "monotonically_increasing_id() + now()", None),
    ],
)
def test_a_column_that_only_an_unknown_function_fills_is_reported(dialect, result, unknown):
    imported = Imported(dialect, f"{PLAIN} create view v as select x from (select {result} as x from t) u")
    wanted = f"1: `x` is filled by `{unknown}`, and what that reads is not known"
    assert imported.messages() == ([wanted] if unknown else [])


def test_one_table_inside_and_outside_a_subquery_is_not_ambiguous():
    query = "create view v as select (select max(p) from {} i) x from t"
    assert lineage(Imported("mysql", query.format("t"))) == "x=p"
    assert "could belong to" in Imported("mysql", query.format("u")).messages()[0]


def test_a_wildcard_reads_the_tables_that_fit_it_wherever_they_are_defined():
    script = """create table e_all as select *, _table_suffix d from `s.e_*` where _TABLE_SUFFIX > '1';
        create table e_1 (a int64); create table e_2 (a int64, b int64); create table f_1 (a int64);
        create view e_v as select 1 a"""
    imported = Imported("bigquery", script)
    assert (imported.messages(), lineage(imported, "e_all")) == ([], "a=e_1.a,e_2.a b=e_2.b d=")


@pytest.mark.parametrize("dialect", ["postgres", "snowflake", "tsql", "bigquery"])
@pytest.mark.parametrize("call", ["replace({}, 'a', 'b')", "f(1, ({}))", "case when b > 0 then {} end"])
def test_two_hundred_nested_calls_are_read(dialect, call):
    result = "concat(a, b)"
    for _ in range(200):
        result = call.format(result)
    assert lineage(Imported(dialect, f"{PLAIN} create view v as select {result} as x from t")) == "x=a,b"


def test_a_struct_that_doubles_at_every_step_is_refused():
    steps = "".join(f", c{n + 1} as (select struct(s as x, s as y) s from c{n})" for n in range(40))
    imported = Imported(
        "bigquery", f"{PLAIN} create view v as with c0 as (select a s from t){steps} select * from c40"
    )
    assert "more than 15,000 fields" in imported.messages()[0]


@pytest.mark.parametrize(
    "faulty",
    [
        "DECLARE r STRUCT<m INT64>(1)",
        "CREATE TABLE c (r STRUCT<m INT64>(1))",
        "CREATE VIEW w AS SELECT CAST(1 AS STRUCT<m INT64>(1)) AS r",
        "DELETE FROM t (x WHERE id = 1",
    ],
)
def test_a_value_in_place_of_a_type_or_an_open_bracket_costs_no_other_statement(faulty):
    assert Imported("bigquery", f"{faulty};\nCREATE VIEW v AS SELECT x FROM t").sources() == {"v.x": "t.x"}


def test_a_field_with_no_name_may_have_a_type_of_the_users():
    script = "CREATE TABLE t (r STRUCT<INT, money_t>); CREATE VIEW v AS SELECT r FROM t"
    assert Imported("ansi", script).sources() == {"V.R": "T.R"}
