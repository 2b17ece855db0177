"""Each node of a scan gets the role of its type, though the hierarchy fits no template."""

import pytest

from lineagec.importing.declarations import Declarer
from lineagec.queries.contraction import contract
from tests.support.round_trips import graph_of, succeed

SCAN = """
    layer,1,Physical,Physical
    resource,1,{0},{0},,1
    resource,2,DDL,{0} scripts,,1
    node,1,,ORCL,Database,1
    node,2,1,HR,Schema,1
    node,3,2,STAFF,Table,1
    node,4,3,ID,Column,1
    node,5,2,V,View,1
    node,6,5,V_ID,Column,1
    node,7,2,EMPTY,Table,1
    node,8,2,P,Procedure,1
    node,9,8,ARG,Parameter,1
    node,10,8,BODY,Block,2
    node,11,10,LOCAL_P,Procedure,1
    node,12,11,ROW,Future Record,1
    node,13,12,PART,Future Part,1
    node,14,10,INSERT,Insert,2
    node,15,14,FLOW,ColumnFlow,2
    node,16,2,ODD,Future Table,1
    node,17,16,ODD_ID,Future Column,1
    node,18,2,LINK,Future Link,1
    edge,1,4,15,DIRECT,2
    edge,2,15,6,DIRECT,2
    """
ROLES = {
    "database": "ORCL",
    "schema": "HR",
    "dataset": "STAFF V EMPTY ODD",
    "field": "ID V_ID ODD_ID",
    "job": "P LOCAL_P INSERT",
    "step": "ROW",
    "job_field": "ARG PART FLOW",
    "container": "BODY LINK",
}
EXPECTED = {name: role for role, names in ROLES.items() for name in names.split()}
STORED = """
    resource Oracle {
      template = none
      holds = jobs
      ORCL[Database]/HR[Schema]/STAFF[Table] (ID[Column])
      ORCL[Database]/HR[Schema]/P[Procedure] (ARG[Parameter])
    }
    """


def roles(folder):
    return {node.name: node.role.value for node in graph_of(folder).nodes()}


@pytest.mark.parametrize("syntax", ["yaml", "grammar"])
@pytest.mark.parametrize("technology", ["Oracle", "Future Database"])
def test_an_import_and_its_omd_json_keep_the_roles(technology, syntax, workspace):
    workspace.write({"scan.csv": SCAN.format(technology)})

    succeed(workspace, "import", "manta", "scan.csv", "-o", "out", "--syntax", syntax)
    succeed(workspace, "build", "out", "--connection", "c")
    succeed(workspace, "import", "manta", "out/build/c.omd.json", "-o", "again")

    assert roles(workspace.root / "out") == roles(workspace.root / "again") == EXPECTED


@pytest.mark.parametrize("declared", ["", "resource Oracle {\n  ORCL/HR/V\n}"])
def test_an_input_gives_the_same_roles_and_joins_what_is_declared(declared, workspace):
    files = {"scan.csv": SCAN.format("Oracle"), "lineagec.yaml": "inputs: [{manta: scan.csv}]"}
    workspace.write(files | {"m.lineage": declared})

    succeed(workspace, "check", "--strict")
    assert roles(workspace.root) == EXPECTED
    assert [node.type for node in graph_of(workspace.root).nodes() if node.name == "V"] == ["View"]


def test_the_self_check_notices_a_lost_role(workspace, monkeypatch):
    header = Declarer._header
    monkeypatch.setattr(Declarer, "_header", lambda *arguments: header(*arguments)._replace(roles=()))
    workspace.write({"scan.csv": SCAN.format("Oracle")})

    result = workspace.run("import", "manta", "scan.csv", "-o", "out")

    assert result.exit_code == 1
    assert "give the Procedure `/Oracle/ORCL/HR/P` the role dataset, not job" in result.output


def test_tables_that_are_held_as_jobs_stay_so_and_get_a_warning_with_the_fix(workspace):
    output = workspace.write({"m.lineage": STORED}).run("check").output

    assert "warning[wrong-role]" in output
    assert "`roles: {Table: dataset}`" in output
    assert roles(workspace.root)["STAFF"] == "job"

    workspace.write({"more.lineage.yaml": "resources: {Oracle: {roles: {Table: dataset}}}"})

    succeed(workspace, "check", "--strict")
    assert [roles(workspace.root)[name] for name in ("STAFF", "ID", "P")] == ["dataset", "field", "job"]


def test_roles_beside_a_template_are_an_error(workspace):
    result = workspace.write({"m.lineage.yaml": "resources: {Oracle: {roles: {Table: job}}}"}).run("check")

    assert result.exit_code == 1
    assert "`roles` is for a free-form resource" in result.output


def test_lineage_passes_through_the_variable_of_a_package(workspace):
    more = "node,20,2,PKG,PLSQL Package,1\nnode,21,20,G,PLSQL Variable,1\n"
    more += "edge,3,4,21,DIRECT,2\nedge,4,21,17,DIRECT,2"
    workspace.write({"scan.csv": SCAN.format("Oracle").replace("    ", "") + more})
    succeed(workspace, "import", "manta", "scan.csv", "-o", "out")

    columns = [column for each in contract(graph_of(workspace.root / "out")) for column in each.columns]

    assert {(each.target.name, *(node.name for node in each.sources)) for each in columns} == {
        ("V_ID", "ID"),
        ("ODD_ID", "ID"),
    }
