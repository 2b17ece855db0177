"""`lineagec import datahub`"""

import pytest

from tests.support.round_trips import graph_of, lineage, logic, succeed

FILE = """
version: 1
lineage:
  - entity: {name: d.s.t, type: dataset, platform: postgres, platform_instance: eu}
    upstream:
      - entity: {name: a.b, type: dataset, platform: kafka}
        upstream:
          - entity: {name: raw, type: dataset, platform: s3, env: dev}
    fineGrainedLineages:
      - upstreams:
          - urn:li:schemaField:(urn:li:dataset:(urn:li:dataPlatform:kafka,a.b,PROD),[version=2.0].n%2C1)
        downstreams:
          - urn:li:schemaField:(urn:li:dataset:(urn:li:dataPlatform:postgres,eu.d.s.t,PROD),id)
        transformOperation: abs
"""


def run(workspace, text, *options):
    return workspace.write({"l.yml": text}).run("import", "datahub", "l.yml", "-o", "out", *options)


def test_table_and_column_level(workspace):
    assert "no findings" in run(workspace, FILE).output
    graph = graph_of("out")
    assert lineage(graph) == {
        "/DataHub/s3/DEV/raw -> /Kafka/PROD/a.b",
        "/Kafka/PROD/a.b/n,1 -> /PostgreSQL/eu (PROD)/d/s/t/id",
    }
    assert logic(graph) == {"/PostgreSQL/eu (PROD)/d/s/t/id": {"abs"}}


def test_names_resolve_in_a_project(workspace):
    workspace.write({"p.lineage": "resource Dwh[PostgreSQL] {\nh/d/s/T (ID)\n}"})
    assert run(workspace, FILE, "--project", ".").exit_code == 0
    assert "/Kafka/PROD/a.b/n,1 -> /Dwh/h/d/s/T/ID" in lineage(graph_of("."))


@pytest.mark.parametrize("platform", ["postgres", "urn:li:dataPlatform:postgres"])
def test_two_environments_do_not_both_become_the_projects_table(workspace, platform):
    workspace.write({"p.lineage": "resource Dwh[PostgreSQL] {\nh/d/s/t (id)\n}"})
    entries = "".join(
        f"- entity: {{name: d.s.t, platform: '{platform}', env: {env}}}\n"
        f"  upstream: [{{entity: {{name: a, platform: kafka, env: {env}}}}}]\n"
        for env in ("PROD", "DEV")
    )
    assert "it is not clear whether" in run(workspace, f"lineage:\n{entries}", "--project", ".").output
    assert lineage(graph_of(".")) == {f"/Kafka/{env}/a -> /Dwh/{env}/d/s/t" for env in ("PROD", "DEV")}


@pytest.mark.parametrize(
    ("old", "new", "status", "words"),
    [
        ("    upstream:", "    upstreams:", 1, "l.yml:3:"),
        ("version: 1", "version: 2", 1, "l.yml:1:10"),
        ("{name: raw, ", "{", 1, "l.yml:7:"),
        (FILE, "", 1, "is empty"),
        (FILE, "a: [", 1, "l.yml:"),
        ("raw, type: dataset", "raw, type: chart", 0, "its type is `chart`"),
        ("- urn:li:schemaField", "- urn:li:field", 0, "neither a dataset nor a field"),
        ("a.b,PROD", "a.b,QA", 0, "two datasets"),
        ("platform: postgres", "platform: Postgres", 0, "another platform than `postgres`"),
    ],
    ids=lambda value: str(value)[:12],
)
def test_mistakes_are_located(workspace, old, new, status, words):
    result = run(workspace, FILE.replace(old, new))
    assert result.exit_code == status
    assert words in result.output


def test_the_vendors_example_imports_and_builds(workspace, shared):
    output = succeed(workspace, "import", "datahub", shared / "corpus/datahub/file_lineage.yml", "-o", "out")
    assert "in PROD here and in DEV elsewhere" in output
    assert len(lineage(graph_of("out"))) == 4
    succeed(workspace, "build", "out")
