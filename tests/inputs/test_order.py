"""Sources and inputs refer to each other in any direction, whatever their order."""

import json
from itertools import permutations

import pytest

from tests.support.memory import codes, compile_files, edge_lines

TABLES = "resource PostgreSQL {\n h/d/shop as shop {\n  sales (net)\n }\n h/d/s as s\n h/d/mart as mart\n}\n"


def sql(file, schema="s"):
    return f"{{sql: {file}, dialect: postgres, into: /PostgreSQL/h/d/{schema}}}"


def edges(entries, files):
    """The edges, which must be the same in each order of the inputs, and come with no finding."""
    results = []
    for order in permutations(entries):
        built = compile_files({"lineagec.yaml": f"inputs: [{', '.join(order)}]", **files})
        assert [(each.code, each.message) for each in built.findings] == []
        results.append([line.replace("/PostgreSQL/h/d/", "") for line in edge_lines(built.graph)])
    assert all(each == results[0] for each in results)
    return results[0]


def declared(*lines):
    return "resource PostgreSQL {\n" + "".join(f"h/d/{line}\n" for line in lines) + "}\n"


@pytest.mark.parametrize(
    "source",
    [
        declared("s/sales (net)"),
        declared("s/sales as t") + "shop/sales -> t by copy",
        "shop -> s by copy",
        declared("s/sales { like = shop/sales }"),
        declared("s { like = shop }"),
    ],
    ids=["declared", "table-copy", "schema-copy", "table-like", "schema-like"],
)
@pytest.mark.parametrize(
    "statement",
    ["create view v as select * from sales", "create table v (net int); insert into v select * from sales"],
)
def test_sql_reads_what_a_source_makes(source, statement):
    found = edges([sql("v.sql")], {"a.lineage": TABLES, "b.lineage": source, "v.sql": statement})
    assert [each for each in found if "s/v" in each] == ["s/sales/net -> s/v/net"]


def test_two_inputs_read_each_others_tables():
    files = {
        "a.sql": "create table t (x int); create view back as select * from b.v",
        "b.sql": "create view v as select * from a.t",
    }
    assert edges([sql("a.sql", "a"), sql("b.sql", "b")], files) == [
        "a/t/x -> b/v/x",
        "b/v/x -> a/back/x",
    ]


def test_one_input_writes_the_table_that_another_defines():
    files = {
        "a.sql": "create table t (x int); create table u (y int)",
        "b.sql": "insert into u select * from t",
    }
    assert edges([sql("a.sql"), sql("b.sql")], files) == ["s/t/x -> s/u/y"]


def test_copies_and_sql_take_turns():
    source = declared("mart/one as one", "mart/two as two") + "s/b -> two by copy\ns/a -> one by copy\n"
    script = """
        create view c as select * from mart.two;
        create view b as select * from mart.one;
        create view a as select * from shop.sales;
    """
    assert edges([sql("v.sql")], {"a.lineage": TABLES + source, "v.sql": script}) == [
        "mart/one/net -> s/b/net",
        "mart/two/net -> s/c/net",
        "s/a/net -> mart/one/net",
        "s/b/net -> mart/two/net",
        "shop/sales/net -> s/a/net",
    ]


def test_a_copied_schema_of_one_input_is_read_by_another():
    files = {
        "a.lineage": TABLES + "s -> mart by copy",
        "a.sql": "create table t (x int)",
        "b.sql": "create view v as select * from mart.t",
    }
    assert edges([sql("a.sql"), sql("b.sql", "b")], files) == ["mart/t/x -> b/v/x", "s/t/x -> mart/t/x"]


