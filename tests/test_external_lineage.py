"""External lineage counts in every analysis, and reaches no catalogue."""

import json
from pathlib import Path

import pytest

from lineagec.backends.html.payload import Payload
from lineagec.backends.own_lineage import LineageByFile, own_lineage
from lineagec.backends.target import CATALOGUE_TARGETS
from tests.support.memory import codes, compile_files
from tests.support.round_trips import graph_of, succeed

OURS = """
resource PostgreSQL {
  h/d/s as s {
    a (x, y)
    b (x, y, z)
    c (x)
  }
}
resource Pentaho {
  p/f/load as load
}
s/b -> s/c via load (logic = "trim(x)")
"""
THEIRS = """
s/a -> s/b via load by name (external = true, logic = secret, attributes = { label = secret }) {
  z = secret
  filter y
}
s/a -> s/c via load by name (external = true, logic = secret)
s/a -> s/b by none (external = true) {
  z = secret
}
"""
SCAN = """
    layer,1,Scanned,Physical
    resource,1,Oracle,Oracle,secret,1
    resource,2,Hive,Hive,,1
    node,1,,ORCL,Database,1
    node,2,1,HR,Schema,1
    node,3,2,STAFF,Table,1
    node,4,3,ID,Column,1
    node,5,3,SSN,Column,1
    node,6,2,V,View,1
    node,7,6,ID,Column,1
    node,8,6,SSN,Column,1
    node,9,2,W,View,1
    node,10,9,SSN,Column,1
    node_attribute,8,DESCRIPTION,secret
    node_attribute,8,NOTE,secret
    edge,1,4,7,DIRECT,1
    edge,2,5,8,DIRECT,1
    edge,3,8,10,DIRECT,1
    edge_attribute,2,NOTE,secret
    """
EXTRACT = "resource PostgreSQL {\n  h/d/s/out as out (ssn)\n}\nOracle/ORCL/HR/V -> out (logic = mask)\n"
SETTINGS = "connection: c\nalation: {sources: {/PostgreSQL: {data_source: 1}, /Oracle: {data_source: 2}}}\n"
PULL = ("import", "manta", "scan.csv", "-o", "p/pulled", "--external", "--edges")


def built(workspace, target):
    """Return the findings' codes and the bytes of each file."""
    output = succeed(workspace, "build", "--target", target)
    files = {path.name: path.read_bytes() for path in workspace.root.glob("build/**/*") if path.is_file()}
    return [line for line in output.splitlines() if line.startswith("warning")], files


def edges(graph):
    return {(edge.source.table.name, edge.target.table.name, edge.external) for edge in graph.edges}


@pytest.mark.parametrize("target", CATALOGUE_TARGETS)
def test_external_flows_change_nothing_in_a_catalogue(target, workspace):
    settings = SETTINGS.replace(", /Oracle: {data_source: 2}", "")
    without = built(workspace.write({"m.lineage": OURS, "lineagec.yaml": settings}), target)

    assert built(workspace.write({"a.lineage": THEIRS}), target) == without


@pytest.mark.parametrize("target", CATALOGUE_TARGETS)
def test_an_external_input_builds_as_the_nodes_that_our_flows_need(target, workspace):
    scanned = "layers = { Scanned = Physical }\nresource Oracle external {\n  ORCL/HR/V[View] (ID, SSN)\n}\n"
    workspace.write({"m.lineage": EXTRACT, "z.lineage": scanned, "lineagec.yaml": SETTINGS})
    declared = built(workspace, target)

    inputs = "inputs: [{manta: scan.csv, external: true}]\ncollibra: {rules: {/Oracle/ORCL/HR/W: {name: w}}}"
    workspace.write(
        {"z.lineage": scanned.splitlines()[0], "scan.csv": SCAN, "lineagec.yaml": SETTINGS + inputs}
    )

    assert built(workspace, target) == declared


@pytest.mark.parametrize("order", [1, -1])
def test_an_edge_that_we_state_too_is_ours(order):
    flows = ["s/a -> s/c (external = true, logic = theirs)", "s/a -> s/c (logic = ours)"][::order]

    compilation = compile_files({"m.lineage": OURS + "\n".join(flows)})

    edge = next(each for each in compilation.graph.edges if each.source.table.name == "a")
    assert (edge.external, [fact.values for fact in edge.details.values()]) == (False, [("ours",)])
    assert not codes(compilation)


