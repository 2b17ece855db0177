"""Every setting that takes a path reads it in the same way."""

import json

import pytest

SOURCE = """
resource PostgreSQL {
  ${host}/d/s/t[Table] (id)
  ${host}/d/s/t[View] (id)
  ${host}/d/"a/b"/u (id)
  ${host}/d/$${odd}/u (id)
  other/d/s/unused (id)
}
"""
RULES = {
    "collibra": "collibra: {rules: {'PATH': {community: C}}}",
    "alation": "alation: {sources: {/PostgreSQL/other: {exclude: true}, 'PATH': {exclude: true}}}",
    "openlineage": "openlineage: {namespaces: {'PATH': given}}",
}
POLICIES = [
    "policies: {forbid: [{from: 'PATH', to: 'PATH'}]}",
    "policies: {require: [{attribute: Owner, under: 'PATH'}]}",
]
SETTINGS = [*RULES.items(), *(("omd", policy) for policy in POLICIES)]


def build(workspace, target, setting, path):
    settings = "vars: {host: h}\n" + setting.replace("PATH", path)
    workspace.write({"p.lineage": SOURCE, "lineagec.yaml": settings})
    return workspace.run("build", "--target", target, "-o", "out")


@pytest.mark.parametrize(("target", "setting"), SETTINGS)
@pytest.mark.parametrize(
    ("path", "code"),
    [
        ("/PostgreSQL/${host}/d", None),
        ("PostgreSQL/h/d[Database]/s/t[View]", None),
        ('/PostgreSQL/h/"d"/"a/b"', None),
        ("/PostgreSQL/h/d/$${odd}", None),
        ("/PostgreSQL/${host}/e", "unknown-node"),
        ("/PostgreSQL/${guest}/d", "unknown-variable"),
        ("/PostgreSQL//d", "invalid-value"),
    ],
)
def test_a_path_means_the_same_in_every_setting(workspace, target, setting, path, code):
    output = build(workspace, target, setting, path).output
    codes = [each for each in ("unknown-node", "unknown-variable", "invalid-value") if each in output]
    assert codes == ([code] if code else [])


@pytest.mark.parametrize(
    ("path", "names"),
    [
        ("/PostgreSQL/${host}/d", {"d.s.t", "d.a/b.u", "d.${odd}.u"}),
        ("PostgreSQL/h/d/s/", {"d.s.t"}),
        ("/PostgreSQL/h/d/${odd}", {"d.${odd}.u"}),
    ],
)
def test_a_namespace_holds_below_its_path(workspace, path, names):
    settings = "vars: {host: h}\n" + RULES["openlineage"].replace("PATH", path)
    source = SOURCE.replace("${host}/d/s/t[View] (id)", "")
    workspace.write({"p.lineage": source, "lineagec.yaml": settings})
    assert workspace.run("build", "--target", "openlineage", "-o", "out").exit_code == 0
    events = [json.loads(file.read_text()) for file in (workspace.root / "out").rglob("*.json")]
    assert {each["dataset"]["name"] for each in events if each["dataset"]["namespace"] == "given"} == names


def test_a_column_has_no_namespace(workspace):
    result = build(workspace, "openlineage", RULES["openlineage"], "/PostgreSQL/other/d/s/unused/id")
    assert "not the path of a table" in result.output


@pytest.mark.parametrize("setting", RULES.values())
def test_mv_keeps_the_variable_in_a_path(workspace, setting):
    settings = "vars: {host: h}\n" + setting.replace("PATH", "/PostgreSQL/${host}/d/s") + "\n"
    workspace.write({"p.lineage": SOURCE, "lineagec.yaml": settings})
    assert workspace.run("mv", "/PostgreSQL/h/d/s", "sales").exit_code == 0
    assert (workspace.root / "lineagec.yaml").read_text() == settings.replace("/d/s", "/d/sales")