MAKERS = {
    "sql": (sql("in.sql"), "in.sql", "create table t (x int); create view v as select x from t"),
    "sql-mention": (sql("in.sql"), "in.sql", "insert into v (x) select x from t"),
    "sheet": (
        "{sheet: in.csv, from: /PostgreSQL/h/d/s, into: /PostgreSQL/h/d/s}",
        "in.csv",
        "Source Table,Source Column,Target Table,Target Column\nt,x,v,x\n",
    ),
    "manta": (
        "{manta: in.csv}",
        "in.csv",
        "layer,1,Physical,Physical\nresource,1,PostgreSQL,PostgreSQL,,1\nnode,1,,h,Server,1\n"
        "node,2,1,d,Database,1\nnode,3,2,s,Schema,1\nnode,4,3,t,Table,1\nnode,5,4,x,Column,1\n"
        "node,6,3,v,View,1\nnode,7,6,x,Column,1\nedge,1,5,7,DIRECT,1\n",
    ),
}
V = "/PostgreSQL/h/d/s/v"


@pytest.mark.parametrize("maker", MAKERS)
@pytest.mark.parametrize(
    ("source", "made"),
    [
        (declared("m/k as k (x)") + f"{V} -> k", ["s/v/x -> m/k/x"]),
        (declared("m/k as k") + f"{V} -> k by copy", ["s/v/x -> m/k/x"]),
        (declared("m as m") + "/PostgreSQL/h/d/s -> m by copy", ["s/t/x -> m/t/x", "s/v/x -> m/v/x"]),
        (declared(f"m/k as k {{ like = {V} }}") + f"{V}/x -> k/x", ["s/v/x -> m/k/x"]),
        (declared("m/k as k (x)") + f"alias v = {V}\nv -> k", ["s/v/x -> m/k/x"]),
    ],
    ids=["flow", "table-copy", "schema-copy", "like", "alias"],
)
def test_a_source_names_what_an_input_makes(maker, source, made):
    entry, name, text = MAKERS[maker]
    assert edges([entry], {name: text, "a.lineage": source}) == sorted(["s/t/x -> s/v/x", *made])


@pytest.mark.parametrize("maker", MAKERS)
def test_a_job_a_canvas_and_a_policy_name_what_an_input_makes(maker):
    entry, name, text = MAKERS[maker]
    source = f"""
        resources:
          Filesystem: {{nodes: {{h/out.csv: {{as: out, columns: [x]}}}}}}
          Scripts: {{levels: [Job, Field], nodes: {{load: {{as: load}}}}}}
        flows:
          - {{from: {V}, to: out, via: load}}
        canvases:
          Export: {{nodes: [{V}, out]}}
    """
    policies = "policies: {forbid: [{from: /PostgreSQL/h/d/s/t, to: out}]}"
    settings = f"inputs: [{entry}]\n{policies}"
    built = compile_files({"lineagec.yaml": settings, name: text, "a.lineage.yaml": source})
    assert codes(built) == ["forbidden-flow"], built.findings
    assert f"{V}/x -> /Scripts/load/out.csv.x" in edge_lines(built.graph)


def test_sql_reads_a_copy_of_what_a_sheet_makes():
    entry, name, text = MAKERS["sheet"]
    files = {
        name: text,
        "a.lineage": declared("m/k as k") + f"{V} -> k by copy",
        "w.sql": "create view w as select * from k",
    }
    assert edges([entry, sql("w.sql", "m")], files) == ["m/k/x -> m/w/x", "s/t/x -> s/v/x", "s/v/x -> m/k/x"]


@pytest.mark.parametrize(
    "source",
    [declared("s/k as k") + "s/v -> k by copy", declared("s/k { like = s/v }")],
    ids=["copy", "like"],
)
def test_a_true_circle_is_one_finding(source):
    files = {"a.lineage": TABLES + source, "v.sql": "create view v as select * from k"}
    assert codes(compile_files({"lineagec.yaml": f"inputs: [{sql('v.sql')}]", **files})) == ["copy-cycle"]