def test_the_view_can_leave_out_any_owner(workspace):
    workspace.write({"m.lineage": EXTRACT, "scan.csv": SCAN, "lineagec.yaml": "inputs: [{manta: scan.csv}]"})
    graph = graph_of(workspace.root)

    own = own_lineage(LineageByFile(graph), lambda owner: owner.input is None)

    assert edges(own) == {("V", "out", False)}
    assert {node.name: node.external for node in own.nodes() if node.is_table} == {"out": False, "V": True}
    assert not any(node.external for node in graph.walk())


def test_impact_the_diff_and_the_page_mark_external_edges(workspace):
    flow = "s/a -> s/b (external = true)"
    workspace.write({"head/m.lineage": OURS + flow, "base/m.lineage": OURS + flow.replace("true", "false")})

    tree = succeed(workspace, "impact", "s/a/x", "head")
    hops = json.loads(succeed(workspace, "impact", "s/a/x", "head", "--format", "json"))["edges"]
    difference = succeed(workspace, "diff", "head", "--against", "base")
    page = Payload(compile_files({"m.lineage": OURS + flow}).build).data()["edges"]

    assert tree.count("(external)") == 1
    assert [hop.get("external", False) for hop in hops] == [True, False, False]
    assert "external was `false`, now `true`" in difference
    assert page["external"] == [2, 3]


@pytest.mark.parametrize(
    ("keys", "tables", "expected"),
    [
        ("", "STAFF V W", {("STAFF", "V", True), ("V", "W", True)}),
        (", edges: false", "STAFF V W", set()),
        (", select: [/Oracle/ORCL/HR/V, '/Oracle/${db}/HR/W']", "V W", {("V", "W", True)}),
    ],
)
def test_the_keys_of_an_input(keys, tables, expected, workspace):
    settings = f"vars: {{db: ORCL}}\ninputs: [{{manta: scan.csv, external: true{keys}}}]"
    graph = graph_of(workspace.write({"scan.csv": SCAN, "lineagec.yaml": settings}).root)

    assert [node.name for node in graph.nodes() if node.is_table] == tables.split()
    assert edges(graph) == expected
    assert ("Hive" in [root.name for root in graph.roots]) == ("select" not in keys)


@pytest.mark.parametrize(
    ("keys", "words"),
    [("select: /Oracle", "give both"), ("external: true, select: /Oracle/ORCL/H", "the export has no `H`")],
)
def test_keys_that_cannot_work_are_errors(keys, words, workspace):
    workspace.write({"scan.csv": SCAN, "lineagec.yaml": f"inputs: [{{manta: scan.csv, {keys}}}]"})

    result = workspace.run("check")

    assert result.exit_code == 1
    assert words in result.output


@pytest.mark.parametrize("syntax", ["yaml", "grammar"])
@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("edge,3,8,10,DIRECT,1", "", "has lost the DIRECT edge from `/Oracle/ORCL/HR/V/SSN`"),
        ("edge,1,", "edge,9,4,10,FILTER,1\n    edge,1,", "has gained the FILTER edge"),
        ("2,NOTE,secret", "2,NOTE,open", "has other attributes for the DIRECT edge"),
    ],
)
def test_pulled_edges_drift_and_are_updated(old, new, words, syntax, workspace):
    workspace.write({"scan.csv": SCAN, "later.csv": SCAN.replace(old, new), "p/m.lineage": EXTRACT})
    succeed(workspace, *PULL, "--syntax", syntax)
    assert edges(graph_of(workspace.root / "p")) == {
        ("STAFF", "V", True),
        ("V", "W", True),
        ("V", "out", False),
    }
    succeed(workspace, "check", "p", "--strict")
    succeed(workspace, "drift", "scan.csv", "p")

    result = workspace.run("drift", "later.csv", "p")

    assert (result.exit_code, result.output.count("error[")) == (1, 1)
    assert f"error[external-edges]: the export {words}" in result.output
    succeed(workspace, "drift", "later.csv", "p", "--update")
    assert ("STAFF", "V", True) in edges(graph_of(workspace.root / "p"))


