"""The events that `openlineage.consumer` picks."""

import json
import os
import shutil
import subprocess
from pathlib import Path
from zipfile import ZipFile

import pytest

from lineagec.bundled import SCHEMAS
from lineagec.formats.openlineage_consumers import consumer_names
from lineagec.model.details import Field, field_values
from tests.support.catalogues import SHOP, build, errors, left_out, read
from tests.support.consumers import CONSUMERS, column_links, fields_of, table_links
from tests.support.round_trips import PROJECTS, graph_of, lineage, logic, project_folder, succeed
from tests.support.workspace import REPOSITORY


def built_for(workspace, consumer, tables, flows=(), more=""):
    """`tables` are those of one PostgreSQL resource. Returns the findings and the COMPLETE events."""
    source = json.dumps({"resources": {"P": {"type": "PostgreSQL", "nodes": tables}}, "flows": list(flows)})
    findings, folder = build(
        workspace, "openlineage", f"openlineage: {{consumer: {consumer}, {more}}}", source
    )
    return findings, [event for event in read(folder, "*.json") if event["eventType"] == "COMPLETE"]


def table(name, *columns, **more):
    return {f"h/d/s/{name}": {"as": name, "columns": list(columns), **more}}


JOB = {"h/d/s/job": {"type": "Procedure", "as": "job"}}


def events_of(workspace, project, setting):
    folder = shutil.copytree(
        project_folder(workspace, project), "copy", ignore=shutil.ignore_patterns("build")
    )
    with Path(folder, "lineagec.yaml").open("a") as settings:
        settings.write(f"\nopenlineage: {{{setting}}}\n")
    succeed(workspace, "build", folder, "--target", "openlineage", "--connection", "c")
    return Path(folder, "build/c.openlineage")


def assert_imports_back(workspace, project, events):
    assert "no findings" in succeed(workspace, "import", "openlineage", events, "-o", "../back")
    before, after = graph_of(project), graph_of("../back")
    assert (lineage(after), logic(after)) == (lineage(before), logic(before))
    return after


def test_the_schema_lists_the_files_and_each_has_a_stand_in():
    schema = json.loads((SCHEMAS / "project.schema.json").read_bytes())
    listed = schema["properties"]["openlineage"]["properties"]["consumer"]["enum"]
    assert sorted(listed) == consumer_names() == sorted(CONSUMERS)


@pytest.mark.parametrize("consumer", CONSUMERS)
@pytest.mark.parametrize("project", ["awkward", "retail"])
def test_each_consumers_events_import_back(workspace, project, consumer):
    assert_imports_back(workspace, "copy", events_of(workspace, project, f"consumer: {consumer}"))


def test_what_was_added_for_a_consumer_is_not_imported(workspace):
    _, folder = build(workspace, "openlineage", "openlineage: {consumer: openmetadata}", SHOP)
    nodes = list(assert_imports_back(workspace, ".", folder).nodes())
    assert {text for node in nodes for text in field_values(node.details, Field.DATATYPE)} == {"int", "text"}
    assert [node.name for node in nodes if node.generated] == ["facts.at"]


@pytest.mark.parametrize("setting", ["consumer: openmetadata", "events: run", ""])
def test_openmetadatas_own_parsers_take_only_its_events(workspace, setting):
    if not (environment := os.environ.get("LINEAGEC_TEST_OPENMETADATA")):
        pytest.skip("set LINEAGEC_TEST_OPENMETADATA to an environment with OpenMetadata, as .ci/run does")
    events = []
    for project in PROJECTS:
        events += read(events_of(workspace, project, setting), "*.json")
        shutil.rmtree("copy")
    command = [Path(environment, "bin/python"), REPOSITORY / "tests/tools/openmetadata/parse.py"]
    objections = json.loads(subprocess.check_output(command, input=json.dumps(events).encode()))
    assert len(objections) == len(events) > 0
    if setting == "consumer: openmetadata":
        assert [each for each in objections if each] == []
    elif setting:
        assert {parser for each in objections for parser in each} == {"api"}  # A column has no type.
    else:
        assert all(each.keys() == {"connector", "api"} for each in objections)


def test_the_zip_for_watsonx_has_the_job_and_dataset_events_and_imports_back(workspace):
    _, folder = build(workspace, "openlineage")
    default = {file.name: file.read_bytes() for file in folder.iterdir()}
    archive = folder.with_name("c.openlineage.zip")
    assert not archive.exists()
    build(workspace, "openlineage", "openlineage: {consumer: watsonx}")
    first = archive.read_bytes()
    with ZipFile(archive) as members:
        assert {name: members.read(name) for name in members.namelist()} == default
    build(workspace, "openlineage", "openlineage: {consumer: watsonx}")
    assert archive.read_bytes() == first
    assert_imports_back(workspace, ".", archive)


@pytest.mark.parametrize(("consumer", "runs"), [("openmetadata", 2), ("dataplex", 2), ("marquez", 1)])
def test_tables_that_are_not_joined_stay_apart_where_a_run_would_join_them(workspace, consumer, runs):
    tables = JOB | table("a", "x") | table("b", "x") | table("c", "y") | table("e", "y")
    flows = [{"from": "a", "to": "b", "via": "job"}, {"from": "c", "to": "e", "via": "job"}]
    _, events = built_for(workspace, consumer, tables, flows)
    assert len({event["run"]["runId"] for event in events}) == runs
    assert {event["job"]["name"] for event in events} == {"P/h/d/s/job"}
    assert len({link for event in events for link in table_links(event)}) == 4 // runs


