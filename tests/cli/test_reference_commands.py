"""`templates`, `schema` and `explain`."""

import json

import pytest

from lineagec.diagnostics.codes import Code
from lineagec.project.templates import Templates
from tests.support.memory import codes, compile_files

OWN = "type: Queue\ntop: [Topic]\nnodes: {Topic: {role: dataset, children: [Key]}, Key: {role: field}}"


@pytest.mark.parametrize("template", Templates().all().values(), ids=lambda template: template.type)
def test_a_sample_is_a_source_with_every_node_type(workspace, template):
    compilation = compile_files(
        {"s.lineage.yaml": workspace.run("templates", template.type, "--sample").stdout}
    )
    assert codes(compilation) == []
    assert {node.type for node in compilation.graph.nodes()} == set(template.node_types)


def test_the_list_marks_assumed_and_own_templates(workspace):
    result = workspace.write({"lineagec.yaml": "templates: t", "t/q.yaml": OWN}).run("templates")
    rows = [line.split() for line in result.stdout.splitlines()]
    assert ["Oracle", "Physical", "documented", "Database/Schema/Table/Column"] in rows
    assert ["Queue", "Physical", "assumed,", "own", "Topic/Key"] in rows


def test_one_template_shows_its_hierarchy_and_rules(workspace):
    output = workspace.run("templates", "Kafka").stdout
    assert "these type names are assumed" in output
    assert "Cluster\n└── Topic\n    └── Column\n" in output
    assert "Topic    dataset  up to 30 children  any" in output


@pytest.mark.parametrize(
    ("arguments", "hint"),
    [(["templates", "Postgres"], "PostgreSQL"), (["explain", "unknown-nod"], "unknown-node")],
)
def test_a_misspelled_name_gets_a_hint(workspace, arguments, hint):
    result = workspace.run(*arguments)
    assert result.exit_code == 2
    assert f"Did you mean `{hint}`?" in result.stderr


@pytest.mark.parametrize(
    ("name", "key"), [("source", "flows"), ("project", "vars"), ("template", "top"), ("omd", "canvases")]
)
def test_schema(workspace, name, key):
    assert json.loads(workspace.run("schema", name).stdout)["properties"][key]["description"]


def test_explain_lists_every_code_and_shows_one(workspace):
    assert [line.split()[0] for line in workspace.run("explain").stdout.splitlines()] == list(Code)
    lines = workspace.run("explain", "empty-flow").stdout.splitlines()
    assert lines[0] == "error[empty-flow]"
    assert lines.index("Bad") < lines.index("Good")
