import pytest

from tests.support.expectations import expect

PROJECT = """
resources: {db: {levels: [T, C], nodes: {a: [x, y], b: [x], c: [x]}}}
flows: [db/a -> db/b]
"""


@pytest.mark.parametrize(
    ("canvas", "comment"),
    [
        ("nodes: [db/a, db/b], hide: [db/a/y]", ""),
        ("nodes: [db/a], hide: [db/a/x]", ""),
        ("nodes: [db/a, db/b], hide: [db/a/x]", "# expect: invalid-canvas ~has an edge"),
        ("nodes: [db/a/x]", "# expect: invalid-canvas ~cannot be placed"),
        ("nodes: [db/a, db/a]", "# expect: invalid-canvas ~twice"),
        ("nodes: [db/a], hide: [db/c/x]", "# expect: invalid-canvas ~not under"),
        ("nodes: [db/aa], hide: [db/a/y]", "# expect: unknown-node"),
    ],
)
def test_what_a_canvas_may_place_and_hide(canvas, comment):
    graph = expect(f"{PROJECT}canvases: {{main: {{{canvas}}}}}  {comment}")
    assert [each.name for each in graph.canvases] == ["main"]


def test_each_file_with_flows_gives_a_default_canvas():
    graph = expect(
        {
            "first.lineage.yaml": PROJECT,
            "n/load.lineage": "db/a -> db/c",
            "s/load.lineage.yml": "flows: [db/b -> db/c]",
            "quiet.lineage": "alias t = db/a",
        }
    )
    assert [canvas.name for canvas in graph.canvases] == ["first", "n/load", "s/load"]