def test_writing_back_into_a_defined_table_is_no_circle():
    files = {
        "a.lineage": TABLES + declared("s/k as k") + "s/t -> k by copy",
        "v.sql": "create table t (x int); insert into t select * from k",
    }
    assert edges([sql("v.sql")], files) == ["s/k/x -> s/t/x", "s/t/x -> s/k/x"]


def test_a_view_over_a_copy_of_its_own_schemas_table_is_no_circle():
    files = {
        "a.lineage": TABLES + declared("mart/k as k") + "s/t -> k by copy",
        "v.sql": "create view v as select * from mart.k; create table t (x int)",
    }
    assert edges([sql("v.sql")], files) == ["mart/k/x -> s/v/x", "s/t/x -> mart/k/x"]


def test_a_view_over_a_copy_of_a_table_that_its_input_only_writes_is_reported():
    files = {
        "lineagec.yaml": f"inputs: [{sql('v.sql')}]",
        "a.lineage": TABLES + declared("mart/k as k") + "s/t -> k by copy",
        "v.sql": "insert into t (x) select net from shop.sales; create view v as select * from mart.k",
    }
    built = compile_files(files)
    assert codes(built) == ["unresolved-lineage"]
    assert "/PostgreSQL/h/d/s/t/x -> /PostgreSQL/h/d/mart/k/x" in edge_lines(built.graph)


def dbt(select):
    """The model `s/m`, whose source is `shop/t`."""
    table = {"database": "d", "depends_on": {"nodes": []}}
    model = table | {"name": "m", "resource_type": "model", "schema": "s", "compiled_code": select}
    source = table | {"name": "t", "resource_type": "source", "schema": "shop"}
    nodes = {
        "nodes": {"model.p.m": model | {"depends_on": {"nodes": ["source.p.t"]}}},
        "sources": {"source.p.t": source},
    }
    return {"manifest.json": json.dumps({"metadata": {"adapter_type": "postgres"}, **nodes})}


DBT = "{dbt: manifest.json, into: /PostgreSQL/h}"


def test_dbt_and_sql_read_each_others_tables():
    script = "create view v as select * from s.m; create table t (x int)"
    files = {"v.sql": script, **dbt("select * from d.shop.t")}
    assert edges([DBT, sql("v.sql", "shop")], files) == ["s/m/x -> shop/v/x", "shop/t/x -> s/m/x"]


def test_dbt_reads_a_copy_and_a_copy_reads_dbt():
    source = TABLES + declared("shop/t as t", "mart/k as k") + "s/m -> k by copy\nshop/sales -> t by copy"
    assert edges([DBT], {"a.lineage": source, **dbt("select * from d.shop.t")}) == [
        "s/m/net -> mart/k/net",
        "shop/sales/net -> shop/t/net",
        "shop/t/net -> s/m/net",
    ]


def test_events_and_datahub_join_the_tables_that_sql_defines():
    datasets = [{"namespace": "postgres://h", "name": f"d.s.{name}"} for name in "ab"]
    event = {"job": {"namespace": "n", "name": "j"}, "inputs": datasets[:1], "outputs": datasets[1:]}
    upstream, entity = ({"name": f"d.s.{name}", "type": "dataset", "platform": "postgres"} for name in "bc")
    files = {
        "lineagec.yaml": f"inputs: [{{openlineage: e.json}}, {{datahub: d.yml}}, {sql('t.sql')}]",
        "e.json": json.dumps(event),
        "d.yml": json.dumps(
            {"version": 1, "lineage": [{"entity": entity, "upstream": [{"entity": upstream}]}]}
        ),
        "t.sql": "create table a (x int); create table b (x int); create table c (x int)",
    }
    built = compile_files(files)
    assert codes(built) == []
    ends = {end.table.path for edge in built.graph.edges for end in (edge.source, edge.target)}
    assert {f"/PostgreSQL/h/d/s/{name}" for name in "abc"} <= ends
    assert "/PostgreSQL/h/d/s/b -> /PostgreSQL/h/d/s/c" in edge_lines(built.graph)


