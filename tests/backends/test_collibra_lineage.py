import json

import pytest

from lineagec.queries.contraction import Jobs
from tests.support.catalogues import SHOP, build, direct_lineage, errors, left_out, read
from tests.support.collibra_batch import RefusedError, load_batch
from tests.support.round_trips import AWKWARD, succeed
from tests.support.workspace import copy_example

TARGET = "collibra-lineage"
DOMAIN = "fea1b0b0-0000-0000-0000-000000000001"
TABLES = "resource PostgreSQL {\n  h/d/s/a as a (x, y)\n  h/d/s/b as b (x, y)\n  h/d/s/j[Procedure] as j\n}\n"


def built(workspace, source, settings="{}", **files):
    workspace.write({"m.lineage": source, "lineagec.yaml": f"{TARGET}: {settings}", **files})
    return build(workspace, TARGET, source=None)


def short(relations):
    """`a.x -> b.x`, with what is highlighted."""
    return {
        f"{'.'.join(each.source[2:])} -> {'.'.join(each.target[2:])}": each.highlighted for each in relations
    }


def ends(folder, key):
    (entries,) = read(folder, "lineage.json")
    return [entry[key] for entry in entries]


@pytest.mark.parametrize("project", ["shop", "awkward", "contact-yaml", "custom-technology", "retail"])
def test_the_column_lineage_that_is_rebuilt_from_it_equals_the_graphs(project, workspace):
    if source := {"shop": SHOP, "awkward": AWKWARD}.get(project):
        workspace.write({"lineage.yaml": source})
    else:
        copy_example(project, workspace.root)
    with (workspace.root / "lineagec.yaml").open("a") as file:
        file.write(f"\n{TARGET}: {{system: true}}\n")
    _, folder = build(workspace, TARGET, source=None)

    def names(node):
        root, *nodes = node.ancestry()
        has_server = nodes[0].role == "system"
        return tuple(each.name for each in (nodes if has_server else [root, *nodes]))

    pairs = direct_lineage(workspace, lambda node: Jobs().of(node) is None)
    expected = {(names(source), names(target)) for source, target in pairs if source.leaf and target.leaf}
    (entries,) = read(folder, "lineage.json")
    relations = zip(load_batch(folder, use_system_name=True), entries, strict=True)
    assert {each[:2] for each, entry in relations if "leaf" in entry["trg"]} == expected != set()


def test_each_source_highlights_its_own_logic_and_else_that_of_the_job(workspace):
    flows = 'a -> b via j by none {\n  x <- x = "trim(x)"\n  y <- y\n}\na/y -> b/x via j (logic = "é + y")'
    _, folder = built(workspace, TABLES.replace("as j", 'as j {\n    logic = "call j()"\n  }') + flows)
    relations = load_batch(folder)
    assert short(relations) == {
        "a.x -> b.x": ["trim(x)"],
        "a.y -> b.x": ["é + y"],
        "a.y -> b.y": ["call j()"],
    }
    assert {each.transformation for each in relations} == {"j"}


def test_only_a_job_or_logic_gives_source_code(workspace):
    _, folder = built(workspace, TABLES + "a/x -> b/x\na/y -> b/y via j")
    assert [(each.transformation, each.highlighted) for each in load_batch(folder)] == [(None, []), ("j", [])]


SQL = """
create table a (x int, y int); create user u password 'hidden';
create view b as select a.x, lower(y) as y, y::text as z from a; -- hidden
create table c (x int);
copy c from 's3://lake/c.csv' iam_role 'hidden';
"""
INPUT = "\ninputs: [{sql: s.sql, dialect: redshift, into: /Redshift/h/d/s}]"


def test_the_statement_that_an_input_read_is_the_source_code_and_no_other(workspace):
    _, folder = built(workspace, "", "{}" + INPUT, **{"s.sql": SQL})
    (file,) = folder.glob("source_codes/*")
    assert file.suffix == ".sql"
    assert file.read_text().startswith("create view b as select a.x, lower(y) as y, y::text as z from a\n")
    assert "hidden" not in file.read_text()
    highlighted = short(load_batch(folder))
    assert [highlighted[f"a.{pair}"] for pair in ("x -> b.x", "y -> b.y")] == [["x"], ["lower(y)"]]
    assert highlighted["a.y -> b.z"][-1].startswith("CAST(y AS ")


@pytest.mark.parametrize(
    ("settings", "condition"), [("{sql: false}", ""), ("{}", "where password = 'hidden'")]
)
def test_without_the_statement_there_is_still_the_logic(settings, condition, workspace):
    sql = f"create view b as select lower(y) as y from a {condition};"
    _, folder = built(workspace, "", settings + INPUT, **{"s.sql": sql})
    assert [file.read_text() for file in folder.glob("source_codes/*")] == ["y = LOWER(y)\n"]


def test_what_is_left_out_is_counted(workspace):
    findings, _ = build(workspace, TARGET)
    assert left_out(findings) == ["1 generated column", "1 maps_to edge", "3 filter edges"]


def test_filters_can_be_indirect_lineage(workspace):
    findings, folder = built(workspace, TABLES + "a -> b by name {\n  filter y\n}", "{filters: true}")
    assert (findings, list(short(load_batch(folder)))) == ([], ["a.x -> b.x", "a.y -> b", "a.y -> b.y"])


def test_a_whole_table_feeds_the_table_of_a_column(workspace):
    findings, folder = built(workspace, TABLES + "a -> b/x, b/y by whole")
    assert (left_out(findings), list(short(load_batch(folder)))) == (["2 target columns"], ["a -> b"])


