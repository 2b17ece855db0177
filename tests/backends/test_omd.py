import json
from pathlib import Path

import jsonschema
import pytest

from lineagec.syntax.schemas import load_schema
from tests.support.workspace import REPOSITORY

WIDE = ", ".join(f"c{number}" for number in range(31))
NODES = f"""
resource PostgreSQL {{
  h/d/s as s {{
    a (x, y)
    b (x)
    c (x)
    wide (x, {WIDE})
  }}
}}
"""


def build(workspace, files):
    result = workspace.write({"nodes.lineage": NODES, **files}).run("build", "--target", "omd")
    assert result.exit_code == 0, result.output
    return json.loads(Path("build/project.omd.json").read_text(encoding="utf-8"))


def cards(canvas):
    return {card["node"].rpartition("/")[2]: card for card in canvas["nodes"]}


def names(paths):
    return [path.removeprefix("/PostgreSQL/h/d/s/") for path in paths]


def test_the_retail_example_fits_the_schema_and_every_reference_resolves(workspace):
    workspace.run(
        "build", REPOSITORY / "examples/retail", "-o", "out", "--target", "omd", "--connection", "c"
    )
    model = json.loads(Path("out/c.omd.json").read_text(encoding="utf-8"))
    jsonschema.validate(model, load_schema("omd"))
    ids = {
        kind: {record["id"] for record in model[kind]} for kind in ("layers", "resources", "nodes", "edges")
    }
    assert model["format"] == "lineagec-omd/1"
    assert {resource["layer"] for resource in model["resources"]} <= ids["layers"]
    assert {node["resource"] for node in model["nodes"]} <= ids["resources"]
    assert {node["parent"] for node in model["nodes"]} <= ids["nodes"] | {None}
    assert {edge[end] for edge in model["edges"] for end in ("source", "target")} <= ids["nodes"]
    assert model["canvases"]
    for canvas in model["canvases"]:
        assert {node for card in canvas["nodes"] for node in (card["node"], *card["visible"])} <= ids["nodes"]
        assert {shown["edge"] for shown in canvas["edges"]} <= ids["edges"]


def test_each_file_with_flows_gives_a_canvas_that_owns_its_edges(workspace):
    model = build(workspace, {"one.lineage": "s/a -> s/b\ns/b -> s/c", "two.lineage": "s/a -> s/c"})
    assert [edge["canvas"] for edge in model["edges"]] == ["one", "one", "two"]
    one, two = model["canvases"]
    assert [(shown["edge"], shown["read_only"]) for shown in one["edges"]] == [
        ("1", False),
        ("3", True),
        ("2", False),
    ]
    assert cards(one)["a"]["x"] < cards(one)["b"]["x"] < cards(one)["c"]["x"]
    assert list(cards(two)) == ["a", "c"]


def test_canvases_of_files_with_one_name_take_their_paths(workspace):
    model = build(
        workspace, {"eu/lineage.yaml": "flows: [s/a -> s/b]", "us/lineage.yaml": "flows: [s/a -> s/c]"}
    )
    assert [canvas["name"] for canvas in model["canvases"]] == ["eu/lineage", "us/lineage"]


def test_past_the_limit_only_children_with_edges_show(workspace):
    (canvas,) = build(workspace, {"f.lineage": "s/wide -> s/a"})["canvases"]
    assert names(cards(canvas)["wide"]["visible"]) == ["wide/x"]
    assert names(cards(canvas)["a"]["visible"]) == ["a/x", "a/y"]


def test_declared_canvases_place_and_hide(workspace):
    declared = "canvases = { main = { nodes = [s/a, s/b], hide = [s/a/y] }, schema = { nodes = [s] } }"
    model = build(workspace, {"f.lineage": f"s/a -> s/b\ns/b -> s/c\n{declared}"})
    main, schema = model["canvases"]
    assert [edge["canvas"] for edge in model["edges"]] == ["main", "schema"]
    assert (names(cards(main)["a"]["visible"]), names(cards(main)["a"]["hidden"])) == (["a/x"], ["a/y"])
    assert names(cards(schema)["s"]["visible"]) == ["a", "a/x", "a/y", "b", "b/x", "c", "c/x"]


def test_a_template_renders_the_same_data_in_another_shape(workspace):
    template = '{"title": {{ connection.name | tojson }}, "arrows": [{{ edges[0].type | tojson }}]}'
    files = {"f.lineage": "s/a -> s/b", "lineagec.yaml": "omd: {template: t.j2}", "t.j2": template}
    assert build(workspace, files) == {"title": "project", "arrows": ["DIRECT"]}


@pytest.mark.parametrize(
    ("template", "status", "words"),
    [
        (None, 1, "there is no file `t.j2`"),
        ("{\n{% for %}", 1, "t.j2:2:1"),
        ("{\n{{ nodez }}", 2, "t.j2:2: the template failed: 'nodez' is undefined"),
        ("{{ connection.name }}", 2, "does not give JSON"),
        ("{{ nodes.__class__.__mro__ }}", 2, "unsafe"),
        ("{% include 'lineagec.yaml' %}", 2, "the template failed"),
    ],
)
def test_a_faulty_template_is_named_and_nothing_is_written(workspace, template, status, words):
    workspace.write(
        {
            "p.lineage": NODES,
            "lineagec.yaml": "omd: {template: t.j2}",
            **({"t.j2": template} if template else {}),
        }
    )
    result = workspace.run("build")
    assert (result.exit_code, list(Path("build").glob("*"))) == (status, [])
    assert words in result.output