def test_two_jobs_between_the_same_tables_are_a_loss_in_openmetadata(workspace):
    flows = [
        {"from": "a", "to": "b", "via": "job", "map": "none", "columns": {"x": "x"}},
        {"from": "a/y", "to": "b/y"},
    ]
    tables = JOB | table("a", "x", "y") | table("b", "x", "y")
    assert left_out(built_for(workspace, "openmetadata", tables, flows)[0]) == ["1 table edge"]
    assert left_out(built_for(workspace, "marquez", tables, flows)[0]) == []


WIDE = [f"c{number}" for number in range(1001)]
LARGE = {
    "columns": (table("a", *WIDE) | table("b", *WIDE), [{"from": "a", "to": "b"}]),
    "sources": (
        table("a", *WIDE[:10]) | table("f", *WIDE) | table("b", "x"),
        [
            {"from": "a", "to": "b", "map": "none", "columns": {"x": {"from": WIDE[:10], "logic": "sum"}}},
            {"from": [f"f/{name}" for name in WIDE], "to": "b/x", "type": "filter"},
        ],
    ),
    "tables": (
        JOB | {f"h/d/s/{name}": {"as": name} for name in WIDE[:64]},
        [{"from": WIDE[:32], "to": WIDE[32:64], "via": "job", "map": "whole"}],
    ),
    "bytes": (
        table("a", "x", description="x" * 2_600_000)
        | table("c", "x", description="y" * 2_600_000)
        | table("b", "x"),
        [{"from": ["a/x", "c/x"], "to": "b/x"}],
    ),
}


@pytest.mark.parametrize("over", LARGE)
def test_a_job_over_dataplexs_limits_is_divided_and_loses_nothing(workspace, over):
    _, events = built_for(workspace, "dataplex", *LARGE[over])
    assert len({event["run"]["runId"] for event in events}) == len(events) == 2
    for event in events:
        assert max(len(table_links(event)), len(column_links(event))) <= 1000
        assert len(json.dumps(event)) <= 5_000_000
    back = assert_imports_back(workspace, ".", "build/c.openlineage")
    assert not any(node.generated for node in back.nodes())


@pytest.mark.parametrize(
    ("source", "more", "words"),
    [
        (table("a", "x", description="é" * 850_000), "", "over the 5,000,000 bytes"),
        (table("a", "x"), f"namespaces: {{/P/h/d/s/a: {'n' * 4000}}}", "and Dataplex takes 4,000"),
    ],
    ids=["bytes", "name"],
)
def test_what_cannot_be_divided_stops_the_build(workspace, source, more, words):
    findings, _ = built_for(workspace, "dataplex", source | table("b", "x"), [{"from": "a", "to": "b"}], more)
    assert errors(findings) == ["limit-exceeded"]
    assert words in findings[0]["message"]


def test_marquez_gets_the_namespaces_that_it_would_store(workspace):
    flows = [{"from": "a", "to": "b"}]
    tables = table("a", "x") | table("b", "x")
    _, [event] = built_for(workspace, "marquez", tables, flows, "job_namespace: é t, namespaces: {/P: a b}")
    assert (event["job"]["namespace"], column_links(event)[0][0][0]) == ("__t", "a_b")


@pytest.mark.parametrize(
    ("consumer", "more", "found"),
    [
        ("marquez", "", []),
        ("marquez", "namespaces: {/P/h: a b, /P/g: a_b}", ["conflicting-declaration"]),
        ("datahub", "", ["conflicting-declaration"]),
        ("datahub", "namespaces: {/P/g: replica}", []),
    ],
)
def test_names_that_the_consumer_would_confuse_are_an_error(workspace, consumer, more, found):
    tables = table("a", "x") | {"g/d/s/a": {"as": "b", "columns": ["x"]}}
    assert errors(built_for(workspace, consumer, tables, [{"from": "a", "to": "b"}], more)[0]) == found


@pytest.mark.parametrize(
    ("name", "more", "lost"),
    [("a b", "", ["1 dataset"]), ("a b", "namespaces: {/P: postgres}", []), ("é", "", [])],
)
def test_a_name_that_datahub_drops_is_reported(workspace, name, more, lost):
    tables = {f"h/d/s/{name}": {"as": "a", "columns": ["x"]}} | table("b", "x")
    assert left_out(built_for(workspace, "datahub", tables, [{"from": "a", "to": "b"}], more)[0]) == lost


def test_datahub_keeps_its_own_schema_of_an_external_table(workspace):
    tables = table("a", "x", external=True) | table("b", "x")
    _, [event] = built_for(workspace, "datahub", tables, [{"from": "a", "to": "b"}])
    assert [len(fields_of(each)) for each in event["inputs"] + event["outputs"]] == [0, 1]
    assert_imports_back(workspace, ".", "build/c.openlineage")


@pytest.mark.parametrize(
    ("members", "said"),
    [({"a.txt": "{}"}, "e.zip holds no JSON file"), ({"in/a.json": "{"}, "e.zip/in/a.json:1")],
)
def test_a_zip_that_holds_no_event_is_named(workspace, members, said):
    with ZipFile("e.zip", "w") as archive:
        for name, text in members.items():
            archive.writestr(name, text)
    result = workspace.run("import", "openlineage", "e.zip", "-o", "back")
    assert result.exit_code != 0
    assert said in result.output
