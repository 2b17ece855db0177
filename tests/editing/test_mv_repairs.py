"""What `mv` keeps working beyond references: settings, other environments, and flows that it empties."""

import pytest

from tests.editing.test_mv import NODES, after_mv, files_of

SETTINGS = """\
policies:
  forbid:
    - {from: two/orders, to: [one/orders/id, one/users]}  # why
collibra:
  rules:
    /PostgreSQL/h/d/one/orders: {domains: {physical: Marts}}
alation:
  sources:
    "PostgreSQL/h/d/one/orders": {data_source: 7}
openlineage:
  namespaces:
    /PostgreSQL/h/d/one/orders: postgres://h
"""


@pytest.mark.parametrize("new", ["one/bills", "three/bills"])
def test_paths_in_the_settings_follow(workspace, new):
    files = after_mv(workspace, {"a.lineage": NODES, "lineagec.yaml": SETTINGS}, "one/orders", new)
    assert files["lineagec.yaml"] == SETTINGS.replace("one/orders", new)


def test_a_setting_that_is_meant_for_another_environment_follows(workspace):
    settings = "vars: {h: dev}\nenvironments: {prod: {h: live}}\n"
    settings += "openlineage: {namespaces: {/Filesystem/live/in: x}}\n"
    settings += "collibra: {rules: {'/Filesystem/${h}/in': {domains: {physical: X}}}}\n"
    files = {"a.lineage": "resource Filesystem { ${h}/in/a.csv (x) }", "lineagec.yaml": settings}
    files = after_mv(workspace, files, "Filesystem/dev/in", "out")
    assert files["lineagec.yaml"] == settings.replace("/in", "/out")


@pytest.mark.parametrize(
    ("source", "settings", "old", "new", "message"),
    [
        (
            "resource PostgreSQL { h/d/four/t (x) }",
            "openlineage:\n  namespaces: {/PostgreSQL/h/d/four: x}",
            "PostgreSQL/h/d/four/t",
            "one/t",
            "from the setting at lineagec.yaml:2",
        ),
        (
            "resource PostgreSQL { h/d/four/t (x) }",
            "policies:\n  forbid: [{from: PostgreSQL/h/d/four, to: two}]",
            "PostgreSQL/h/d/four/t",
            "one/t",
            "error at lineagec.yaml:2",
        ),
        (
            "resource PostgreSQL { h/d/one/${t} (x) }",
            "vars: {t: a}\nenvironments: {prod: {t: bills}}",
            "one/orders",
            "bills",
            "in the environment `prod`, `/PostgreSQL/h/d/one/bills` exists already",
        ),
        (
            "one/${t}/id -> two/users/id",
            "vars: {t: users}\nenvironments: {prod: {t: nothing}}",
            "one/orders",
            "bills",
            "in the environment `prod`, the project has errors",
        ),
    ],
)
def test_what_cannot_follow_is_refused(workspace, source, settings, old, new, message):
    workspace.write({"a.lineage": NODES, "b.lineage": source, "lineagec.yaml": settings})
    before = files_of(workspace)
    result = workspace.run("mv", old, new)
    assert (result.exit_code, files_of(workspace)) == (2, before)
    assert message in result.stderr


@pytest.mark.parametrize(
    ("name", "flow", "result"),
    [
        (
            "b.lineage",
            "three -> two {  # a\n  filter id\n}  # b",
            "# a\nthree/t -> two/users {\n  filter id\n}  # b",
        ),
        ("b.lineage.yaml", "flows:\n  - three -> two  # a", "flows:\n  - 'three/t -> two/users'  # a"),
        ("b.lineage.yaml", "flows: [{from: three, to: two}]", "flows: [{from: three/t, to: two/users}]"),
        (
            "b.lineage.yaml",
            "flows:\n  - from: three  # a\n    to: two\n    logic: '#x'\n",
            "flows:\n  # a\n  - {from: three/t, to: two/users, logic: '#x'}\n",
        ),
    ],
)
def test_a_flow_that_paired_only_the_renamed_table_is_replaced(workspace, name, flow, result):
    files = {"a.lineage": NODES + "resource PostgreSQL { h/d/three/users (id) }", name: flow}
    assert after_mv(workspace, files, "three/users", "t")[name] == result


@pytest.mark.parametrize(
    ("flow", "old", "new", "result"),
    [
        (
            "one/users -> two/users {\n  filter id\n}",
            "two/users/name",
            "two/orders/n",
            "one/users -> two/users {\n  filter id\n}\n"
            "one/users -> two/orders by none {\n  n <- name\n  filter id\n}",
        ),
        (
            "one -> two (except = amount)",
            "one/orders",
            "bills",
            "one -> two (except_tables = [bills])\none/bills -> two/orders (except = [amount])",
        ),
        (
            "one/orders -> two/users (except = name)",
            "two/users/name",
            "two/orders/n",
            "one/orders -> two/users",
        ),
        (
            "one/orders -> two/users by name {\n  name <- amount\n}",
            "two/users/name",
            "two/orders/n",
            "one/orders -> two/users by name\none/orders -> two/orders by none {\n  n <- amount\n}",
        ),
    ],
)
def test_a_name_in_a_flow_goes_where_its_column_does(workspace, flow, old, new, result):
    assert after_mv(workspace, {"a.lineage": NODES, "b.lineage": flow}, old, new)["b.lineage"] == result


@pytest.mark.parametrize(
    ("name", "text", "left"),
    [
        ("b.lineage", "resource PostgreSQL { h/d/three { t (x: int) } }\n", "h/d/three { }"),
        (
            "lineage.yaml",
            "resources: {PostgreSQL: {nodes: {h/d/three: {nodes: {t: [x], u: [y]}}}}}",
            "{u: [y]}",
        ),
        ("lineage.yaml", "resources: {PostgreSQL: {nodes: {h/d/three: {nodes: {u, t}}}}}", "{u}"),
    ],
)
def test_moving_a_declaration_that_shares_its_line(workspace, name, text, left):
    assert left in after_mv(workspace, {"a.lineage": NODES, name: text}, "three/t", "one/t")[name]
    assert workspace.run("tree", "one/t").exit_code == 0
