"""What every stage after lowering may rely on."""

from dataclasses import FrozenInstanceError

import pytest

from lineagec.analysis.diff.base import Base
from lineagec.analysis.diff.review import Review
from lineagec.analysis.diff.text_format import format_text
from lineagec.backends.target import TARGETS
from lineagec.model.graph import Edge, Node
from lineagec.pipeline import compile_project, write_targets
from lineagec.project.location import find_project
from tests.support.memory import compile_files
from tests.support.workspace import copy_example

TABLES = "resource PostgreSQL {\n  h/d/s/a as a (x)\n  h/d/s/b as b (x)\n}\n"


def test_a_lowered_graph_takes_nothing_more():
    graph = compile_files({"m.lineage": TABLES + "a -> b"}).graph
    with pytest.raises(FrozenInstanceError):
        graph.edges = ()
    with pytest.raises(AttributeError):
        graph.edges.append(graph.edges[0])
    with pytest.raises(AssertionError):
        graph.edges[0].source.table.add_child("y", 0)


def test_no_target_and_no_diff_changes_the_graph(workspace):
    def state():
        nodes = [[repr(getattr(node, slot)) for slot in Node.__slots__] for node in graph.walk()]
        return nodes, [[repr(getattr(edge, slot)) for slot in Edge.__slots__] for edge in graph.edges]

    with (copy_example("retail", workspace.root) / "lineagec.yaml").open("a") as file:
        sources = "{/Shop: {data_source: 7}, /Warehouse: {data_source: 8}, /Reports: {bi_server: 3}}"
        file.write(f"alation: {{sources: {sources}}}\n")
    compilation = compile_project(find_project(), targets=TARGETS)
    assert not any(finding.is_error for finding in compilation.findings)
    graph = compilation.graph
    before = state()
    write_targets([(compilation.planned[0], workspace.root / "build")])
    other = compile_files({"m.lineage": TABLES})
    assert "removed" in format_text(Review(Base("base", compilation.build), other))
    assert state() == before


def test_an_origin_does_not_depend_on_the_other_files():
    alone, among = (
        [node.origin for node in compile_files({"m.lineage": TABLES, **others}).graph.nodes()]
        for others in ({}, {"a.lineage": "a -> b", "lineagec.yaml": "connection: c"})
    )
    assert alone == among


def test_two_files_whose_names_have_one_checksum_keep_their_own_places():
    files = {"plumless.lineage": "x -> y", "buckeroo.lineage": "# Line 1.\ny -> x"}
    places = [(each.location.file, each.location.line) for each in compile_files(files).findings]
    assert places == [("buckeroo.lineage", 2)] * 2 + [("plumless.lineage", 1)] * 2
