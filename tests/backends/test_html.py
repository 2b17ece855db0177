import re

from lineagec.backends.html.comparison import Change, Mark, compare
from lineagec.backends.html.page import INTERFACE, LOGIC, STYLES
from lineagec.backends.html.snapshot import take_snapshot
from lineagec.backends.target import Build
from lineagec.bundled import TEMPLATES
from tests.support.memory import compile_files
from tests.support.workspace import copy_example

VIEWER = TEMPLATES / "viewer"
TABLES = "resource PostgreSQL {\n  h/d/s as s {\n    a (x)\n    b (x)\n  }\n}\n"


def marks(base, head):
    compilations = (compile_files({"a.lineage": source}) for source in (base, head))
    return compare(*(take_snapshot(Build(each.graph, each.project)) for each in compilations))[1]


def edge(edge_type):
    return ("/PostgreSQL/h/d/s/a/x", "/PostgreSQL/h/d/s/b/x", edge_type)


def test_the_same_sources_give_the_same_bytes_from_any_folder(workspace):
    pages = []
    for folder in ("one", "deeper/two"):
        copy_example("retail", folder)
        assert workspace.run("build", folder, "--target", "html").exit_code == 0
        pages.append((workspace.root / folder / "build/retail.html").read_bytes())
    assert pages[0] == pages[1]
    assert b"default-src 'none'; script-src 'sha256-" in pages[0]


def test_moving_a_statement_is_no_change():
    assert marks(f"{TABLES}s/a -> s/b", f"\n\ns/a -> s/b\n{TABLES}") == ({}, {})


def test_an_edge_of_another_type_is_another_edge():
    found = marks(f"{TABLES}s/a -> s/b", f"{TABLES}s/a -filter-> s/b")
    assert found.edges == {edge("DIRECT"): Mark("removed"), edge("FILTER"): Mark("added")}


def test_a_change_says_what_was_and_what_is():
    flow = TABLES + 's/a -> s/b by none {\n  x <- x = "%s"\n}'
    found = marks(flow % "x + 1", (flow % "x + 2").replace("b (x)", "b[View] (x)"))
    assert found.edges == {edge("DIRECT"): Mark("changed", [Change("Logic", ("x + 1",), ("x + 2",))])}
    assert found.nodes == {"/PostgreSQL/h/d/s/b": Mark("changed", [Change("Type", ["Table"], ["View"])])}


def test_every_file_of_the_viewer_is_in_the_page():
    listed = {"page.html", *(f"{name}.css" for name in STYLES), *(f"{name}.js" for name in LOGIC + INTERFACE)}
    assert {file.name for file in VIEWER.iterdir()} == listed


def test_the_graph_logic_leaves_the_document_alone():
    for name in LOGIC:
        assert not re.search(
            r"\b(document|window|byId|html|svg)[.(]", (VIEWER / f"{name}.js").read_text("utf-8")
        )
