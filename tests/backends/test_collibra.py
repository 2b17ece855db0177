import json

import pytest
from jsonschema import Draft7Validator

from tests.support.catalogues import SHOP, build, direct_lineage, errors, left_out, read
from tests.support.workspace import copy_example


def key(number, role):
    return f"00000000-0000-0000-0000-{number:012}:{role}"


def commands_of(workspace, settings="{}", source=SHOP):
    findings, folder = build(workspace, "collibra", f"collibra: {settings}", source)
    assert errors(findings) == []
    return [command for batch in read(folder, "import_*") for command in batch]


def asset(commands, name, domain=None):
    [found] = [
        each
        for each in commands
        if each["identifier"].get("name") == name and domain in (None, each["identifier"]["domain"]["name"])
    ]
    return found


def related(command, number, role):
    return [each["name"] for each in command["relations"][key(number, role)]]


@pytest.fixture(params=["shop", "retail"])
def commands(request, workspace):
    if request.param == "shop":
        return commands_of(workspace, "{batch_size: 3, column_relations: true}")
    copy_example("retail", workspace.root)
    return commands_of(workspace, source=None)


def test_each_command_fits_the_vendors_schema(commands, shared):
    definitions = json.loads((shared / "formats/collibra-spec/schema.json").read_text())["definitions"]
    for command in commands:
        name = f"#/definitions/{command['resourceType'].replace(' ', '')}ImportCommand"
        Draft7Validator({"$ref": name, "definitions": definitions}).validate(command)


def test_each_reference_is_to_an_earlier_command(commands):
    made = []
    for command in commands:
        identifier = command["identifier"]
        references = [each for listed in command.get("relations", {}).values() for each in listed]
        references += [identifier[name] for name in ("domain", "community") if name in identifier]
        assert [each for each in references if each not in made] == []
        only_adds_relations = command.keys() == {"resourceType", "identifier", "relations"}
        assert (identifier in made) == only_adds_relations
        made.append(identifier)


def test_the_field_mappings_are_the_graphs_column_lineage(commands, workspace):
    rebuilt = {
        (source, target)
        for each in commands
        if each["resourceType"] == "Complex Relation"
        for source in related(each, 7088, "TARGET")
        for target in related(each, 7089, "TARGET")
    }
    pairs = direct_lineage(workspace, lambda node: node.role != "job_field")
    assert len(pairs) > 5
    assert rebuilt == {tuple(">".join(n.name for n in end.ancestry()[1:]) for end in pair) for pair in pairs}


def test_assets_have_their_hierarchy_and_meaning(workspace):
    commands = commands_of(workspace)
    assert [each["resourceType"] for each in commands[:6]] == ["Community", *["Domain"] * 5]
    assert related(asset(commands[6:], "pg>shop"), 7054, "SOURCE") == ["pg"]
    assert related(asset(commands[6:], "pg>shop>public"), 7024, "SOURCE") == ["pg>shop"]
    assert related(asset(commands[6:], "pg>shop>public>orders"), 7043, "SOURCE") == ["pg>shop>public"]
    assert related(asset(commands[6:], "pg>shop>public>orders>id"), 7042, "TARGET") == [
        "pg>shop>public>orders"
    ]
    attribute = asset(commands[6:], "Shop>shop.ldm>Sales>Order>id")
    assert related(attribute, 7094, "TARGET") == ["pg>shop>public>orders>id"]
    assert related(asset(commands[6:], "files>out>facts.csv", "Systems & Databases"), 7054, "SOURCE") == [
        "files>out"
    ]
    specification = asset(commands[6:], "pg>shop>public>load", "Data Transformation")
    assert related(specification, 7028, "SOURCE") == ["pg>shop>public>orders"]
    assert related(specification, 7029, "SOURCE") == ["ms>dw>v1.0>facts"]


def test_a_report_is_an_end_of_a_specification_only_through_a_relation_of_ones_own(workspace):
    commands = commands_of(
        workspace, f"{{relations: {{specification_target_reports: '{key(1, 'SOURCE')}'}}}}"
    )
    specification = asset(commands[6:], "bi>Sales>Europe>Totals", "Data Transformation")
    assert related(specification, 7029, "SOURCE") == []
    assert related(specification, 1, "SOURCE") == ["bi>Sales>Europe>Totals"]


def test_rich_text_is_escaped(workspace):
    values = [
        each[0]["value"]
        for command in commands_of(workspace)
        for each in command.get("attributes", {}).values()
    ]
    assert {"net &lt; id", "a &lt;b&gt; &amp; c", "insert into facts", "int"} <= set(values)


def test_a_plain_attribute_is_not_escaped(workspace):
    source = SHOP.replace("as: copy,", "as: copy, attributes: {Team: R&D, Note: R&D},")
    commands = commands_of(
        workspace, "{attributes: {Team: Team, Note: Note}, plain_attributes: Team}", source
    )
    assert asset(commands[6:], "ms>dw>v1.0>copy", "Physical Data Assets")["attributes"] == {
        "Team": [{"value": "R&D"}],
        "Note": [{"value": "R&amp;D"}],
    }


