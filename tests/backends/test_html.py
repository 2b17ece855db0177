import re

from lineagec.backends.html.page import INTERFACE, LOGIC, STYLES
from lineagec.bundled import TEMPLATES
from tests.support.diffs import page_marks, review
from tests.support.workspace import copy_example

VIEWER = TEMPLATES / "viewer"
TABLES = "resource PostgreSQL {\n  h/d/s as s {\n    a (x)\n    b (x)\n  }\n}\n"


def marks(base, head):
    return page_marks(review(base, head).page())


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
    _, edges = marks(f"{TABLES}s/a -> s/b", f"{TABLES}s/a -filter-> s/b")
    assert edges == {edge("DIRECT"): ("removed", []), edge("FILTER"): ("added", [])}


def test_a_change_says_what_was_and_what_is():
    flow = TABLES + 's/a -> s/b by none {\n  x <- x = "%s"\n}'
    nodes, edges = marks(flow % "x + 1", (flow % "x + 2").replace("b (x)", "b[View] (x)"))
    assert edges == {edge("DIRECT"): ("changed", [["Logic", ["x + 1"], ["x + 2"]]])}
    assert nodes == {"/PostgreSQL/h/d/s/b": ("changed", [["Type", ["Table"], ["View"]]])}


def test_a_new_namesake_leaves_the_table_that_was_there_unmarked():
    base = f"{TABLES}s/a -> s/b"
    head = TABLES.replace("b (x)", "b[Table] (x)\n    b[View] (x)") + "s/a -> s/b[Table]"
    view = ["/PostgreSQL/h/d/s/b[View]", "/PostgreSQL/h/d/s/b[View]/x"]
    assert marks(base, head) == ({path: ("added", []) for path in view}, {})
    assert marks(head, base) == ({path: ("removed", []) for path in view}, {})


def test_a_change_that_a_subtree_inherits_is_marked_at_its_top():
    scanned = TABLES.replace("as s {", "as s {\n    external = true")
    assert marks(TABLES, scanned) == ({"/PostgreSQL/h/d/s": ("changed", [["Scanned", ["no"], ["yes"]]])}, {})


def test_every_file_of_the_viewer_is_in_the_page():
    listed = {"page.html", *(f"{name}.css" for name in STYLES), *(f"{name}.js" for name in LOGIC + INTERFACE)}
    assert {file.name for file in VIEWER.iterdir()} == listed


def test_the_graph_logic_leaves_the_document_alone():
    for name in LOGIC:
        assert not re.search(
            r"\b(document|window|byId|html|svg)[.(]", (VIEWER / f"{name}.js").read_text("utf-8")
        )
