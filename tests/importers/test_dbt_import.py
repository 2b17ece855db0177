import json

import pytest

from lineagec.model.details import Field, attributes
from lineagec.pipeline import compile_project
from lineagec.project.location import find_project
from tests.support.memory import edge_lines
from tests.support.sql_imports import fact


def node(name, sql=None, parents=(), kind="model", config=None, **more):
    return {
        f"{kind}.p.{name}": {
            "resource_type": kind,
            "name": name,
            "database": "d",
            "schema": "s",
            "relation_name": f'"d"."s"."{name}"',
            "compiled_code": sql,
            "config": config or {},
            "depends_on": {"nodes": list(parents)},
            **more,
        }
    }


RAW = node("raw", kind="seed")
FROM_RAW = ["seed.p.raw"]
EPHEMERAL = node("e", "select id + 1 as n from d.s.raw", FROM_RAW, config={"materialized": "ephemeral"})


def run(workspace, nodes, *options, catalog=None, **more):
    manifest = {"metadata": {"adapter_type": "postgres", "project_name": "p"}, "nodes": nodes, **more}
    workspace.write({"manifest.json": json.dumps(manifest)})
    if catalog:
        entries = {
            key: {"columns": {name: {"type": "int", "index": i} for i, name in enumerate(names.split())}}
            for key, names in catalog.items()
        }
        workspace.write({"catalog.json": json.dumps({"nodes": entries})})
    return workspace.run("import", "dbt", "manifest.json", "-o", "out", *options)


def graph():
    return compile_project(find_project(["out"])).graph


def edges():
    return [line.replace("/PostgreSQL/p/d/s/", "") for line in edge_lines(graph())]


@pytest.mark.parametrize("prefix", ["", "with __dbt__cte__e as (select id + 1 as n from d.s.raw) "])
def test_lineage_runs_through_an_ephemeral_model_to_an_exposure(prefix, workspace):
    model = node(
        "m", prefix + "select * from __dbt__cte__e", ["model.p.e"], columns={"N": {"description": "Next"}}
    )
    exposures = {"exposure.p.kpi": {"name": "kpi", "depends_on": {"nodes": ["model.p.m", "model.p.e"]}}}
    assert "no findings" in run(workspace, model | EPHEMERAL | RAW, exposures=exposures).stdout
    assert sorted(edges()) == ["m -> /Custom Reports/p/kpi", "raw -> /Custom Reports/p/kpi", "raw/id -> m/n"]
    nodes = {each.name: each for each in graph().nodes()}
    assert (fact(nodes["n"].details, Field.DESCRIPTION), nodes["kpi"].role) == ("Next", "report")


def test_the_catalog_names_the_columns_of_a_star_and_a_stale_one_is_reported(workspace):
    nodes = (
        RAW | node("m", "select * from d.s.raw", FROM_RAW) | node("n", "select id from d.s.m", ["model.p.m"])
    )
    result = run(workspace, nodes, catalog={"model.p.m": "id", "model.p.n": "id gone"})
    assert edges() == ["m/id -> n/id", "raw/id -> m/id"]
    assert "where `gone` of `n` came from is not known" in result.stdout
    assert result.stdout.endswith("2 with a source, 0 generated, 1 unknown\n")


def test_a_snapshot_has_dbts_own_columns(workspace):
    config = {"strategy": "timestamp", "unique_key": "id", "updated_at": "at"}
    run(
        workspace,
        RAW | node("h", "select * from d.s.raw", FROM_RAW, "snapshot", config),
        catalog={"seed.p.raw": "id at"},
    )
    assert {"raw/at -> h/dbt_valid_from", "raw/id -> h/dbt_scd_id", "raw/id -> h/id"} <= set(edges())