def naming(source, target):
    """For each format that only mentions columns, an input that feeds `u`'s `target` from `t`'s `source`."""
    t, u = ({"namespace": "postgres://h", "name": f"d.s.{name}"} for name in "tu")
    facet = {"columnLineage": {"fields": {target: {"inputFields": [t | {"field": source}]}}}}
    urn = "urn:li:schemaField:(urn:li:dataset:(urn:li:dataPlatform:postgres,d.s.{},PROD),{})".format
    entry = {
        "entity": {"name": "d.s.u", "type": "dataset", "platform": "postgres"},
        "fineGrainedLineages": [{"upstreams": [urn("t", source)], "downstreams": [urn("u", target)]}],
    }
    return {
        "sheet": f"Source Table,Source Column,Target Table,Target Column\nt,{source},u,{target}\n",
        "openlineage": json.dumps({"dataset": u | {"facets": facet}}),
        "datahub": json.dumps({"version": 1, "lineage": [entry]}),
    }


def beside_defined_tables(kind, source, target):
    name = {"sheet": "in.csv", "openlineage": "in.json", "datahub": "in.yml"}[kind]
    return compile_files(
        {
            "lineagec.yaml": f"inputs: [{{{kind}: {name}}}, {sql('t.sql')}]",
            "t.sql": "create table t (x jsonb); create table u (y int)",
            name: naming(source, target)[kind],
        }
    )


@pytest.mark.parametrize("kind", ["sheet", "openlineage", "datahub"])
@pytest.mark.parametrize(("source", "target"), [("gone", "y"), ("x", "gone")])
def test_no_input_keeps_alive_a_column_that_the_sql_lacks(kind, source, target):
    built = beside_defined_tables(kind, source, target)
    assert codes(built) == ["unresolved-lineage"]
    assert "no column `gone`" in built.findings[0].message
    assert [node.name for node in built.graph.nodes() if node.leaf] == ["x", "y"]
    assert edge_lines(built.graph) == []


@pytest.mark.parametrize("kind", ["openlineage", "datahub"])
def test_a_nested_field_is_read_from_the_column_that_the_sql_defines(kind):
    built = beside_defined_tables(kind, "x.city", "y")
    assert codes(built) == []
    assert edge_lines(built.graph) == ["/PostgreSQL/h/d/s/t/x -> /PostgreSQL/h/d/s/u/y"]


RATE = "create function rate(i int) returns int language sql as $$ select i * r from rates $$;"


@pytest.mark.parametrize(
    "call",
    [
        "create view v as select rate(x) as y from t",
        "create view v as select s.RATE(x) as y from t",
        "create view v as select x + rate() as y from t",
        "create procedure p() language sql as $$ insert into v (y) select rate(x) from t $$",
    ],
)
def test_a_call_of_another_inputs_function_is_reported(call):
    files = {"lineagec.yaml": f"inputs: [{sql('v.sql')}, {sql('f.sql')}]", "v.sql": call}
    pure = "create function rate(i int) returns int language sql as $$ select i * 2 $$"
    assert codes(compile_files(files | {"f.sql": pure})) == []  # This also fills the cache.
    built = compile_files(files | {"f.sql": RATE})
    assert [(each.code, each.location.file) for each in built.findings] == [("unresolved-lineage", "v.sql")]
    assert "another input" in built.findings[0].message
    assert any(edge.source.name == "x" for edge in built.graph.edges)


def test_dbt_reports_a_call_of_a_function_that_sql_defines():
    files = {"lineagec.yaml": f"inputs: [{DBT}, {sql('f.sql')}]", "f.sql": RATE}
    built = compile_files(files | dbt("select rate(x) as y from d.shop.t"))
    assert [each.message for each in built.findings] == [
        "`rate` is defined in another input, so what it reads is not known here"
    ]