def test_an_application_is_no_end(workspace):
    source = 'resource "Application Level" {\n  crm as crm\n}\ncrm -> a by whole (type = application_direct)'
    findings, folder = built(workspace, TABLES + source)
    assert (left_out(findings), load_batch(folder)) == (["1 edge"], [])


@pytest.mark.parametrize(
    ("resource", "settings", "levels"),
    [
        ("MSSQL {\n  m/d2/s/t", "{}", "d2:Database s:Schema t:Table"),
        (
            "MSSQL {\n  m/d/s/t",
            "{system: true, rules: {/MSSQL/m: {name: M}}}",
            "M:System d:Database s:Schema t:Table",
        ),
        ("Oracle {\n  O/s/t", "{system: true}", "Oracle:System O:Database s:Schema t:Table"),
        ("MySQL {\n  m/s/t", "{rules: {/MySQL: {database: def}}}", "def:Database s:Schema t:Table"),
        ("Own {\n  levels = [Database, Schema, Table, Column]\n  o/s/t", "{}", "o:Database s:Schema t:Table"),
        ("Own {\n  levels = [Queue, Key]\n  t", "{}", "Own:Directory t:Table"),
        ("Filesystem {\n  f/t.csv", "{}", "f:Directory t.csv:File"),
        (
            "Filesystem {\n  f[Bucket]/t",
            f"{{node_types: {{Bucket: {{name: S3, uuid: {DOMAIN}}}}}}}",
            "f:S3 t:File",
        ),
        ("PowerBI {\n  p/w/t", "{system: true}", "p:System w:Directory t:Report"),
    ],
)
def test_the_levels_of_an_end(resource, settings, levels, workspace):
    _, folder = built(workspace, f"{TABLES}resource {resource} as t (x)\n}}\na -> t", settings)
    load_batch(folder, use_system_name="system" in settings)
    (end,) = ends(folder, "trg")
    assert " ".join(f"{each['name']}:{each['type']}" for each in [*end["nodes"], end["parent"]]) == levels


FILE = TABLES + "resource Filesystem {\n  lake[Bucket]/in/t.csv as t (x)\n}\na -> t"


@pytest.mark.parametrize(
    ("rule", "fullname"),
    [
        ("", "lake>in>t.csv>x"),
        ("fullname: 'id > lake', separator: /, column_separator: ' > '", "id > lake/in/t.csv > x"),
    ],
)
def test_a_domain_gives_props(rule, fullname, workspace):
    _, folder = built(workspace, FILE, f"{{rules: {{/Filesystem/lake: {{domain_id: {DOMAIN}, {rule}}}}}}}")
    load_batch(folder)
    assert ends(folder, "trg")[0]["props"] == {"fullname": fullname, "domain_id": DOMAIN}


@pytest.mark.parametrize(
    ("settings", "code"),
    [
        (f"{{rules: {{/PostgreSQL: {{domain_id: {DOMAIN}}}}}}}", "invalid-value"),
        ("{rules: {/Filesystem: {fullname: x}}}", "invalid-value"),
        ("{rules: {/Filesystem: {domain_id: Files}}}", "invalid-value"),
        (f"{{node_types: {{File: {{name: Table, uuid: {DOMAIN}}}}}}}", "invalid-value"),
        ("{rules: {/Filesystem/lakes: {name: x}}}", "unknown-node"),
    ],
)
def test_settings_that_collibra_could_not_use_are_errors(settings, code, workspace):
    findings, folder = built(workspace, FILE, settings)
    assert (errors(findings), folder.exists()) == ([code], False)


@pytest.mark.parametrize(("settings", "found"), [("{}", ["duplicate-node"]), ("{system: true}", [])])
def test_tables_that_only_their_servers_tell_apart_need_a_system(settings, found, workspace):
    findings, _ = built(workspace, TABLES + "resource MSSQL {\n  m/d/s/a as t (x, y)\n}\na -> t", settings)
    assert errors(findings) == found


def test_a_member_of_a_workspace_writes_only_its_own_lineage(workspace):
    workspace.write(
        {
            "lineagec.yaml": "members: [one, two]",
            "one/lineagec.yaml": "connection: one" + INPUT,
            "one/s.sql": "create view b as select lower(x) as x from a;",
            "two/lineagec.yaml": "connection: two",
            "two/m.lineage": "resource MSSQL {\n  m/e/s/c as c (x)\n}\nRedshift/h/d/s/b -> c (logic = ours)",
        }
    )
    succeed(workspace, "build", "--target", TARGET)
    found = {each.stem: short(load_batch(each)) for each in workspace.root.rglob(f"*.{TARGET}")}
    assert found == {"one": {"a.x -> b.x": ["lower(x)"]}, "two": {"b.x -> c.x": ["ours"]}}


@pytest.mark.parametrize(
    ("spoil", "reason"),
    [
        (lambda entry: entry["src"].pop("leaf"), "from a table to a column"),
        (lambda entry: entry["src"]["nodes"].clear(), "needs a node"),
        (lambda entry: entry["trg"]["leaf"].update(type="Field"), "metadata.json lacks"),
        (lambda entry: entry["trg"].update(props={"fullname": "x", "domain_id": DOMAIN}), "usual hierarchy"),
        (lambda entry: entry["source_code"].update(path="gone.sql"), "no such source code"),
        (lambda entry: entry["source_code"]["highlights"][0].update(len=99), "a range"),
    ],
)
def test_the_stand_in_refuses_a_spoilt_batch(spoil, reason, workspace):
    _, folder = built(workspace, TABLES + "a/x -> b/x (logic = f)")
    (entries,) = read(folder, "lineage.json")
    spoil(entries[0])
    (folder / "lineage.json").write_text(json.dumps(entries))
    with pytest.raises(RefusedError, match=reason):
        load_batch(folder)
