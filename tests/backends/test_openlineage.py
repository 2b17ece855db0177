"""The target `openlineage`."""

import json
import re
from itertools import pairwise
from pathlib import Path
from uuid import UUID

import pytest
from jsonschema import Draft202012Validator
from referencing import Registry, Resource

from lineagec.version import VERSION
from tests.support.consumers import CONSUMERS
from tests.support.round_trips import PROJECTS, graph_of, lineage, logic, project_folder, succeed

FLOW = """
    resource PostgreSQL {
      h/d/s/a (id)
      h/d/s/b (id)
    }
    PostgreSQL/h/d/s/a -> PostgreSQL/h/d/s/b
    """


def build(workspace, folder="."):
    succeed(workspace, "build", folder, "--target", "openlineage", "--connection", "c", "-o", "out")
    return [json.loads(path.read_bytes()) for path in sorted(Path("out/c.openlineage").iterdir())]


def datasets_in(event):
    return [event["dataset"]] if "dataset" in event else event["inputs"] + event["outputs"]


@pytest.mark.parametrize(
    "setting", ["events: job", "events: run", *(f"consumer: {each}" for each in CONSUMERS)]
)
def test_events_and_each_facet_fit_the_vendors_schemas(workspace, shared, setting):
    schemas = [
        json.loads(path.read_bytes()) for path in (shared / "formats/openlineage-spec").rglob("*.json")
    ]
    registry = Registry().with_resources((each["$id"], Resource.from_contents(each)) for each in schemas)
    folder = project_folder(workspace, "awkward")
    workspace.write({"awkward/lineagec.yaml": f"openlineage: {{{setting}}}"})
    seen = set()
    for event in build(workspace, folder):
        parts = [(event, event["schemaURL"]), (event, event["schemaURL"].partition("#")[0])]
        for owner in [*datasets_in(event), event.get("job", {"facets": {}})]:
            parts += [(facet, facet["_schemaURL"]) for facet in owner["facets"].values()]
        for part, url in parts:
            Draft202012Validator({"$ref": url}, registry=registry).validate(part)
            seen.add(url.rpartition("/")[2])
    assert {"ColumnLineageDatasetFacet", "SchemaDatasetFacet", "DocumentationJobFacet"} < seen
    assert {name for name in seen if "Event" in name} == (
        {"JobEvent", "DatasetEvent"} if setting == "events: job" else {"RunEvent"}
    )


@pytest.mark.parametrize("name", PROJECTS)
def test_lineage_rebuilt_from_the_events_is_the_graphs(workspace, name):
    graph = graph_of(folder := project_folder(workspace, name))
    events = build(workspace, folder)
    nodes = {tuple(each.name for each in node.ancestry()): node for node in graph.nodes()}
    tables = {
        (each["namespace"], each["name"]): nodes[tuple(level["name"] for level in levels)]
        for each in (event["dataset"] for event in events if "dataset" in event)
        if (levels := each["facets"]["hierarchy"]["hierarchy"])
    }
    rebuilt = set()
    for event in (each for each in events if "job" in each):
        inputs = {
            (each["namespace"], each["name"]): tables[each["namespace"], each["name"]]
            for each in event["inputs"]
        }
        for output in event["outputs"]:
            table = tables[output["namespace"], output["name"]]
            fields = output["facets"].get("columnLineage", {"fields": {}})["fields"]
            rebuilt |= {f"{each.path} -> {table.path}" for each in inputs.values() if not fields}
            rebuilt |= {
                f"{inputs[each['namespace'], each['name']].children[each['field']].path} "
                f"{'->' if way['type'] == 'DIRECT' else '-FILTER->'} {table.children[column].path}"
                for column, entry in fields.items()
                for each in entry["inputFields"]
                for way in each["transformations"]
            }
    assert rebuilt == lineage(graph) != set()


@pytest.mark.parametrize("name", PROJECTS)
def test_the_events_import_back(workspace, name):
    before = graph_of(folder := project_folder(workspace, name))
    build(workspace, folder)
    assert "no findings" in succeed(workspace, "import", "openlineage", "out/c.openlineage", "-o", "back")
    after = graph_of("back")
    assert (lineage(after), logic(after)) == (lineage(before), logic(before))


@pytest.mark.parametrize(
    ("resource", "path", "namespace", "name"),
    [
        ("PostgreSQL", "h/d/s/t", "postgres://h:5432", "d.s.t"),
        ("MSSQL", '"h:1500"/d/s/t', "mssql://h:1500", "d.s.t"),
        ("Teradata", "h/d/t", "teradata://h:1025", "d.t"),
        ("Oracle", "ORCL/HR/T", "oracle://ORCL:1521", "ORCL.HR.T"),
        ("Snowflake", "org-acc/D/S/T", "snowflake://org-acc", "D.S.T"),
        ("BigQuery", "any/p/d/t", "bigquery", "p.d.t"),
        ("Kafka", "h/a.b", "kafka://h:9092", "a.b"),
        ("Filesystem", "localhost/in/a.csv", "file", "/in/a.csv"),
        ("Filesystem", '"s3://b"/in/a.csv', "s3://b", "in/a.csv"),
        ("Custom Reports", "h/f/r", "Custom Reports", "h/f/r"),
    ],
)
def test_names_follow_the_conventions(workspace, resource, path, namespace, name):
    workspace.write({"p.lineage": f'resource "{resource}" {{\n{path} (id)\n}}'})
    [event] = build(workspace)
    assert (event["dataset"]["namespace"], event["dataset"]["name"]) == (namespace, name)


