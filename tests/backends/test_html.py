import re

import pytest

from lineagec.analysis.diff.html_format import format_html
from lineagec.backends.html.page import INTERFACE, LOGIC, STYLES
from lineagec.bundled import TEMPLATES
from tests.support.diffs import page_data, page_marks, review
from tests.support.git import commit_all
from tests.support.workspace import copy_example

VIEWER = TEMPLATES / "viewer"
TABLES = "resource PostgreSQL {\n  h/d/s as s {\n    a (x)\n    b (x)\n  }\n}\n"


def marks(base, head):
    return page_marks(format_html(review(base, head)))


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
    assert marks(TABLES, scanned) == ({"/PostgreSQL/h/d/s": ("changed", [["External", ["no"], ["yes"]]])}, {})


def test_a_rename_is_one_node_with_both_names():
    base = f"{TABLES}s/a -> s/b"
    assert marks(base, base.replace("b (x)", "c (x)").replace("s/b", "s/c")) == (
        {"/PostgreSQL/h/d/s/c": ("renamed", [["Name", ["b"], ["c"]]])},
        {},
    )


@pytest.mark.parametrize(
    ("pattern", "source", "of_input"),
    [
        (
            "https://git.example.com/r/blob/${ref}/lineage/{path}#L{line}",
            "https://git.example.com/r/blob/v1/lineage/my%20%231.lineage#L{line}",
            "https://git.example.com/r/blob/v1/sql/t.sql#L{line}",
        ),
        (
            "https://git.example.com/_git/r?path=/lineage/{path}&line={line}",
            "https://git.example.com/_git/r?path=/lineage/my%20%231.lineage&line={line}",
            "https://git.example.com/_git/r?path=/sql/t.sql&line={line}",
        ),
    ],
)
def test_each_file_gets_its_address_in_the_repository(workspace, pattern, source, of_input):
    inputs = "inputs: [{sql: ../sql, dialect: postgres, into: /PostgreSQL/h/d/other}]"
    settings = f'vars: {{ref: main}}\nhtml: {{source_url: "{pattern}"}}\n{inputs}'
    workspace.write(
        {
            "lineage/lineagec.yaml": settings,
            "lineage/my #1.lineage": TABLES,
            "sql/t.sql": "create table t (x int)",
        }
    )
    commit_all(workspace.root)
    assert workspace.run("build", "lineage", "--target", "html", "--var", "ref=v1").exit_code == 0
    files = page_data((workspace.root / "lineage/build/lineage.html").read_text("utf-8"))["files"]
    assert dict(files) == {"my #1.lineage": source, "../sql/t.sql": of_input}


@pytest.mark.parametrize(
    ("pattern", "code"),
    [
        ("javascript:alert(1)//{path}", "invalid-value"),
        ("https://git.example.com/r", "invalid-value"),
        ("https://git.example.com/${ref}/{path}", "unknown-variable"),
    ],
)
def test_an_address_that_cannot_work_is_an_error(workspace, pattern, code):
    workspace.write({"lineagec.yaml": f'html: {{source_url: "{pattern}"}}', "a.lineage": TABLES})
    result = workspace.run("build", "--target", "html")
    assert (result.exit_code, f"error[{code}]" in result.output) == (1, True)


def test_a_members_page_names_the_owners_and_takes_the_nearest_address(workspace):
    workspace.write(
        {
            "lineagec.yaml": 'members: [one, two]\nhtml: {source_url: "https://example.com/all/{path}"}',
            "one/lineagec.yaml": "connection: one",
            "one/a.lineage": TABLES,
            "two/lineagec.yaml": 'html: {source_url: "https://example.com/own/{path}"}',
            "two/b.lineage": "/PostgreSQL/h/d/s/a -> /PostgreSQL/h/d/s/b",
        }
    )
    assert workspace.run("build", "one", "--target", "html").exit_code == 0
    data = page_data((workspace.root / "one/build/one.html").read_text("utf-8"))
    assert data["edges"]["member"]["pool"] == ["two"]
    assert [url for _, url in data["files"]] == [
        "https://example.com/all/one/a.lineage",
        "https://example.com/own/b.lineage",
    ]


def test_every_file_of_the_viewer_is_in_the_page():
    listed = {"page.html", *(f"{name}.css" for name in STYLES), *(f"{name}.js" for name in LOGIC + INTERFACE)}
    assert {file.name for file in VIEWER.iterdir()} == listed


def test_the_graph_logic_leaves_the_document_alone():
    for name in LOGIC:
        assert not re.search(
            r"\b(document|window|byId|html|svg)[.(]", (VIEWER / f"{name}.js").read_text("utf-8")
        )
