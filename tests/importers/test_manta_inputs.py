"""Files as people save them, rows that are wrong, and archives that are refused."""

import csv
from functools import partial
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

import pytest

from lineagec.backends.ome_files import HEADERS
from lineagec.importing.destination import Destination
from lineagec.inputs.manta.files import read_files
from lineagec.inputs.manta.read import read_manta
from lineagec.inputs.sink import Input
from lineagec.project.input_files import files_at
from tests.support.manta_rows import built_tables, csv_bytes, export_rows, meaning, ome_files, warehouse


def imported(workspace, *inputs):
    result = workspace.run("import", "manta", *inputs, "-o", "out")
    assert result.exit_code == 0, result.output
    return meaning(built_tables(workspace, "out"))


def each_file(change):
    return lambda tables: {name: change(data) for name, data in ome_files(tables).items()}


def with_headers(spell):
    def files(tables):
        return {
            name: spell(HEADERS[name.removeprefix("in/")]).encode() + b"\n" + data
            for name, data in ome_files(tables).items()
        }

    return files


SAVED = {
    "bom": each_file(lambda data: b"\xef\xbb\xbf" + data),
    "crlf": each_file(lambda data: data.replace(b"\n", b"\r\n")),
    "blank lines": each_file(lambda data: b"\n" + data + b"\n \n,,\n"),
    "no last line end": each_file(bytes.rstrip),
    "mixed escapes": each_file(lambda data: data.replace(b'\\"', b'""', 1)),
    "captions": with_headers(", ".join),
    "underscored captions": with_headers(lambda captions: ",".join(captions).replace(" ", "_")),
    "excel": lambda tables: ome_files(
        tables, delimiter=";", doublequote=True, quoting=csv.QUOTE_MINIMAL, lineterminator="\r\n"
    ),
    "spaces after commas": lambda tables: {
        name: data.replace(b",", b", ") for name, data in ome_files(tables, quoting=csv.QUOTE_MINIMAL).items()
    },
    "children first": lambda tables: ome_files(tables | {"node": tables["node"][::-1]}),
    "padded export": lambda tables: {
        "in/x.csv": csv_bytes([(r + [""] * 3)[:6] for r in export_rows(tables)])
    },
}


@pytest.mark.parametrize("way", SAVED)
def test_a_file_as_people_save_it_reads_as_a_clean_one(way, workspace):
    assert imported(workspace.write(SAVED[way](warehouse())), "in") == meaning(warehouse())


def test_names_in_a_zip_decide_nothing(workspace):
    with ZipFile("in.zip", "w") as archive:
        for name, data in ome_files(warehouse(), "../up").items():
            archive.writestr(name, data)
        archive.writestr("__MACOSX/up/._node.csv", b"\xff\x00")

    assert imported(workspace, "in.zip") == meaning(warehouse())
    assert [path.name for path in workspace.root.parent.iterdir()] == ["project"]


def test_ids_are_local_to_each_input(workspace):
    other = warehouse() | {"edge": [], "node_attribute": [], "edge_attribute": []}
    other["node"] = [["a", "", "ORCL", "Database", "o"], ["db", "a", "SALES", "Schema", "o"]]
    workspace.write(ome_files(warehouse()) | {"other.csv": csv_bytes(export_rows(other))})

    assert (
        imported(workspace, "in", "other.csv")["nodes"]
        == meaning(warehouse())["nodes"] | meaning(other)["nodes"]
    )


def test_link_ends_that_nothing_declares_are_external(workspace):
    links = [["Source", "Target"], ["Oracle/ORCL/HR/A/NEW", '/Lake/"a/b"/t[1]/c']]
    imported(workspace.write(ome_files(warehouse()) | {"links.csv": csv_bytes(links)}), "in", "links.csv")

    shown = workspace.run("tree", "--project", "out").stdout
    assert "NEW [Column] external" in shown
    assert "t[1] [Table]" in shown


