"""The templates that apply only where a resource or an input fits them."""

import json

import pytest

from lineagec.formats.openlineage import dataset_name
from tests.support.memory import codes, compile_files, edge_lines, node_types
from tests.support.round_trips import graph_of, succeed

TABLES = "resource PostgreSQL {\n  h/d/s/p as p (x)\n  h/d/s/q as q (x)\n}\n"
SQL = "create table a (x int); create view b as select x from a;"


def shapes(graph):
    return {each.name: (each.type, each.template.form) for each in graph.resources}


@pytest.mark.parametrize(
    ("technology", "path", "types"),
    [
        ("Mainframe", "SYSA/PROD.DATA/CUSTOMER", "LPAR/Library/Data Set/Record Field"),
        ("Mainframe", "SYSA/PROD.CUSTOMER", "LPAR/Data Set/Record Field"),
        ("Mainframe", "SYSA/NIGHTLY[Job]/STEP01", "LPAR/Job/Step/Field"),
        ("Excel", "files/finance/plan.xlsx[Workbook]/Q1", "Server/Directory/Workbook/Sheet/Column"),
        ("Python", "host/etl/load.py", "Server/Directory/Script/Field"),
        ("Shell", "host/load.sh", "Server/Script/Field"),
        ("REST API", "api.example.com/v1/orders", "Server/Path/Endpoint/Field"),
        ("Redshift", "c.eu-west-1/d/s/t", "Server/Database/Schema/Table/Column"),
        ("Databricks", "host/main/s/t", "Server/Database/Schema/Table/Column"),
        ("Databricks", "host/Shared[Folder]/load", "Server/Folder/Notebook/Field"),
    ],
)
def test_a_resource_that_fits_has_its_types_inferred(technology, path, types):
    source = f'{TABLES}resource "{technology}" {{\n  {path} as t (x)\n}}\np -> t'
    compilation = compile_files({"m.lineage": source})
    assert codes(compilation) == []
    assert "/".join(node.type for node in compilation.graph.edges[0].target.ancestry()[1:]) == types


@pytest.mark.parametrize(
    ("technology", "body", "flow"),
    [
        ("Excel", "d[Realm]/a[Set] as a (x[Item])", "a -> p"),
        ("Redshift", "d[Database]/s[Schema]/a[Table] as a (x[Column])", "a -> p"),
        ("Redshift", "h[Server]/d[Database] as d", "d -> p by whole"),
        ("Shell", "h[Server]/a[Directory] as a (x[Script])", "a -> p"),
        ("Shell", "h[Server]/a as a {\n    like = p\n  }", "a -> q"),
        ("Excel", "a as a {\n    like = p\n  }", "a -> q"),
        ("Python", "holds = jobs\n  h[Server]/a[Script] as a (x[Field])", "a -> p"),
        ("Excel", "layer = Logical\n  h[Server]/w[Workbook]/a[Sheet] as a (x[Column])", "a -> p"),
    ],
)
def test_a_resource_that_does_not_fit_is_free_form_with_a_warning(technology, body, flow):
    warned, on_purpose = (
        compile_files({"m.lineage": f"{TABLES}resource {technology} {{\n  {said}{body}\n}}\n{flow}"})
        for said in ("", "template = none\n  ")
    )
    assert (codes(warned), codes(on_purpose)) == (["no-template"], [])
    assert shapes(warned.graph) == shapes(on_purpose.graph)
    assert edge_lines(warned.graph) == edge_lines(on_purpose.graph) != []
    assert [(node.kind, node.role) for node in warned.graph.walk()] == [
        (node.kind, node.role) for node in on_purpose.graph.walk()
    ]


def test_a_source_that_leans_on_inference_is_told_what_is_out_of_place():
    compilation = compile_files({"m.lineage": "resource Redshift {\n  h/d/s/t[Tabel] (x)\n}"})
    assert [(each.code, each.hint) for each in compilation.findings] == [
        ("invalid-hierarchy", "did you mean `Table`?")
    ]


@pytest.mark.parametrize(
    ("dialect", "into", "shape"),
    [
        ("redshift", "/Redshift/h/d/s", ("Redshift", "template")),
        ("postgres", "/Redshift/h/d/s", ("Redshift", "template")),
        ("databricks", "/Lake/h/d/s", ("Databricks", "template")),
        ("databricks", "/Lake[Custom Database]/h/d/s", ("Custom Database", "template")),
        ("redshift", "/Redshift/d/s", ("Redshift", "levels")),
        ("mysql", "/Databricks/h/d", ("MySQL", "template")),
        ("db2", "/Mainframe/h/d/s", ("DB2", "template")),
        ("postgres", "/Excel/h/d/s", ("PostgreSQL", "template")),
    ],
)
def test_into_takes_a_template_by_its_name_only_if_it_fits(dialect, into, shape, workspace):
    workspace.write({"a.sql": SQL})
    succeed(workspace, "import", "sql", "a.sql", "--dialect", dialect, "--into", into, "-o", "p")
    assert list(shapes(graph_of("p")).values()) == [shape]