def test_rules_names_and_types_are_settings(workspace):
    settings = """
      separator: " > "
      system_in_names: false
      column_suffix: (column)
      types: {column: Spalte}
      batch_size: 4
      rules:
        /MSSQL: {community: Finance}
        /MSSQL/${host}/dw: {name: Edge, domains: {physical: Marts}}
vars: {host: ms}"""
    commands = commands_of(workspace, settings)
    assets = [each for each in commands if each["resourceType"] == "Asset"]
    assert asset(assets, "shop > public > orders > id(column)")["type"] == {"name": "Spalte"}
    assert asset(assets, "Edge > v1.0")["identifier"]["domain"] == {
        "name": "Marts",
        "community": {"name": "Finance"},
    }
    folder = workspace.root / "build/c.collibra"
    assert max(map(len, read(folder, "import_*"))) == 4
    rest = len(assets) - 11
    assert read(folder, "exportReport.json") == [
        {"/MSSQL": 1, "/MSSQL/ms/dw": 10, "No mapping rule found": rest}
    ]


@pytest.mark.parametrize(
    ("settings", "code"),
    [
        ("{rules: {/MSSQL/sm: {name: x}}}", "unknown-node"),
        ("{rules: {/MSSQL: {name: x}, MSSQL: {name: y}}}", "duplicate-key"),
        ("{rules: {/MSSQL/ms/dw/v1.0/copy: {name: pg>shop>public>orders}}}", "duplicate-node"),
        (f"{{rules: {{/MSSQL/ms/dw/v1.0/facts: {{name: {'x' * 2_000}}}}}}}", "limit-exceeded"),
        ("{relations: {column_in_table: Column/is part of/Table}}", "invalid-value"),
        ("{batch_size: 0}", "invalid-value"),
    ],
    ids=lambda value: value[:40],
)
def test_settings_that_would_give_wrong_assets_are_errors(workspace, settings, code):
    findings, folder = build(workspace, "collibra", f"collibra: {settings}")
    assert errors(findings) == [code]
    assert not folder.exists()


def test_what_is_left_out_is_counted(workspace):
    whole = "  - {from: facts, to: totals, map: whole}\n"
    findings, _ = build(workspace, "collibra", source=SHOP + whole)
    assert left_out(findings) == ["1 edge", "1 generated column", "3 filter edges"]


def test_what_may_be_someone_elses_is_only_in_shared_batches(workspace):
    source = SHOP.replace("as: facts,", "as: facts, external: true,")
    commands = commands_of(workspace, "{column_relations: true}", source)
    folder = workspace.root / "build/c.collibra"
    shared = [each for batch in read(folder, "*.shared.json") for each in batch]
    theirs = {"ms", "ms>dw", "ms>dw>v1.0", *(f"ms>dw>v1.0>facts{end}" for end in ("", ">id", ">net", ">at"))}
    assert {each["identifier"]["name"] for each in shared if each["resourceType"] == "Asset"} == theirs
    assert not any("status" in each for each in shared)
    own = [each for each in commands if each not in shared]
    assert {each["resourceType"] for each in own} == {"Asset", "Complex Relation"}
    assert theirs.isdisjoint(each["identifier"].get("name") for each in own)


@pytest.mark.parametrize("target", ["collibra", "alation"])
def test_a_job_with_no_input_and_an_edges_details_are_counted(workspace, target):
    source = """
    resources:
      PostgreSQL: {nodes: {h/d/s/a: [x], h/d/s/b: [x], h/d/s/p: {type: Procedure, columns: [x]}}}
    flows:
      - {from: /PostgreSQL/h/d/s/p, to: /PostgreSQL/h/d/s/a}
      - {from: /PostgreSQL/h/d/s/a, to: /PostgreSQL/h/d/s/b, attributes: {Owner: me}}
    """
    findings, _ = build(workspace, target, "alation: {sources: {/PostgreSQL: {data_source: 1}}}", source)
    assert [
        each.replace("generated ", "") for each in sorted(left_out(findings), key=lambda text: "edge" in text)
    ] == ["1 column", "1 edge detail"]


def test_lineage_with_no_asset_at_either_end_makes_no_specification(workspace):
    source = """
    resources:
      Application Level: {nodes: {crm/api: {as: a, type: Component}, erp/api: {as: b, type: Component}}}
    flows: [{from: a, to: b, type: application_direct}]
    """
    findings, folder = build(workspace, "collibra", source=source)
    assert left_out(findings) == ["1 edge"]
    assert [each["displayName"] for each in read(folder, "import_*")[1]] == ["crm", "erp"]


@pytest.mark.parametrize("targets", ["[collibra, alation]", "[alation, collibra]"])
def test_one_targets_error_hides_no_others(workspace, targets):
    settings = f"targets: {targets}\ncollibra: {{rules: {{/Nowhere: {{name: x}}}}}}"
    workspace.write({"lineagec.yaml": settings, "lineage.yaml": SHOP})
    findings = json.loads(workspace.run("check", "--format", "json").stdout)["findings"]
    assert set(errors(findings)) == {"unknown-node", "unmapped-server"}


def test_a_build_works_out_its_commands_once(workspace, monkeypatch):
    graphs = []
    monkeypatch.setattr(
        "lineagec.backends.collibra.commands.contract", lambda graph: graphs.append(graph) or []
    )
    commands_of(workspace)
    assert len(graphs) == 1
