"""`lineagec import openlineage`"""

import json

import pytest

from tests.support.round_trips import graph_of, lineage, logic, succeed

PG = "postgres://h:5432"


def dataset(name, namespace=PG, **facets):
    return {"namespace": namespace, "name": f"d.s.{name}" if namespace == PG else name, "facets": facets}


def field(table, name, *types):
    return {**dataset(table), "field": name, "transformations": [{"type": each} for each in types]}


def event(inputs, outputs, run=None):
    return {
        "job": {"namespace": "n", "name": "j"},
        "run": {"runId": run},
        "inputs": inputs,
        "outputs": outputs,
    }


def imported(workspace, events, *options):
    workspace.write({"e.json": events if isinstance(events, str) else json.dumps(events)})
    output = succeed(workspace, "import", "openlineage", "e.json", "-o", "out", *options)
    edges = lineage(graph_of("." if options else "out"))
    return {line.replace("/PostgreSQL/h/d/s/", "") for line in edges}, output


COLUMNS = {
    "fields": {
        "x": {"inputFields": [field("a", "x", "DIRECT"), field("a", "k", "INDIRECT")]},
        "y": {"inputFields": [field("a", "y")], "transformationDescription": "sum"},
    },
    "dataset": [field("b", "f", "INDIRECT")],
}
WHOLE = event([dataset("a")], [dataset("t")])


def test_column_lineage_replaces_table_lineage_where_there_is_any(workspace):
    inputs = [dataset(name) for name in "abc"]
    events = [event(inputs, [dataset("t")], "1"), event([], [dataset("t", columnLineage=COLUMNS)], "1")]
    assert imported(workspace, events)[0] == {
        "a/x -> t/x",
        "a/y -> t/y",
        "a/k -FILTER-> t/x",
        "b/f -FILTER-> t/x",
        "b/f -FILTER-> t/y",
        "c -> t",
    }
    assert logic(graph_of("out")) == {"/PostgreSQL/h/d/s/t/y": {"sum"}}


def test_runs_of_one_job_do_not_cross(workspace):
    events = [WHOLE, event([dataset("b"), dataset("u")], [dataset("u")])]
    assert imported(workspace, "\n".join(map(json.dumps, events)))[0] == {"a -> t", "b -> u", "u -> u"}


@pytest.mark.parametrize(
    ("namespace", "name", "path", "warns"),
    [
        ("mysql://h:3307", "d.t", "/MySQL/h:3307/d/t", False),
        ("oracle://h:1521", "ORCL.HR.T", "/Oracle/ORCL/HR/T", False),
        ("kafka://h:9092", "a.b", "/Kafka/h/a.b", False),
        ("s3a://b", "/in/a.csv", "/Filesystem/b/in/a.csv", False),
        ("gs://b", "in/a.csv", '/Filesystem/"gs://b"/in/a.csv', False),
        ("redshift://c.r:5439", "d.s.t", "/Redshift/c.r/d/s/t", False),
        ("unitycatalog://h", "c.s.t", "/Databricks/h/c/s/t", False),
        ("file", "/in/a.csv", "/Filesystem/localhost/in/a.csv", False),
        ("trino://h:1", "c.s.t", '/OpenLineage/"trino://h:1"/c.s.t', False),
        ("mssql://h", "t", '/OpenLineage/"mssql://h"/t', True),
    ],
)
def test_datasets_are_placed_by_the_conventions(workspace, namespace, name, path, warns):
    edges, output = imported(workspace, event([dataset(name, namespace)], [dataset("t")]))
    assert edges == {f"{path} -> t"}
    assert ("unresolved-lineage" in output) == warns


def test_two_datasets_never_share_a_node(workspace):
    inputs = [dataset("O.S.T", "oracle://one"), dataset("O.S.T", "oracle://two")]
    edges, output = imported(workspace, event(inputs, [dataset("/a", "file"), dataset("/a/b", "file")]))
    assert len(edges) == 4
    assert "the path of another dataset" in output


def test_names_resolve_in_a_project(workspace):
    workspace.write({"p.lineage": "resource Dwh[PostgreSQL] {\nh/d/s/A[View] (id)\n}"})
    assert imported(workspace, WHOLE, "--project", ".")[0] == {"/Dwh/h/d/s/A -> /Dwh/h/d/s/t"}


