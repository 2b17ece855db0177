"""Manta's rows, written and compared with Python's `csv`, which shares no code with the importer."""

import csv
import io

from tests.support.ome import read_zip

KINDS = ("layer", "resource", "node", "edge", "node_attribute", "edge_attribute")


def csv_bytes(rows, **dialect):
    text = io.StringIO(newline="")
    manta = {"quoting": csv.QUOTE_ALL, "doublequote": False, "escapechar": "\\", "lineterminator": "\n"}
    csv.writer(text, **manta | dialect).writerows(rows)
    return text.getvalue().encode()


def ome_files(tables, folder="in", **dialect):
    return {f"{folder}/{kind}.csv": csv_bytes(rows, **dialect) for kind, rows in tables.items()}


def export_rows(tables):
    return [[kind, *row] for kind, rows in tables.items() for row in rows]


def meaning(tables):
    """What the rows say, whatever their ids and order."""
    layers = {key: tuple(rest) for key, *rest in tables["layer"]}
    resources = {key: (*rest, layers[layer]) for key, *rest, layer in tables["resource"]}
    rows = {key: rest for key, *rest in tables["node"]}

    def node(key):
        parent, name, kind, resource = rows[key]
        return (parent and node(parent), name, kind, resources[resource])

    edges = {key: (node(source), node(target), kind) for key, source, target, kind, _ in tables["edge"]}
    return {
        "layers": set(layers.values()),
        "resources": set(resources.values()),
        "nodes": set(map(node, rows)),
        "edges": set(edges.values()),
        "node attributes": {(node(key), *rest) for key, *rest in tables["node_attribute"]},
        "edge attributes": {(edges[key], *rest) for key, *rest in tables["edge_attribute"]},
    }


def built_tables(workspace, project, output="built"):
    result = workspace.run("build", project, "-o", output, "--target", "ome", "--connection", "c")
    assert result.exit_code == 0, result.output
    members = read_zip(workspace.root / output / "c.zip")
    return {kind: members[f"{kind}.csv"] for kind in KINDS}


def warehouse():
    """Two tables, and a procedure whose body belongs to a resource of scripts."""
    nodes = """db,,ORCL,Database,o  hr,db,HR,Schema,o  a,hr,A,Table,o  a1,a,ID,Column,o  a2,a,NAME,Column,o
        b,hr,B,View,o  b1,b,ID,Column,o  b2,b,NAME,Column,o  p,hr,LOAD,Procedure,o  body,p,BODY,Body,s
        i,body,<1;2>INSERT,Insert,s  i1,i,ID,ColumnFlow,s"""
    return {
        "layer": [["1", "Physical", "Physical"]],
        "resource": [["o", "Oracle", "Oracle", "", "1"], ["s", "Oracle DDL", "Oracle scripts", "DDL", "1"]],
        "node": [row.split(",") for row in nodes.split()],
        "edge": [
            ["1", "a1", "i1", "DIRECT", "s"],
            ["2", "i1", "b1", "DIRECT", "s"],
            ["3", "a2", "i1", "FILTER", "s"],
        ],
        "node_attribute": [
            ["a1", "DATA_TYPE", "NUMBER"],
            ["a1", "ORDER", "1"],
            ["i", "NOTE", 'say "a\\b"\nagain'],
        ],
        "edge_attribute": [["1", "WHY", ""]],
    }