@pytest.mark.parametrize(
    ("kind", "row", "words"),
    [
        ("node", ["x", "nowhere", "X", "Table", "o"], "parent `nowhere` is missing"),
        ("node", ["x", "x", "X", "Table", "o"], "among its own parents"),
        ("node", ["x", "hr", "X"], "has 3 fields, and needs 5"),
        ("node", ["x", "hr", "", "Table", "o"], "has no name"),
        ("node", ["a", "hr", "X", "Table", "o"], "two nodes have the id `a`"),
        ("edge", ["9", "a1", "b1", "SIDEWAYS", "o"], "no edge type `SIDEWAYS`"),
        ("edge", ["9", "a1", "zz", "DIRECT", "o"], "no node has the id `zz`"),
        ("edge_attribute", ["9", "A", "b"], "no edge has the id `9`"),
    ],
)
def test_a_bad_row_is_one_finding_with_its_file_and_row(kind, row, words, workspace):
    tables = warehouse()
    tables[kind].append(row)

    result = workspace.write(ome_files(tables)).run("import", "manta", "in", "-o", "out")

    assert (result.exit_code, result.output.count("error[")) == (1, 1)
    assert words in result.output
    assert f"in/{kind}.csv:{len(tables[kind])}:" in result.output
    assert not (workspace.root / "out").exists()


def test_what_is_dropped_is_counted(workspace):
    tables = warehouse() | {"source_code": [["1", "a.sql", "ff", "Oracle", "c"]]}
    tables["node_attribute"] += [["a", "sourceLocation", "1"], ["a", "X", "B64:rO0"]]

    result = workspace.write(ome_files(tables)).run("import", "manta", "in", "-o", "out")

    assert "leave out 1 source_code row and 2 attributes" in result.output
    assert meaning(built_tables(workspace, "out")) == meaning(warehouse())


def test_only_force_overwrites(workspace):
    imported(workspace.write(ome_files(warehouse())), "in")

    assert workspace.run("import", "manta", "in", "-o", "out").exit_code == 2
    assert workspace.run("import", "manta", "in", "-o", "out", "--force").exit_code == 0


def test_a_zip_bomb_is_refused(workspace):
    with ZipFile("bomb.zip", "w", ZIP_DEFLATED) as archive:
        archive.writestr("node.csv", b"\n" * 2**23)

    result = workspace.run("import", "manta", "bomb.zip", "-o", "out")

    assert result.exit_code == 2
    assert "200 times its size" in result.output


@pytest.mark.parametrize(
    ("kind", "rows"),
    [
        ("links", [["Target", "Source"], ["/Oracle/ORCL/HR/B/ID", "/Oracle/ORCL/HR/A/ID"]]),
        ("edge", [["ID", "Target ID", "Source ID", "Type", "Resource ID"], ["1", "b1", "a1", "DIRECT", "o"]]),
    ],
)
def test_a_header_with_the_target_first_is_refused(kind, rows, workspace):
    result = workspace.write(ome_files(warehouse() | {kind: rows})).run("import", "manta", "in", "-o", "out")

    assert (result.exit_code, result.output.count("error[")) == (1, 1)
    assert "the target before the source" in result.output


def test_inside_a_project_the_rows_join_its_nodes_and_change_none(workspace):
    ours = "resources: {Oracle: {nodes: {ORCL/HR/A: {columns: [ID]}}}}"
    workspace.write(ome_files(warehouse()) | {"ours/a.lineage.yaml": ours})
    reader = Input("manta", partial(read_manta, read_files(files_at([Path("in")], "manta")).files))

    imported = Destination(Path("out"), "yaml", "ours").read(reader)

    assert imported.findings() == []
    assert [root.name for root in imported.graph.roots] == ["Oracle", "Oracle DDL"]
    nodes = {node.path: node for node in imported.graph.nodes()}
    declared, added = nodes["/Oracle/ORCL/HR/A/ID"], nodes["/Oracle/ORCL/HR/A/NAME"]
    assert (declared.details, added.leaf, added.type) == ({}, True, "Column")
    assert [edge.source for edge in imported.graph.edges if edge.target.parent.type == "Insert"] == [
        declared,
        added,
    ]