@pytest.mark.parametrize(
    ("model", "reason"),
    [
        (node("m", None, FROM_RAW), "no compiled SQL"),
        (node("m", "def model(): ...", FROM_RAW, language="python"), "written in Python"),
        (node("m", "select 1\nfrom from from", FROM_RAW), "manifest.json#model.p.m:2:"),
    ],
)
def test_a_model_that_cannot_be_read_is_linked_to_its_parents(model, reason, workspace):
    assert reason in run(workspace, RAW | model).stdout
    assert edges() == ["raw -> m"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("{", "is not JSON"),
        ("[]", "is not a dbt manifest"),
        ('{"nodes": {}, "metadata": {"dbt_schema_version": "x/catalog/v1.json"}}', "is not a dbt manifest"),
        ('{"nodes": {"a": 1}}', "`a` is not what dbt writes"),
    ],
)
def test_what_is_no_manifest_is_refused(text, message, workspace):
    result = workspace.write({"manifest.json": text}).run("import", "dbt", "manifest.json", "-o", "out")
    assert result.exit_code == 2
    assert message in result.stderr


def test_into_and_rename_place_the_tables(workspace):
    nodes = RAW | node("m", "select d.s.raw.id from d.s.raw", FROM_RAW)
    assert "no `x`, only `d` and `s`" in run(workspace, nodes, "--rename", "x=y").stderr
    run(workspace, nodes, "--into", "/Warehouse/db1", "--rename", "s=live")
    assert edges() == ["/Warehouse/db1/d/live/raw/id -> /Warehouse/db1/d/live/m/id"]


@pytest.mark.parametrize("name", ["jaffle-before", "jaffle-after", "snowflake", "sqlserver"])
def test_real_projects_import_whole_and_build(name, shared, workspace):
    result = workspace.run("import", "dbt", shared / "corpus/dbt" / name / "manifest.json", "-o", ".")
    assert "no findings" in result.stdout
    assert result.stdout.endswith(" 0 unknown\n")
    assert workspace.run("build").exit_code == 0


def test_the_diff_of_a_real_pull_request(shared, workspace):
    projects = shared / "corpus/dbt"
    workspace.run("import", "dbt", projects / "jaffle-before/manifest.json", "-o", "before")
    workspace.run(
        "import", "dbt", projects / "jaffle-after/manifest.json", "-o", "after", "--rename", "dev=prod"
    )
    lines = workspace.run("diff", "after", "--against", "before").stdout.splitlines()
    changed = [line.rpartition("/")[2] for line in lines if line.startswith("/")]
    assert changed == ["customers", "int_customer_orders", "int_customer_payments"]


@pytest.mark.parametrize(
    ("hook", "warns"),
    [
        ("insert into {{ var('audit') }} select id from d.s.m", True),
        ("execute 'insert into {{ target.schema }}.audit select id from d.s.m'", True),
        ("{{ archive(this) }}", True),
        ("{% if target.name == 'prod' %} {{ archive(this) }} {% endif %}", True),
        ("grant select on {{ this }} to bi", False),
        ("create index if not exists i on {{ this }} (id); analyze {{ this }}", False),
        ("", False),
    ],
)
def test_a_hook_whose_jinja_may_write_is_reported_once(hook, warns, workspace):
    model = node("m", "select id from d.s.raw", FROM_RAW, config={"post-hook": [{"sql": hook}]})
    result = run(workspace, RAW | model | node("end", kind="operation", raw_sql=hook))
    assert result.output.count("hook of `model.p.m` and `operation.p.end` may write data") == warns
    assert edges() == ["raw/id -> m/id"]