def test_a_sheet_takes_a_template_by_its_name_only_if_it_fits(workspace):
    workspace.write({"s.csv": "source table,source column,target table,target column\na,x,b,x\n"})
    succeed(
        workspace, "import", "sheet", "s.csv", "--from", "/Mainframe/SYSA", "--into", "/Excel/b", "-o", "p"
    )
    assert shapes(graph_of("p")) == {"Mainframe": ("Mainframe", "template"), "Excel": ("Excel", "levels")}


def test_links_take_a_template_only_if_they_end_at_its_columns(workspace):
    workspace.write({"links.csv": '"/Excel/h/b.xlsx/S/x","/Redshift/h/d/s/t/x"\n'})
    succeed(workspace, "import", "manta", "links.csv", "-o", "p")
    assert shapes(graph_of("p")) == {"Excel": ("Excel", "levels"), "Redshift": ("Redshift", "template")}


@pytest.mark.parametrize(
    ("project", "resource"),
    [("", "Redshift"), ('resource "Custom Database" {\n  shop/d/s/t\n}', "Custom Database")],
)
def test_dbt_goes_to_the_adapters_technology_unless_the_project_has_it_elsewhere(
    project, resource, workspace
):
    model = {"resource_type": "model", "name": "t", "database": "d", "schema": "s", "alias": "t"}
    model |= {
        "unique_id": "model.shop.t",
        "compiled_code": "select 1 as x",
        "config": {"materialized": "table"},
    }
    version = "https://schemas.getdbt.com/dbt/manifest/v12.json"
    metadata = {"adapter_type": "redshift", "project_name": "shop", "dbt_schema_version": version}
    manifest = json.dumps({"metadata": metadata, "nodes": {"model.shop.t": model}, "sources": {}})
    settings = "inputs: [{dbt: manifest.json}]"
    workspace.write({"manifest.json": manifest, "m.lineage": project, "lineagec.yaml": settings})
    assert f"/{resource}/shop/d/s/t/x" in node_types(graph_of("."))


@pytest.mark.parametrize(
    ("technology", "path", "name"),
    [
        ("Redshift", "c.eu-west-1/d/s/t", ("redshift://c.eu-west-1:5439", "d.s.t")),
        ("Databricks", "host/main/s/t", ("unitycatalog://host", "main.s.t")),
        ("Filesystem", "lake[Bucket]/in/a.csv", ("s3://lake", "in/a.csv")),
        ("Filesystem", '"s3://lake"[Bucket]/in/a.csv', ("s3://lake", "in/a.csv")),
        ("Filesystem", '"gs://lake"[Bucket]/in/a.csv', ("gs://lake", "in/a.csv")),
    ],
)
def test_the_names_in_openlineage(technology, path, name):
    graph = compile_files({"m.lineage": f"resource {technology} {{\n  {path} (x)\n}}"}).graph
    assert [dataset_name(node, {}) for node in graph.nodes() if node.is_table] == [name]


def test_events_join_what_a_project_keeps_under_other_names(workspace):
    source = """
        resource Filesystem {
          "s3://lake"[Bucket]/a.csv[File]
        }
        resource OpenLineage {
          levels = ["Folder*", Table, Column]
          "redshift://c:5439"/d.s.t[Table]
        }
        """
    event = {
        "job": {"namespace": "etl", "name": "j"},
        "inputs": [{"namespace": "s3://lake", "name": name} for name in ("a.csv", "new.csv")],
        "outputs": [{"namespace": "redshift://c:5439", "name": name} for name in ("d.s.t", "d.s.new", "s.u")],
    }
    settings = "inputs: [{openlineage: e.json}]"
    compilation = compile_files({"m.lineage": source, "e.json": json.dumps(event), "lineagec.yaml": settings})
    assert codes(compilation) == []
    assert {node.path for node in compilation.graph.nodes() if node.role == "dataset"} == {
        '/Filesystem/"s3://lake"/a.csv',
        '/Filesystem/"s3://lake"/new.csv',
        '/OpenLineage/"redshift://c:5439"/d.s.t',
        '/OpenLineage/"redshift://c"/s.u',
        "/Redshift/c/d/s/new",
    }


@pytest.mark.parametrize(
    ("project", "path"),
    [
        ("", "/Databricks/PROD/c/s/t"),
        (
            'resource DataHub {\n  levels = ["Folder*", Table, Column]\n  databricks/PROD/c.s.t[Table]\n}',
            "/DataHub/databricks/PROD/c.s.t",
        ),
    ],
)
def test_datahub_goes_to_the_platforms_technology_unless_the_project_has_it_elsewhere(project, path):
    entity = {"type": "dataset", "env": "PROD", "platform": "databricks"}
    entry = {"entity": {**entity, "name": "c.s.t"}, "upstream": [{"entity": {**entity, "name": "c.s.u"}}]}
    files = {"m.lineage": project, "d.yml": json.dumps({"version": 1, "lineage": [entry]})}
    graph = compile_files({**files, "lineagec.yaml": "inputs: [{datahub: d.yml}]"}).graph
    assert [edge.target.path for edge in graph.edges] == [path]
