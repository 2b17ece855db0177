from zipfile import ZipFile

from hypothesis import given, settings
from hypothesis import strategies as st

from lineagec.model.details import Fact
from lineagec.pipeline import PlannedBuild, write_targets
from lineagec.syntax.document import Columns, Document, NodeBody, NodeDeclaration, ResourceDeclaration, Text
from lineagec.syntax.grammar.printer import print_grammar
from lineagec.syntax.yaml.printer import print_yaml
from tests.support.memory import compile_files
from tests.support.names import names
from tests.support.ome import read_zip

DB = """
    resource db {
      levels = [Table, Column]
      a (x: int) { description = "The \\"first\\"" }
      b (x)
    }
"""


def build(workspace, source, settings=None):
    workspace.write({"p.lineage": source, **({"lineagec.yaml": settings} if settings else {})})
    result = workspace.run("build", "--target", "ome")
    assert result.exit_code == 0, result.output
    return read_zip("build/project.zip")


def test_the_six_files_hold_quoted_rows_with_paths_for_ids(workspace):
    build(workspace, DB + '    db/a -> db/b (logic = "c:\\\\tmp")')
    with ZipFile("build/project.zip") as archive:
        assert {name: archive.read(name).decode() for name in archive.namelist()} == {
            "layer.csv": '"1","Physical","Physical"\n',
            "resource.csv": '"1","db","db","","1"\n',
            "node.csv": (
                '"/db/a","","a","Table","1"\n"/db/a/x","/db/a","x","Column","1"\n'
                '"/db/b","","b","Table","1"\n"/db/b/x","/db/b","x","Column","1"\n'
            ),
            "edge.csv": '"1","/db/a/x","/db/b/x","DIRECT","1"\n',
            "node_attribute.csv": '"/db/a","DESCRIPTION","The \\"first\\""\n"/db/a/x","DATA_TYPE","int"\n',
            "edge_attribute.csv": '"1","TRANSFORMATION_LOGIC","c:\\\\tmp"\n',
        }


def test_a_setting_asks_for_headers(workspace):
    files = build(workspace, DB, "ome: {header: true}")
    assert files["layer.csv"] == [["ID", "Layer Name", "Layer Type"], ["1", "Physical", "Physical"]]
    assert files["edge.csv"] == [["ID", "Source Node ID", "Target Node ID", "Edge Type", "Resource ID"]]


def test_namesakes_carry_their_types_in_their_ids(workspace):
    files = build(workspace, 'resource Oracle {\n D/S/t[Table] (x)\n D/S/t[View] (x)\n D/S/"t[View]" (x)\n}')
    assert [row[0] for row in files["node.csv"] if row[2] == "x"] == [
        "/Oracle/D/S/t[Table]/x",
        '/Oracle/D/S/"t"[View]/x',
        "/Oracle/D/S/t[View]/x",
    ]


def test_external_nodes_are_written_only_where_ours_need_them(workspace):
    source = """
        resource Oracle external {
          D/S/joined[Table] (x: int, idle)
          D/S/described (x { attributes = { OWNER = me } }, idle)
          D/S/extended { mine[Column] { external = false } }
          D/IDLE/t (x)
        }
        resource db {
          levels = [Table, Column]
          t (x)
        }
        Oracle/D/S/joined -> db/t
    """
    files = build(workspace, source)
    assert [row[0].removeprefix("/Oracle/D") for row in files["node.csv"]] == [
        *["", "/S", "/S/joined", "/S/joined/x", "/S/described", "/S/described/x", "/S/extended"],
        *["/S/extended/mine", "/db/t", "/db/t/x"],
    ]
    assert files["node_attribute.csv"] == [["/Oracle/D/S/described/x", "OWNER", "me"]]


def test_an_application_edge_merges_with_its_plain_twin(workspace):
    flows = """
    db/a -application_direct-> db/b (logic = one)
    db/a -> db/b by whole (description = two)
    db/a -application_filter-> db/b
    """
    files = build(workspace, DB + flows)
    assert [row[:4] for row in files["edge.csv"]] == [
        ["1", "/db/a", "/db/b", "DIRECT"],
        ["2", "/db/a", "/db/b", "FILTER"],
    ]
    assert files["edge_attribute.csv"] == [["1", "DESCRIPTION", "two"], ["1", "TRANSFORMATION_LOGIC", "one"]]


def test_the_edges_on_both_sides_of_a_job_belong_to_its_resource(workspace):
    files = build(workspace, DB + "    resource Pentaho { P/F/J }\n    db/a -> db/b via Pentaho/P/F/J")
    resources = {row[0]: row[1] for row in files["resource.csv"]}
    assert [resources[row[4]] for row in files["edge.csv"]] == ["Pentaho", "Pentaho"]


@settings(max_examples=50)
@given(st.lists(names, min_size=1, max_size=6, unique=True))
def test_any_name_survives_from_either_syntax_to_csv_and_back(tmp_path_factory, columns):
    body = NodeBody(columns=Columns(columns, [0] * len(columns)), details={"NOTE": Fact(tuple(columns), 0)})
    levels, nodes = [Text("Table"), Text("Column")], [NodeDeclaration(Text("t"), body)]
    document = Document(resources=[ResourceDeclaration(Text("db"), levels=levels, nodes=nodes)])
    written = []
    for name, printer in {"p.lineage.yaml": print_yaml, "p.lineage": print_grammar}.items():
        folder = tmp_path_factory.mktemp("out")
        build = compile_files({name: printer(document).encode()}).build
        write_targets([(PlannedBuild(build, ["ome"]), folder)])
        files = read_zip(folder / "project.zip")
        assert [row[2] for row in files["node.csv"]] == ["t", *columns]
        assert len({row[0] for row in files["node.csv"]}) == len(columns) + 1
        assert [row[2] for row in files["node_attribute.csv"]] == columns
        written.append((folder / "project.zip").read_bytes())
    assert written[0] == written[1]