def test_the_time_is_the_settings_then_the_environments_then_fixed(workspace, monkeypatch):
    monkeypatch.delenv("SOURCE_DATE_EPOCH", raising=False)
    workspace.write({"p.lineage": FLOW})
    assert build(workspace)[0]["eventTime"] == "1970-01-01T00:00:00Z"
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "86400")
    assert build(workspace)[0]["eventTime"] == "1970-01-02T00:00:00Z"
    workspace.write({"lineagec.yaml": "openlineage: {time: '2025-01-31T09:00:00+01:00'}"})
    assert build(workspace)[0]["eventTime"] == "2025-01-31T08:00:00Z"
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "today")
    assert workspace.run("build", "--target", "openlineage").exit_code == 2


def test_run_events_name_their_engine_and_take_the_settings(workspace):
    settings = "openlineage: {events: run, job_namespace: etl, namespaces: {/PostgreSQL/h: 'postgres://x:1'}}"
    workspace.write({"p.lineage": FLOW, "lineagec.yaml": settings})
    start, complete = build(workspace)
    assert (start["eventType"], complete["eventType"]) == ("START", "COMPLETE")
    assert (start["job"]["namespace"], start["inputs"][0]["namespace"]) == ("etl", "postgres://x:1")
    engine = complete["run"]["facets"]["processing_engine"]
    assert (engine["name"], engine["version"]) == ("lineagec", VERSION)


@pytest.mark.parametrize(
    ("old", "new", "same"),
    [
        ("b (id, n)", "b (n, id)", True),
        ("a (id, n)", "a (id, n, unused)", True),
        ("id <- id, n", "id <- n, id", True),
        ("id <- id, n", "id <- id", False),
        ("n <- n", "n <- id", False),
        ("id + n", "id - n", False),
        ("h/d/s/a", "h/d/s/c", False),
    ],
)
def test_a_runs_id_changes_when_its_lineage_does(workspace, old, new, same):
    source = """
        resource PostgreSQL {
          h/d/s/a (id, n)
          h/d/s/b (id, n)
        }
        PostgreSQL/h/d/s/a -> PostgreSQL/h/d/s/b by none {
          id <- id, n = "id + n"
          n <- n
        }
        """
    ids = []
    for text in (source, source.replace(old, new)):
        workspace.write({"p.lineage": text, "lineagec.yaml": "openlineage: {events: run}"})
        [one] = {UUID(event["run"]["runId"]) for event in build(workspace)}
        ids.append(one)
    assert (ids[0] == ids[1]) is same


@pytest.mark.parametrize(
    ("files", "words"),
    [
        ({"lineagec.yaml": "openlineage: {consumer: datahub, events: job}"}, "DataHub needs run events"),
        ({"lineagec.yaml": "openlineage: {consumer: ../roles}"}, "must be `marquez`"),
        ({"lineagec.yaml": "openlineage: {time: 2025-01-31}"}, "with its zone"),
        ({"lineagec.yaml": "openlineage: {namespaces: {/PostgreSQL/g: x}}"}, "unknown-node"),
        ({"q.lineage": "resource PostgreSQL {\nh/d/x.y/z (id)\nh/d/x/y.z (id)\n}"}, "both be `d.x.y.z`"),
    ],
)
def test_mistakes_stop_the_build(workspace, files, words):
    result = workspace.write({"p.lineage": FLOW, **files}).run("build", "--target", "openlineage")
    assert result.exit_code == 1
    assert words in result.output


def test_a_table_that_lost_its_flow_to_an_error_is_not_also_said_to_be_left_out(workspace):
    workspace.write(
        {"p.lineage": FLOW.replace("-> ", "-> -> "), "lineagec.yaml": "openlineage: {events: run}"}
    )
    output = workspace.run("build", "--target", "openlineage").output
    assert "error[syntax]" in output
    assert "not-exported" not in output


def test_what_is_left_out_is_counted(workspace):
    more = """
        resource Pentaho {
          p/f/j (x)
        }
        PostgreSQL/h/d/s/b/id -> Pentaho/p/f/j/x
        PostgreSQL/h/d/s/b -filter-> PostgreSQL/h/d/s/a by whole
        """
    output = succeed(
        workspace.write({"p.lineage": FLOW, "q.lineage": more}), "build", "--target", "openlineage"
    )
    assert "leaves out 1 edge: lineage that ends inside a job" in output
    assert "leaves out 1 edge detail" in output


@pytest.mark.parametrize("target", ["openlineage", "sheet"])
@pytest.mark.parametrize(
    ("flows", "is_lost"),
    [
        (["p/x", "p/y"], True),
        (["p/x", "p/y", "p/x"], True),
        (["p/x", "p/y", "p/x", "PostgreSQL/h/d/s/b/id"], False),
        (["p/scratch/z"], True),
    ],
)
def test_lineage_that_never_leaves_a_job_is_counted_once(workspace, target, flows, is_lost):
    job = """
        resources:
          Etl:
            template: none
            roles: {Procedure: job, Table: dataset}
            nodes:
              p[Procedure]: {as: p, columns: {x: {type: Field}, y: {type: Field}}}
              p/scratch[Table]: {columns: {z: {type: Column}}}
        """
    route = "".join(f"{start} -> {end}\n" for start, end in pairwise(["PostgreSQL/h/d/s/a/id", *flows]))
    workspace.write({"p.lineage": FLOW, "job.lineage.yaml": job, "route.lineage": route})
    output = succeed(workspace, "build", "--target", target)
    assert re.findall(r"(\d+) edges?: lineage that ends inside a job", output) == (["1"] if is_lost else [])