@pytest.mark.parametrize(
    "bad", [3, {"job": "j"}, event([{"name": "x"}], []), event([dataset("\ud800")], []), event([None], [])]
)
def test_a_bad_event_is_located_and_the_rest_goes_on(workspace, bad):
    edges, output = imported(workspace, f"[{json.dumps(WHOLE)},\n{json.dumps(bad)}]")
    assert edges == {"a -> t"}
    assert "e.json:2:1" in output


@pytest.mark.parametrize(
    "text", ["", "[]", "{}", "[" * 5000, json.dumps([WHOLE])[:-1], json.dumps(WHOLE) + "\n{"], ids=len
)
def test_bad_files_write_nothing(workspace, text):
    result = workspace.write({"e.json": text}).run("import", "openlineage", "e.json", "-o", "out")
    assert result.exit_code == 1
    assert "invalid-input" in result.output


def test_captured_events_import_and_build(workspace, shared):
    succeed(workspace, "import", "openlineage", shared / "corpus/openlineage", "-o", "out")
    edges = {line.replace("/Filesystem/localhost/tmp/cll_test/", "") for line in lineage(graph_of("out"))}
    assert {"cll_source2/c -> tbl1/agg", "cll_source2/a -FILTER-> tbl1/agg"} < edges
    assert len([line for line in edges if " -> " in line]) == 19
    succeed(workspace, "build", "out")


@pytest.mark.parametrize("both_ways", [False, True])
def test_symlinks_join_a_tables_files_to_its_name(both_ways, workspace):
    files = dataset("wh/t", "s3://b", symlinks={"identifiers": [dataset("t")]})
    table = dataset("t", symlinks={"identifiers": [dataset("/wh/t", "s3a://b")] * both_ways})
    events = [event([dataset("a")], [files]), event([table], [dataset("u")])]
    assert imported(workspace, events)[0] == {"a -> t", "t -> u"}


def test_a_symlink_that_no_event_lists_renames_nothing(workspace):
    linked = dataset("t", symlinks={"identifiers": [dataset("other"), {"name": "", "namespace": ""}]})
    assert imported(workspace, [event([dataset("a")], [linked])])[0] == {"a -> t"}


@pytest.mark.parametrize(
    ("namespace", "tables", "columns"),
    [("snowflake://a", 1, 1), ("postgres://h", 1, 1), ("bigquery", 2, 2), ("kafka://h", 2, 2)],
)
def test_case_counts_only_where_the_platform_keeps_it(workspace, namespace, tables, columns):
    def spelled(name):
        return {"dataset": dataset(name, namespace, schema={"fields": [{"name": name[-1]}]})}

    workspace.write({"e.json": json.dumps([spelled("D.S.T"), spelled("d.s.t")])})
    succeed(workspace, "import", "openlineage", "e.json", "-o", "out")
    leaves = [node for node in graph_of("out").nodes() if node.leaf]
    assert (len({leaf.table for leaf in leaves}), len(leaves)) == (tables, columns)


def test_a_schema_with_a_name_in_two_cases_has_two_columns(workspace):
    source = dataset("a", schema={"fields": [{"name": "x"}, {"name": "X"}, {"name": "y"}]})
    fields = {"p": {"inputFields": [field("a", "X"), field("A", "Y")]}}
    events = [event([source], [dataset("t", columnLineage={"fields": fields})])]
    assert imported(workspace, events)[0] == {"a/X -> t/p", "a/y -> t/p"}


@pytest.mark.parametrize("link", [dataset("u"), dataset("wh/t", "s3://b")])
def test_two_listed_tables_are_not_merged_in_silence(workspace, link):
    one, other = (dataset(name, symlinks={"identifiers": [link]}) for name in "tu")
    _, output = imported(workspace, [event([dataset("a")], [one]), event([other], [dataset("z")])])
    assert "a symlink makes them one dataset" in output


def test_an_empty_input_is_reported_beside_a_broken_one(workspace):
    settings = "inputs: [{openlineage: a.json}, {openlineage: b.json}]"
    output = workspace.write({"lineagec.yaml": settings, "a.json": "{", "b.json": "[]"}).run("check").output
    assert all(words in output for words in ("this is not JSON", "there is no event"))