def test_a_pull_takes_only_the_edges_among_what_it_selects(workspace):
    succeed(workspace.write({"scan.csv": SCAN}), *PULL, "--select", "/Oracle/ORCL/HR/V", "/Oracle/ORCL/HR/W")

    assert edges(graph_of(workspace.root / "p")) == {("V", "W", True)}
    succeed(workspace, "drift", "scan.csv", "p")


def test_a_folder_is_read_by_what_its_files_hold(workspace):
    settings = "inputs: [{manta: in, external: true}]"
    workspace.write(
        {"in/scan_1": SCAN, "in/notes.docx": b"PK\xff", "in/LICENSE": "x", "lineagec.yaml": settings}
    )

    for command in (["check", "--strict"], ["drift", "in"], ["import", "manta", "in", "-o", "../out"]):
        assert "`in/LICENSE` and `in/notes.docx`" in succeed(workspace, *command)
    assert len(graph_of(workspace.root).edges) == 3


@pytest.mark.parametrize("targets", ["ome manta omd sheet html openlineage", "ome manta", "manta"])
def test_the_build_of_another_project_is_an_input(targets, workspace):
    workspace.write({"other/m.lineage": OURS + "s/a -application_direct-> s/b"})
    succeed(
        workspace, "build", "other", *(f"--target={each}" for each in targets.split()), "-o", "p/in/build"
    )
    workspace.write({"p/lineagec.yaml": "inputs: [{manta: in/build, external: true}]"})

    succeed(workspace, "check", "p", "--strict")
    graph = graph_of(workspace.root / "p")
    assert len(graph.edges) == 3
    assert edges(graph) == {("b", "load", True), ("load", "c", True), ("a", "b", True)}


def test_our_annotation_is_written_on_a_column_that_an_external_flow_generates(workspace):
    marks = "annotate: {s/b/z: {attributes: {Owner: finance}}}"
    workspace.write(
        {"m.lineage": OURS + THEIRS, "marks.lineage.yaml": marks, "lineagec.yaml": "connection: c"}
    )

    written = built(workspace, "omd")[1]["c.omd.json"]

    assert (b"finance" in written, b"secret" in written) == (True, False)


READS_OURS = """
    resource PostgreSQL {
      h/d/s as s {
        external = true
        t (x, old)
      }
      h/d/o/u as u (x, old)
    }
    s/t -> u
"""


@pytest.mark.parametrize("built", ["o.zip", "o.omd.json"])
@pytest.mark.parametrize("is_workspace", [False, True])
def test_a_table_that_our_sql_defines_is_ours_though_another_repository_lists_it(
    workspace, built, is_workspace
):
    workspace.write({"o/m.lineage": READS_OURS})
    succeed(workspace, "build", "o", "--connection", "o")
    entries = (
        f"{{manta: {built}, external: true}}",
        "{sql: t.sql, dialect: postgres, into: /PostgreSQL/h/d/s}",
    )
    files = {
        built: Path("o/build", built).read_bytes(),
        "t.sql": "create table t (x int); create table n (y int)",
    }
    if is_workspace:
        files = {f"{member}/{name}": data for member, (name, data) in zip("ab", files.items(), strict=True)}
        files |= {
            f"{member}/lineagec.yaml": f"inputs: [{each}]" for member, each in zip("ab", entries, strict=True)
        }
    settings = "members: [a, b]" if is_workspace else f"inputs: [{', '.join(entries)}]"
    compiled = compile_files(files | {"lineagec.yaml": settings})
    assert [each.message for each in compiled.findings] == [
        "an input defines `/PostgreSQL/h/d/s/t` with no column `old`, so that gives no edge"
    ]
    graph = compiled.graph
    own = [node.path.removeprefix("/PostgreSQL/h/d/s/") for node in graph.nodes() if not node.external]
    assert own == ["t", "t/x", "n", "n/y"]
    assert [(edge.source.name, edge.target.name) for edge in graph.edges] == [("x", "x")]
