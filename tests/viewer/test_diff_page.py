"""The page of a diff says what the text says."""

import re

import click

from lineagec.analysis.diff.text_format import format_text
from tests.support import diffs
from tests.viewer.projects import SHOP, S, diff_page, names, tables

BASE = diffs.SHOP
HEAD = (
    BASE.replace("clean (id, name)", "tidy (id, name)")
    .replace("s/clean", "s/tidy")
    .replace("status", "status: int")
)


def test_it_has_the_verdict_and_every_entry_of_the_text(show):
    viewer, text = show(diff_page(BASE, HEAD)), click.unstyle(format_text(diffs.review(BASE, HEAD)))
    assert viewer.texts("#verdict p") == [text.splitlines()[-1]]
    assert "1 breaking change against base, 1 report downstream" in text
    entries = re.findall(r"^  [!>~+-] (.*)  \((.*)\)$", text.replace("`", ""), re.MULTILINE)
    assert sorted(zip(viewer.texts(".news p"), viewer.texts(".news .place"), strict=True)) == sorted(entries)
    assert viewer.texts(".news:not(.breaks) p") == [
        "status: datatype was none, now int",
        "clean probably renamed to tidy",
    ]
    assert viewer.texts("#changes .group .name") == ["raw", "tidy"]
    assert viewer.texts('#changes [aria-label="Reports downstream"] .name') == ["Board"]
    assert viewer.labels(".title:is(.added, .removed, .renamed)") == ["tidy"]


def test_it_says_that_it_is_partial(viewer, workspace):
    page = diffs.diff(workspace, f"{BASE}s/nowhere -> s/raw", BASE, "--format", "html").stdout
    workspace.write({"diff.html": page})
    viewer.go((workspace.root / "diff.html").as_uri())
    assert viewer.texts("#verdict p") == ["No lineage changes against base (partial)."]
    assert viewer.texts("#changes .warning")[0].startswith("This diff is partial")
    assert viewer.texts("#notice") == ["The lineage has not changed."]


def test_next_and_previous_step_through_the_entries_and_the_list_stays_in_place(show):
    base = tables([f"t{n} ({names('c', 3)})" for n in range(60)])
    viewer = show(diff_page(base, base.replace("c2", "c2: int")))
    viewer.page.get_by_role("button", name="Next").click()
    viewer.page.keyboard.press("n")
    assert (viewer.texts("#position"), viewer.labels_in_sight("[aria-current=true]")) == (
        ["2 of 60"],
        ["t1.c2"],
    )
    for _ in range(2):
        viewer.page.keyboard.press("p")
    assert (viewer.texts("#position"), viewer.labels_in_sight("[aria-current=true]")) == (
        ["60 of 60"],
        ["t9.c2"],
    )
    entry = viewer.page.locator(".news").nth(57)
    before = entry.bounding_box()
    entry.click()
    assert (entry.bounding_box(), viewer.labels_in_sight("[aria-current=true]")) == (before, ["t7.c2"])


def test_changed_logic_comes_first_and_stays_marked_when_jobs_are_folded(show):
    viewer = show(diff_page(SHOP, SHOP.replace("amount * 2", "amount * 3")), "#jobs=off")
    assert ("load" in viewer.labels(".title"), viewer.link_count(".changed")) == (False, 1)
    viewer.button("sales", "total").click()
    assert viewer.sections()[0] == "Changed edges in"
    assert viewer.listed("Changed edges in", ".name, del, ins") == ["orders.amount | amount * 2 | amount * 3"]


def test_a_change_to_a_schemas_attribute_shows(show):
    base = tables(["attributes = { Owner = ann }", "a (x)"])
    viewer = show(diff_page(base, base.replace("ann", "bob")))
    assert viewer.labels(".title.changed") == ["main"]
    viewer.page.locator(".news").click()
    assert viewer.texts("#panel .change > *") == ["Attribute Owner", "ann", "bob"]


def test_it_marks_what_differs_and_joins_no_old_edge_to_a_new_one(show):
    base = tables(["a (x: int, gone: date)", "b (x)", "c (x)", "far (x)"], "s/a -> s/b")
    head = tables(["a (fresh, x: text)", "b (x)", "c (x)", "far (x)"], "s/b -> s/c")
    viewer = show(diff_page(base, head), f"#select={S}/a/x")
    marked = [viewer.labels(f".row.{status}:has(.sign)") for status in ("added", "removed", "changed")]
    assert marked == [["a.fresh"], ["a.gone"], ["a.x"]]
    assert (viewer.link_count(".added"), viewer.link_count(".removed")) == (1, 1)
    assert (viewer.labels(".title"), viewer.labels(".row.lit")) == (["a", "b", "c"], ["a.x", "b.x"])
    assert (viewer.listed("Route downstream"), viewer.listed("No longer downstream")) == ([], ["b.x"])


