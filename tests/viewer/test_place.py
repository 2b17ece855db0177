"""The page keeps the user's place: through saves, switches, double clicks, touch and keys."""

import pytest

from tests.support.view_command import running_view
from tests.support.viewer import Viewer
from tests.viewer.projects import SHOP, S, names, page_of, shop_page, tables

SMALLEST_READABLE = 10


def corner(locator):
    box = locator.bounding_box()
    return pytest.approx((box["x"], box["y"]), abs=1)


def test_a_watched_page_keeps_its_place_through_saves_and_errors(viewer, workspace):
    source = SHOP.replace("audit (key)", f"audit (key, {names('c', 30)})")
    broken = source.replace("s/audit/key", "s/audit/kye")
    # New tables come first, so every node gets another number and every card another place.
    longer = "resource R[PostgreSQL] { h/d/s as r { a (amount)\nb (amount) } }\nr/a -> r/b\nr/b -> raw"
    longer += source
    workspace.write({"a.lineage": broken})
    with running_view("--watch") as view:
        page = viewer.go(f"{view.url}#columns=on").page
        page.get_by_text("error[unknown-node]").wait_for()
        workspace.write({"a.lineage": source})
        viewer.button("sales").wait_for()
        assert viewer.labels_in_sight(".title") == viewer.labels(".title")

        page.get_by_text("7 more columns").click()
        viewer.button("sales", "total").click()
        page.get_by_label("Zoom in").click()
        page.get_by_label("Light or dark").click()
        results = viewer.search("revenue")
        before = (corner(viewer.button("sales", "total")), viewer.scale())
        workspace.write({"a.lineage": broken})
        page.get_by_text("error[unknown-node]").wait_for()
        workspace.write({"a.lineage": longer})
        viewer.button("b", "amount").wait_for(state="attached")

        box = viewer.button("sales", "total").bounding_box()
        assert ((box["x"], box["y"]), viewer.scale()) == before
        assert "audit.c29" in viewer.labels(".row")
        assert viewer.listed("Original sources") == ["a.amount"]
        assert (page.input_value("#search"), viewer.texts("#results .name")) == ("revenue", [results[0][0]])
        assert page.get_attribute("html", "data-theme") == "dark"
        assert page.locator("#errors").is_hidden()
        page.goto("about:blank")
    assert {url.partition("#")[0] for url in viewer.requests} == {view.url}


def test_a_switch_keeps_the_zoom_and_the_selection_where_it_is(shop):
    shop.button("sales", "total").click()
    shop.page.keyboard.press("+")
    place, scale = corner(shop.button("sales", "total")), shop.scale()
    for name in ("Jobs", "Filters", "Columns"):
        shop.switch(name)
        box = shop.button("sales", "total").bounding_box()
        assert ((box["x"], box["y"]), shop.scale()) == (place, scale)


def test_a_double_click_selects_the_column_under_its_first_click(show):
    wide = [f"{letter * 14} ({names('c', 6)})" for letter in "abcde"]
    viewer = show(page_of(tables(wide, *(f"s/{a * 14} -> s/{b * 14}" for a, b in ("ab", "bc", "cd", "de")))))
    box = viewer.button("e" * 14, "c3").bounding_box()
    viewer.page.mouse.dblclick(box["x"] + 20, box["y"] + 8)
    assert box["x"] > viewer.page.locator("#panel").bounding_box()["x"]
    assert viewer.labels_in_sight("[aria-current=true]") == [f"{'e' * 14}.c3"]
    assert viewer.page.evaluate("String(getSelection())") == ""


def test_no_view_opens_smaller_than_can_be_read(bank):
    for query in ("Warehouse", "DWH.PARTY", "Dashboards.PARTY.AMOUNT", "CRM.PARTY.STATUS"):
        bank.find(query)
        size = bank.page.locator(".card .name").evaluate_all(
            "(all) => Math.min(...all.map((name) => parseFloat(getComputedStyle(name).fontSize)))"
        )
        assert size * bank.scale() >= SMALLEST_READABLE


def test_on_a_tablet_a_tap_moves_nothing_and_a_pinch_zooms(browser, tmp_path):
    (tmp_path / "page.html").write_text(shop_page(), encoding="utf-8")
    with browser.new_page(viewport={"width": 820, "height": 1180}, has_touch=True, is_mobile=True) as page:
        viewer = Viewer(page).go((tmp_path / "page.html").as_uri())
        in_sight, place, scale = (
            viewer.labels_in_sight(".title"),
            corner(viewer.button("orders")),
            viewer.scale(),
        )
        viewer.button("orders").tap()
        box = viewer.button("orders").bounding_box()
        assert (viewer.labels_in_sight(".title"), (box["x"], box["y"])) == (in_sight, place)
        assert len(in_sight) >= 5
        devtools = page.context.new_cdp_session(page)
        for kind, reach in (("touchStart", 50), ("touchMove", 100), ("touchEnd", None)):
            fingers = [{"x": 400 + side * reach, "y": 300} for side in (-1, 1) if reach]
            devtools.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": fingers})
        assert viewer.scale() == pytest.approx(2 * scale, rel=0.01)
        assert (viewer.texts("#panel h2"), viewer.complaints) == (["orders"], [])


def test_arrows_follow_the_direct_line_and_one_key_reaches_the_panel(show):
    source = tables(
        ["a (flag, x)", "b (x)", "c (x)"], "s/a/flag -filter-> s/b/x", "s/a/x -filter-> s/c/x", "s/a -> s/b"
    )
    viewer = show(page_of(source), f"#select={S}/b/x")
    keyboard = viewer.page.keyboard
    viewer.button("b").focus()
    visited = []
    for key in ("ArrowDown", "ArrowLeft", "ArrowRight", "ArrowLeft", "Enter"):
        keyboard.press(key)
        visited += viewer.labels(":focus")
    assert visited == ["b.x", "a.x", "b.x", "a.x", "a.x"]
    keyboard.press("d")
    assert viewer.texts("#panel:focus h2") == ["x"]
    keyboard.press("Escape")
    assert viewer.labels("[aria-current=true]:focus") == ["a.x"]
    keyboard.press("Escape")
    assert viewer.page.locator("#panel").is_hidden()
