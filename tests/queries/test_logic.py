"""One job loads a column from several feeds, and each feed keeps its own logic wherever it is shown."""

import csv
import json

import pytest

from lineagec.lsp.hover import describe_node
from lineagec.queries.adjacency import Adjacency
from lineagec.queries.contraction import contract
from lineagec.queries.logic import Logic
from tests.support.round_trips import graph_of, succeed

PROJECT = """
    resource PostgreSQL {
      h/d/s as s {
        de (amt)
        jp (amt)
        ch (amt)
        all (amt)
      }
    }
    resource ETL["Custom ETL"] {
      scheduler/nightly/load/step as job
    }
    s/de -> s/all via job by none { amt <- amt = "amt / 100" }
    s/jp -> s/all via job by none { amt <- amt = "amt * 1000" }
    s/ch -> s/all via job
    """
GENERATED = 's/ch -> s/all via job by none { amt = "0" }\n'
OWN = {"de": ["amt / 100"], "jp": ["amt * 1000"], "ch": []}


@pytest.fixture
def feeds(workspace):
    return workspace.write({"p/m.lineage": PROJECT})


def logic_by_table(path):
    [(_, [column])] = contract(graph_of(path))
    tables = ((feed, [source.table.name for source in feed.sources] or [None]) for feed in column.feeds)
    return {name: list(feed.logic) for feed, names in tables for name in names}


def built(workspace, target):
    succeed(workspace, "build", "p", "--target", target, "--connection", "c", "-o", "out")
    return [file.read_text("utf-8-sig") for file in (workspace.root / "out").rglob("*") if file.is_file()]


@pytest.mark.parametrize("start", [["s/all/amt", "--upstream"], ["/PostgreSQL/h/d/s"]])
def test_impact(feeds, start):
    edges = json.loads(succeed(feeds, "impact", start[0], "p", *start[1:], "--format", "json"))["edges"]
    assert {edge["source"].split("/")[-2]: edge["logic"] for edge in edges} == OWN | {"step": []}


@pytest.mark.parametrize(
    ("target", "written"), [("sheet", "c.mapping.csv"), ("openlineage", "c.openlineage")]
)
@pytest.mark.parametrize("generated", [False, True])
def test_what_is_written_imports_back(workspace, target, written, generated):
    built(workspace.write({"p/m.lineage": PROJECT + GENERATED * generated}), target)
    succeed(workspace, "import", target, f"out/{written}", "-o", "back")
    assert logic_by_table("back") == logic_by_table("p") == OWN | ({None: ["0"]} if generated else {})


def test_the_sheet(feeds):
    [text] = built(feeds, "sheet")
    rows = csv.DictReader(text.splitlines())
    assert {row["Source Table"]: row["Logic"].splitlines() for row in rows} == OWN


def test_collibra_gets_a_mapping_for_each_logic(feeds):
    lines = [line for text in built(feeds, "collibra") for line in text.splitlines()]
    mappings = [line for line in lines if "Complex Relation" in line]
    assert [("amt / 100" in each, "amt * 1000" in each) for each in mappings] == [(1, 0), (0, 1), (0, 0)]
    assert len({json.loads(each.rstrip(","))["identifier"]["externalEntityId"] for each in mappings}) == 3


def test_the_page(feeds):
    [page] = built(feeds, "html")
    assert all(f'"logic":["{text}"]' in page for text in ("amt / 100", "amt * 1000"))


def test_hover(feeds):
    graph = graph_of("p")
    column = next(node for node in graph.nodes() if node.path.endswith("/all/amt"))
    assert list(describe_node(Adjacency(graph.edges), Logic(graph), column))[2:] == [
        "   <- /PostgreSQL/h/d/s/de/amt = amt / 100",
        "   <- /PostgreSQL/h/d/s/jp/amt = amt * 1000",
        "   <- /PostgreSQL/h/d/s/ch/amt",
    ]


def test_logic_that_a_column_declares_holds_for_every_feed(workspace):
    workspace.write({"p/m.lineage": PROJECT.replace("all (amt)", "all (amt { logic = round })")})
    assert logic_by_table("p") == {name: [*logic, "round"] for name, logic in OWN.items()}


def test_the_diff_notices_a_swap(feeds):
    swapped = PROJECT.replace("s/de ->", "@").replace("s/jp ->", "s/de ->").replace("@", "s/jp ->")
    output = feeds.write({"q/m.lineage": swapped}).run("diff", "q", "--against", "p").output
    assert all(words in output for words in ("de/amt", "jp/amt", "amt / 100", "amt * 1000"))


def test_an_edge_that_swaps_its_logic_and_changes_otherwise_is_listed_once(workspace):
    swapped = PROJECT.replace("s/de ->", "@").replace("s/jp ->", "s/de ->").replace("@", "s/jp ->")
    edge = "flows: [{from: s/de/amt, to: job/all.amt, description: %s}]"
    workspace.write({"p/m.lineage": PROJECT, "p/e.lineage.yaml": edge % "old"})
    workspace.write({"q/m.lineage": swapped, "q/e.lineage.yaml": edge % "new"})
    assert "Edges: 2 changed" in workspace.run("diff", "q", "--against", "p").output


def test_a_job_taken_with_its_edges_keeps_each_feeds_logic(workspace):
    twin = "resources: {ETL: {nodes: {scheduler/nightly/load/twin: {like: {node: job, edges: true}}}}}"
    workspace.write({"p/m.lineage": PROJECT + GENERATED, "p/twin.lineage.yaml": twin})
    first, second = (each.columns[0].feeds for each in contract(graph_of("p")))
    assert first == second
    assert [feed.logic for feed in second] == [*OWN.values(), ["0"]]