@pytest.mark.parametrize(
    ("hook", "edge"),
    [
        ("insert into audit (k, run) select id, '{{ invocation_id }}' from {{ this }}", "m/id -> audit/k"),
        ("grant select on {{ this }} to bi; update {{this}} set id = id + 1", "m/id -> m/id"),
        ("create table {{ this.schema }}.copy as select * from {{ ref('m') }}", "m/id -> copy/id"),
        (
            "do $$ declare n int; begin select max(id) into n from {{ this }};"
            " insert into marks (top) values (n); end $$",
            "m/id -> marks/top",
        ),
    ],
)
def test_the_sql_of_a_hook_is_read(hook, edge, workspace):
    model = node("m", "select id from d.s.raw", FROM_RAW, config={"post-hook": [{"sql": hook}]})
    assert "no findings" in run(workspace, RAW | model).output
    assert sorted(edges()) == sorted(["raw/id -> m/id", edge])


def test_a_parent_that_only_a_macro_reads_is_reported(workspace):
    result = run(workspace, RAW | node("m", "-- depends_on: d.s.raw\nselect 'a' as k", FROM_RAW))
    assert "`m` depends on `raw`, which its compiled SQL does not read" in result.output


def test_meta_tags_and_owners_become_attributes(workspace):
    meta = {"pii": True, "sla": {"hours": 4}, "teams": ["a", "b"], "none": None, "mapsTo": "B64:x", "": "x"}
    columns = {"id": {"meta": {"class": "key"}, "config": {"tags": ["pk"]}}}
    config = {"meta": {"pii": False}, "tags": "daily", "group": "money"}
    model = node(
        "m", "select id from d.s.raw", FROM_RAW, config=config, meta=meta, tags=["core"], columns=columns
    )
    groups = {"group.p.money": {"name": "money", "owner": {"name": "Ada", "email": "ada@example.com"}}}
    source = node("s", kind="source", source_meta={"owner": "Bo", "tier": 1}, meta={"tier": 2})
    exposures = {"exposure.p.kpi": {"name": "kpi", "owner": {"name": None, "email": "bi@example.com"}}}
    result = run(workspace, model | RAW, groups=groups, sources=source, exposures=exposures)
    assert "no findings" in result.stdout
    found = {each.name: attributes(each.details) for each in graph().nodes() if attributes(each.details)}
    assert found == {
        "m": {
            "group": ("money",),
            "owner": ("Ada",),
            "owner.email": ("ada@example.com",),
            "pii": ("false",),
            "sla.hours": ("4",),
            "teams": ("a", "b"),
            "meta.mapsTo": ('"B64:x"',),
            "tags": ("core", "daily"),
        },
        "id": {"class": ("key",), "tags": ("pk",)},
        "s": {"owner": ("Bo",), "tier": ("2",)},
        "kpi": {"owner": ("bi@example.com",), "owner.email": ("bi@example.com",)},
    }


@pytest.mark.parametrize("has_catalog", [True, False])
def test_flatten_makes_columns_of_the_fields_that_dbt_lists(has_catalog, workspace):
    fields = {"dims.h": {"description": "Height", "data_type": "INT64"}, "dims.w": {}}
    raw = node(
        "raw", kind="seed", relation_name="d.s.raw", columns={"dims": {"description": "Size"}} | fields
    )
    model = node("m", "select dims, dims.h as height from d.s.raw", FROM_RAW, relation_name="d.s.m")
    if has_catalog:
        columns = {"dims": {"type": "STRUCT<`h` INT64, `w` INT64>"}, "dims.h": {"type": "INT64"}}
        workspace.write({"catalog.json": json.dumps({"nodes": {"seed.p.raw": {"columns": columns}}})})
    metadata = {"adapter_type": "bigquery", "project_name": "p"}
    assert "no findings" in run(workspace, raw | model, "--flatten", metadata=metadata).stdout
    assert sorted(line.replace("/BigQuery/p/d/s/", "") for line in edges()) == [
        "raw/dims.h -> m/dims.h",
        "raw/dims.h -> m/height",
        "raw/dims.w -> m/dims.w",
    ]
    leaves = next(each for each in graph().nodes() if each.name == "raw").leaves()
    assert [fact(each.details, Field.DESCRIPTION) for each in leaves] == ["Height", "Size"]