def test_with_a_selection_it_opens_on_the_changes_that_it_lists(viewer, workspace):
    base = tables(["a (x)", "b (x) { attributes = { PII = true } }", "c (x)", "d (x)"], "s/a -> s/b")
    elsewhere = base.replace("c (x)", "c (x: int)") + "\ns/c -> s/d"

    def opened(name, head):
        page = diffs.diff(workspace, base, head, "--format", "html", "--where", "PII=true").stdout
        workspace.write({name: page})
        return viewer.go((workspace.root / name).as_uri())

    assert opened("none.html", elsewhere).texts("#notice") == ["The selection has not changed."]
    opened("one.html", elsewhere.replace("a (x)", "a (x: int)"))
    assert (viewer.labels(".title"), viewer.labels(".row.changed")) == (["a", "b"], ["a.x"])
    assert viewer.find("c.x").link_count(".added") == 1


def test_a_column_that_broke_with_its_table_shows_the_tables_old_name(show):
    viewer = show(diff_page(BASE, HEAD))
    viewer.page.locator(".news.breaks").click()
    assert viewer.texts("#panel :is(h2, .change > *)") == ["name", "Name of its table", "clean", "tidy"]


def test_removed_edges_cite_the_base_and_two_cards_have_one_sign_of_each_kind(show):
    declared = tables([f"a ({names('c', 4)})", "b (x)"])
    base, head = f"{declared}\ns/a/c0, s/a/c1, s/a/c2 -> s/b/x", f"{declared}\ns/a/c3 -> s/b/x"
    viewer = show(diff_page(base, head), f"#select={S}/b/x")
    assert viewer.listed("Changed edges in", ".place").count("a.lineage:8 in the base") == 3
    above, below = (sign.bounding_box() for sign in viewer.page.locator("#labels rect").all())
    assert abs(below["y"] - above["y"]) >= above["height"]


def test_a_line_number_never_wraps(show):
    viewer = show(diff_page(BASE, HEAD))
    lines_at_any_width = """(place) => [...Array(80).keys()].map((width) => {
      place.style.width = `${20 + width}px`;
      return place.querySelector("span").getClientRects().length;
    })"""
    assert set(viewer.page.locator(".news .place").first.evaluate(lines_at_any_width)) == {1}


def test_a_filter_is_not_marked_for_a_change_to_the_values_that_it_lets_through(show):
    flows = ["s/a/x -> load/x", "s/a/state -filter-> load/x", 'load/x -> s/b/x (logic = "x + 1")']
    base = tables(["a (x, state)", "b (x)"], *flows).replace("as load", "as load (x)")
    viewer = show(diff_page(base, base.replace("x + 1", "x + 2")), "#all=on&jobs=off")
    assert [viewer.link_count(look) for look in (".direct.changed", ".filter", ".filter.changed")] == [
        1,
        1,
        0,
    ]
    viewer.button("b", "x").click()
    assert viewer.listed("Changed edges in", ".name, del, ins") == ["a.x | x + 1 | x + 2"]
    assert viewer.listed("Filtered by", ".name, .sign, ins") == ["a.state"]


def test_a_count_says_how_many_of_its_edges_differ(show):
    base = tables([f"a ({names('c', 3)})", f"b ({names('c', 3)})"], "s/a/c0 -> s/b/c0", "s/a/c1 -> s/b/c1")
    viewer = show(diff_page(base, f"{base}\ns/a/c2 -> s/b/c2"), f"#focus={S}")
    assert viewer.texts("#labels :is(text, title)") == ["3 direct edges; 1 added", "3 ~"]


def test_an_entry_shows_its_lineage_and_keeps_a_zoom_that_the_user_chose(show):
    base = tables([f"{name} (x)" for name in "abcd"], "s/a -> s/b", "s/b -> s/c", "s/c -> s/d")
    viewer = show(diff_page(base, base.replace("a (x)", "a (x: int)")))
    viewer.page.keyboard.press("n")
    assert viewer.labels_in_sight(".title") == list("abcd")
    viewer.page.keyboard.press("+")
    chosen = viewer.scale()
    viewer.page.keyboard.press("n")
    assert viewer.scale() == chosen