def test_an_edge_of_a_star_has_the_place_of_the_star():
    script = (
        "create table t (x int);\ncreate view v as\nselect\n*\nfrom t;\ncreate view w as\nselect t.* from t"
    )
    built = compile_files({"lineagec.yaml": f"inputs: [{sql('v.sql')}]", "v.sql": script})
    assert [built.project.sources.place(edge.origin).line for edge in built.graph.edges] == [4, 7]


def landing(namespace, *fields):
    dataset = {"namespace": namespace, "name": "d.s.land", "facets": {"schema": {"fields": fields}}}
    return json.dumps({"dataset": dataset})


@pytest.mark.parametrize(
    ("dialect", "namespace", "into", "fold"),
    [
        ("postgres", "postgres://h:5432", "/PostgreSQL/h/d/s", str.lower),
        ("snowflake", "snowflake://h", "/Snowflake/h/D/S", str.upper),
    ],
)
def test_sql_reads_the_columns_that_events_list(dialect, namespace, into, fold):
    entry = f"{{sql: v.sql, dialect: {dialect}, into: {into}}}"
    files = {
        "lineagec.yaml": f"inputs: [{entry}, {{openlineage: e.json}}]",
        "v.sql": "create view v as select * from land",
        "e.json": landing(namespace, {"name": "x", "type": "int"}, {"name": "y", "type": "int"}),
    }
    built = compile_files(files)
    assert codes(built) == []
    assert [line.replace(f"{into}/", "") for line in edge_lines(built.graph)] == [
        fold("land/x -> v/x"),
        fold("land/y -> v/y"),
    ]


def test_a_schema_with_no_types_may_lack_a_column_that_sql_reads():
    files = {"v.sql": "create view v as select y from land", "e.json": landing("postgres://h", {"name": "x"})}
    found = edges([sql("v.sql"), "{openlineage: e.json}"], files)
    assert found == ["s/land/y -> s/v/y"]


@pytest.mark.parametrize("settings", ["members: [a, b]", f"inputs: [{sql('a/in.sql')}, {sql('b/in.sql')}]"])
def test_the_temporary_tables_of_two_inputs_do_not_cross(settings):
    script = "create temp table w as select x from {0}; create table {0}_out as select x from w"
    files = {f"{name}/in.sql": script.format(name) for name in "ab"}
    if "members" in settings:
        files |= {f"{name}/lineagec.yaml": f"inputs: [{sql('in.sql')}]" for name in "ab"}
    built = compile_files(files | {"lineagec.yaml": settings})
    assert codes(built) == []
    assert {(edge.source.table.name, edge.target.table.name) for edge in built.graph.edges} == {
        *(("a", "w"), ("w", "a_out")),
        *(("b", "w (2)"), ("w (2)", "b_out")),
    }


@pytest.mark.parametrize("order", ["ab", "ba"])
@pytest.mark.parametrize("change", ["drop table t", "alter table t rename to u"])
def test_a_drop_or_a_rename_of_another_inputs_table_is_reported(change, order):
    settings = f"inputs: [{', '.join(sql(f'{name}.sql') for name in order)}]"
    built = compile_files({"lineagec.yaml": settings, "a.sql": "create table t (x int)", "b.sql": change})
    assert [each.message for each in built.findings] == [
        "another input defines `t`, so it stays as it is there"
    ]


def test_a_model_reads_a_model_of_another_dbt_project():
    reading = json.loads(dbt("select * from d.s.m")["manifest.json"])
    model = reading["nodes"]["model.p.m"] | {"name": "n", "depends_on": {"nodes": ["model.p.m"]}}
    other = json.dumps({"metadata": reading["metadata"], "nodes": {"model.q.n": model}})
    files = {"q/manifest.json": other, **dbt("select x from d.shop.t")}
    found = edges([DBT, DBT.replace("manifest", "q/manifest")], files)
    assert found == ["s/m/x -> s/n/x", "shop/t/x -> s/m/x"]
