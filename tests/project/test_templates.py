"""The bundled resource templates, and a project's own."""

import pytest

from lineagec.bundled import TEMPLATES
from lineagec.project.templates import Templates
from tests.support.memory import codes, compile_files, node_types

BUNDLED = sorted((TEMPLATES / "resources").glob("*.yaml"))
OWN = "type: Queue\ntop: [Broker]\nnodes:\n  Broker: {role: dataset, children: [Key]}\n  Key: {role: field}\n"


def compile_with(*templates, source=""):
    files = {f"own/{number}.yaml": text for number, text in enumerate(templates)}
    return compile_files({"lineagec.yaml": "templates: own", "a.lineage": source, **files})


@pytest.mark.parametrize("path", BUNDLED, ids=lambda path: path.stem)
def test_a_bundled_template_passes_the_checks_of_a_users_own_and_is_found_by_its_type(path):
    compilation = compile_with(path.read_bytes())
    assert codes(compilation) == []
    (template,) = compilation.project.templates.own.values()
    assert Templates().get(template.type) == template
    assert template.description


@pytest.mark.parametrize(
    ("types", "layer", "path"),
    [
        (["Oracle"], "Physical", "Database/Schema/Table/Column"),
        (["DB2", "MSSQL", "PostgreSQL"], "Physical", "Server/Database/Schema/Table/Column"),
        (["Teradata", "Hive"], "Physical", "Server/Database/Table/Column"),
        (["Filesystem"], "Physical", "Server/Directory/File/Column"),
        (["Pentaho"], "Physical", "Pentaho/Pentaho Folder/Pentaho Job/Pentaho Expression"),
        (
            ["PowerDesigner LDM"],
            "Logical",
            "Logical System/Logical Model File/Logical Model/Logical Entity/Logical Attribute",
        ),
        (
            ["ER/Studio"],
            "Logical",
            "Logical System/Logical Model File/Logical Owner/Logical Entity/Logical Attribute",
        ),
        (
            ["PowerDesigner CDM"],
            "Conceptual",
            "Logical System/Conceptual Model File/Conceptual Model/Conceptual Entity/Conceptual Attribute",
        ),
    ],
)
def test_the_hierarchies_that_are_known_from_manta(types, layer, path):
    for template in map(Templates().get, types):
        assert (template.layers[0], template.usual_path()) == (layer, path)
        assert template.evidence in ("documented", "observed")


def test_every_other_hierarchy_is_marked_as_assumed():
    assert sum(template.evidence != "assumed" for template in Templates().all().values()) == 11


@pytest.mark.parametrize("name", ["postgresql", "ER Studio", "../roles"])
def test_a_type_must_be_spelled_exactly(name):
    assert Templates().get(name) is None


@pytest.mark.parametrize("name", ["Queue", "Kafka"])
def test_a_project_adds_or_overrides_a_template(name):
    compilation = compile_with(OWN.replace("Queue", name), source=f"resource {name} {{ b (k) }}")
    assert codes(compilation) == []
    assert node_types(compilation.graph) == {f"/{name}/b": "Broker", f"/{name}/b/k": "Key"}


@pytest.mark.parametrize(
    ("templates", "code", "words"),
    [
        ([OWN.replace("[Key]", "[Keys]")], "invalid-value", "did you mean `Key`?"),
        ([OWN.replace("field", "feild")], "invalid-value", "did you mean `field`?"),
        ([OWN.replace("top: [Broker]\n", "")], "invalid-value", "lacks `top`"),
        ([OWN.replace("children", "childs")], "unknown-key", "did you mean `children`?"),
        ([""], "invalid-value", "a map with `type`, `top` and `nodes`"),
        ([OWN, OWN], "conflicting-declaration", "two templates are for `Queue`"),
    ],
)
def test_a_mistake_in_a_template_is_the_only_finding(templates, code, words):
    (finding,) = compile_with(*templates, source="resource Queue { b (k) }").findings
    assert finding.code == code
    assert words in f"{finding.message} {finding.hint}"


@pytest.mark.parametrize(
    ("technology", "path", "types"),
    [
        ("PowerBI", "s/w/sales", "Server/Workspace/Report/Field"),
        ("PowerBI", "s/w/sales[Dataset]/orders", "Server/Workspace/Dataset/Table/Column"),
        ("PowerBI", "s/w/sales.pbix/Datamodel/Query1", "Server/Workspace/Report/Dataset/Table/Column"),
        ("Oracle", "D/S/o[PLSQL Object]", "Database/Schema/PLSQL Object/PLSQL Variable"),
        (
            "Oracle",
            "D/S/p[Procedure]/c[PLSQL Cursor]",
            "Database/Schema/Procedure/PLSQL Cursor/PLSQL RecordField",
        ),
    ],
)
def test_the_types_that_are_inferred_down_to_a_leaf(technology, path, types):
    compilation = compile_files({"m.lineage": f"resource {technology} {{\n  {path} (x)\n}}"})
    assert codes(compilation) == []
    assert "/".join(node_types(compilation.graph).values()) == types
