"""The trace as CSV and Mermaid, the drawing as SVG and PNG, text, and links to the sources."""

import csv
import json
import struct
from functools import cache
from xml.etree import ElementTree

from lineagec.analysis import impact
from lineagec.analysis.select import find_node
from lineagec.diagnostics.wording import printable
from tests.support.mermaid import parse_mermaid
from tests.viewer.projects import HOSTILE, SHOP, S, compiled, names, page_of, tables

AWKWARD = [HOSTILE, "=1+1", " @x", "'-a", "a\x01\nb", "`x` *é* _y_ www.a.b", "direction TB", "]|-->|[ #35;"]
AWKWARD_FILES = {
    "=a.lineage.yaml": json.dumps(
        {
            "resources": {
                "R": {
                    "levels": ["Table", "Column"],
                    "nodes": {"a": [f"c{n}" for n in range(8)], "b": {"columns": {HOSTILE: {"as": "far"}}}},
                }
            },
            "flows": [{"from": f"R/a/c{n}", "to": "far", "logic": text} for n, text in enumerate(AWKWARD)],
        }
    )
}


@cache
def awkward_page():
    return page_of(AWKWARD_FILES)


def rows_of_impact(files, reference, *, upstream):
    compilation = compiled(files)
    found = impact.trace(
        compilation, find_node(compilation, reference), upstream=upstream, depth=None, filters=True
    )
    return list(csv.reader(impact.format_csv(found).splitlines()))[1:]


def test_the_csv_has_the_rows_of_impact_with_the_direct_ones_first(shop):
    shop.button("sales", "total").click()
    path, name = shop.download("Trace as CSV")
    header, *rows = csv.reader(path.read_text("utf-8").splitlines())
    assert (name, header[-2:]) == ("sales.total.csv", ["external", "direction"])
    assert [row[2] for row in rows] == [*["DIRECT"] * 4, "FILTER", "MAPS_TO"]
    upstream = [row[:-1] for row in rows[:-1] if row[-1] == "upstream"]
    assert sorted(upstream) == sorted(rows_of_impact(SHOP, "s/sales/total", upstream=True))
    assert shop.copy("Trace as CSV") == path.read_text("utf-8")


def test_no_cell_is_a_formula_and_no_label_is_syntax(show):
    viewer = show(awkward_page(), "#select=/R/a")
    _, *rows = csv.reader(viewer.download("Trace as CSV")[0].read_text("utf-8-sig").splitlines())
    assert [row[:7] for row in rows] == rows_of_impact(AWKWARD_FILES, "R/a", upstream=False)
    assert rows[1][4:6] == ["'=1+1", "'=a.lineage.yaml"]
    [diagram] = parse_mermaid(viewer.copy("Trace as Mermaid"))
    assert diagram["arrows"] == [[*row[:2], printable(text)] for row, text in zip(rows, AWKWARD, strict=True)]


def test_mermaid_keeps_to_its_limit_and_leaves_out_filters_first(show):
    filters = ", ".join(f"s/a/f{n}" for n in range(600))
    source = tables([f"a (x, {names('f', 600)})", "b (x)"], f"{filters} -filter-> s/b/x", "s/a/x -> s/b/x")
    lines = show(page_of(source), f"#select={S}/b/x").copy("Trace as Mermaid").splitlines()
    assert " --> " in lines[1]
    assert (sum("->" in line for line in lines), "101 more edges left out" in lines[-2]) == (500, True)


def test_the_svg_is_plain_shapes_with_every_name_and_the_png_is_its_picture(show):
    viewer = show(awkward_page(), "#select=/R/a/c0")
    picture = ElementTree.parse(viewer.download("Drawing as SVG")[0]).getroot()
    tags = {element.tag.partition("}")[2] for element in picture.iter()}
    assert tags == {"svg", "defs", "marker", "g", "path", "rect", "text"}
    texts = [element.text for element in picture.iterfind(".//{*}text")]
    assert {"a", "c7", "b", "ƒ"} < set(texts)
    assert any(text.startswith("</script><!--") and text.endswith("…") for text in texts)
    assert len(picture.findall(".//{*}path[@marker-end]")) == 8
    png = viewer.download("Drawing as PNG")[0].read_bytes()
    assert struct.unpack(">II", png[16:24]) == tuple(
        2 * int(picture.get(side)) for side in ("width", "height")
    )


def test_text_in_the_panel_can_be_selected_and_a_place_is_a_link(show):
    settings = 'html: {source_url: "https://git.example.com/r/blob/main/{path}#L{line}"}'
    viewer = show(page_of({"lineagec.yaml": settings, "a b.lineage": SHOP}), f"#select={S}/sales/total")
    box, mouse = viewer.page.locator("#panel .entry .name").first.bounding_box(), viewer.page.mouse
    mouse.move(box["x"], box["y"] + 8)
    mouse.down()
    mouse.move(box["x"] + box["width"] - 2, box["y"] + 8)
    mouse.up()
    assert (viewer.page.evaluate("String(getSelection())"), viewer.texts("#panel h2")) == (
        "raw.amount",
        ["total"],
    )
    link = viewer.page.get_by_role("link", name="a b.lineage:18")
    assert link.get_attribute("href") == "https://git.example.com/r/blob/main/a%20b.lineage#L18"
