import pytest

from tests.support.ome import read_zip

NODES = """
resource Oracle external {
  D/S/t[Table] as t (x, "a/b", "c\\"d", "e\\\\f")
  D/S/twin[Table] (x)
  D/S/twin[View] (x)
}
resource db {
  levels = [Table, Column]
  u (x)
  v (x)
}
"""


def build(workspace, flow, settings=""):
    result = workspace.write({"p.lineage": NODES + flow, "lineagec.yaml": settings}).run(
        "build", "--target", "manta"
    )
    assert result.exit_code == 0, result.output
    return read_zip("build/project.input.zip")


@pytest.mark.parametrize(
    ("column", "segment"), [("x", "x"), ('"a/b"', '"a/b"'), ('"c\\"d"', '"c\\"d"'), ('"e\\f"', '"e\\\\f"')]
)
def test_a_plain_edge_to_a_scanned_column_is_a_link_and_needs_no_node(workspace, column, segment):
    files = build(workspace, f"t/{column} -> db/u/x")
    assert files["input/links/project/links.csv"] == [[f"/Oracle/D/S/t/{segment}", "/db/u/x"]]
    assert files["input/import/project/edge.csv"] == []
    assert [row[1] for row in files["input/import/project/resource.csv"]] == ["db"]
    assert all(row[0].startswith("/db/") for row in files["input/import/project/node.csv"])


@pytest.mark.parametrize(
    ("flow", "source"),
    [
        ("t/x -filter-> db/u/x", "/Oracle/D/S/t/x"),
        ("t/x -> db/u/x (logic = trim)", "/Oracle/D/S/t/x"),
        ("t -> db/u by whole (logic = trim)", "/Oracle/D/S/t"),
        ("Oracle/D/S/twin[View] -> db/u", "/Oracle/D/S/twin[View]/x"),
        ("db/v -> db/u", "/db/v/x"),
    ],
)
def test_any_other_edge_goes_to_edge_csv_with_its_nodes(workspace, flow, source):
    files = build(workspace, flow)
    assert files["input/links/project/links.csv"] == []
    assert [row[1] for row in files["input/import/project/edge.csv"]] == [source]
    assert source in [row[0] for row in files["input/import/project/node.csv"]]


def test_the_two_ids_and_the_header_are_settings(workspace):
    files = build(workspace, "", "manta: {import_id: one, links_id: two, header: true}")
    assert files["input/links/two/links.csv"] == [["Source", "Target"]]
    assert files["input/import/one/layer.csv"][0] == ["ID", "Layer Name", "Layer Type"]


def test_an_id_cannot_lead_out_of_its_folder(workspace):
    result = workspace.write({"p.lineage": NODES, "lineagec.yaml": "manta: {import_id: ../x}"}).run("check")
    assert result.exit_code == 1
    assert "`import_id` cannot be `../x`" in result.stdout


@pytest.mark.parametrize(
    ("flow", "link"),
    [
        ("t -> db/u by whole", ["/Oracle/D/S/t", "/db/u"]),
        ("db/u/x -> t by whole", ["/db/u/x", "/Oracle/D/S/t"]),
    ],
)
def test_a_link_joins_nodes_at_any_level(workspace, flow, link):
    files = build(workspace, flow)
    assert (files["input/links/project/links.csv"], files["input/import/project/edge.csv"]) == ([link], [])


def test_a_power_bi_link_with_bare_inner_quotes_imports_and_builds(workspace):
    row = r'"/PowerBI/s/w/a.pbix/Datamodel/\"#\"Query1\"\"/x","/DB2/h/d/s/t/x"'
    assert workspace.write({"links.csv": row}).run("import", "manta", "links.csv", "-o", "p").exit_code == 0
    assert "no findings" in workspace.run("build", "p", "--target", "manta").output
    assert read_zip("p/build/p.input.zip")["input/links/p/links.csv"] == [
        [r'/PowerBI/s/w/a.pbix/Datamodel/"#\"Query1\""/x', "/DB2/h/d/s/t/x"]
    ]
