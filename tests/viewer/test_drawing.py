"""Cards, lines, the switches and the tree."""

import json
from itertools import combinations

import pytest

from tests.viewer.projects import HOSTILE, S, names, page_of, shop_page, tables


def test_cards_run_left_to_right_and_kinds_differ_without_colour(shop):
    boxes = [shop.button(name).bounding_box() for name in ("raw", "orders", "load", "sales", "report")]
    assert all(left["x"] + left["width"] < right["x"] for left, right in combinations(boxes, 2))
    dashes = "(all) => new Set(all.map((link) => getComputedStyle(link).strokeDasharray)).size"
    assert shop.page.locator("#links .link").evaluate_all(dashes) == 4
    assert shop.texts("#legend > :not([hidden])") == ["Direct", "Filter", "Maps to", "External"]


def test_external_lineage_shows_as_such(shop):
    assert (shop.labels(".card:has(.badge.external) .title"), shop.link_count(".external")) == (["raw"], 1)
    shop.button("orders", "amount").click()
    assert shop.listed("Route upstream") == ["raw.amount | external"]


def test_members_of_a_workspace_show_on_cards_hops_and_the_tree(show):
    workspace = {
        "lineagec.yaml": "members: [crm, dwh]",
        "crm/lineagec.yaml": "connection: crm",
        "crm/a.lineage": "resource PostgreSQL { h/d/front/customers (id) }",
        "dwh/lineagec.yaml": "connection: dwh",
        "dwh/a.lineage": "resource PostgreSQL { h/d/mart/party as p (id) }",
        "dwh/b.lineage": "/PostgreSQL/h/d/front/customers -> p",
    }
    viewer = show(page_of(workspace))
    assert viewer.texts(".card .member") == ["crm", "dwh"]
    assert viewer.texts("#tree .item:has(.member) :is(.name, .member)") == ["front", "crm", "mart", "dwh"]
    viewer.button("party", "id").click()
    assert viewer.listed("Original sources") == ["customers.id | crm"]
    assert viewer.listed("Route upstream") == ["customers.id | dwh"]


def test_switches_hide_filters_and_fold_jobs_and_a_link_restores_it_all(shop):
    shop.button("sales", "total").click()
    shop.switch("Jobs")
    assert "load" not in shop.labels(".title")
    assert (shop.link_count(".direct.lit"), shop.link_count(".filter.lit")) == (3, 1)
    shop.switch("Filters")
    shop.go(shop.page.url)
    assert shop.link_count(".filter") == 0
    assert shop.labels(".row.lit") == ["orders.amount", "raw.amount", "report.revenue", "sales.total"]
    assert shop.labels("[aria-current=true]") == ["sales.total"]


def test_a_selection_replaces_the_last_and_moves_no_card(shop):
    places = "(all) => all.map((card) => card.style.cssText)"
    before = shop.page.locator(".card").evaluate_all(places)
    shop.button("sales", "total").click()
    shop.button("orders", "id").click()
    assert shop.labels(".row.lit") == ["audit.key", "load.sales.id", "orders.id", "sales.id"]
    assert shop.page.locator(".card").evaluate_all(places) == before
    shop.page.go_back()
    assert shop.labels("[aria-current=true]") == ["sales.total"]


def test_the_tree_sorts_and_works_by_keyboard(shop):
    top = '#tree [aria-level="1"] .name'
    assert shop.texts(top) == ["Db", "Old", "Jobs", "Model"]
    shop.page.get_by_label("Sort by name").click()
    assert shop.texts(top) == ["Db", "Jobs", "Model", "Old"]
    for key in ("Tab", *["ArrowDown"] * 4, "ArrowRight", "ArrowRight", "Enter"):
        shop.page.keyboard.press(key)
    assert shop.labels("[aria-current=true]") == ["audit.key"]


def test_pan_zoom_fit_and_theme(shop):
    page, card = shop.page, shop.button("sales")
    page.keyboard.press("0")
    fitted = card.bounding_box()
    card.hover()
    page.mouse.down()
    page.mouse.move(400, 200)
    page.mouse.up()
    assert card.bounding_box()["x"] < fitted["x"]
    assert shop.labels(".lit") == []
    page.get_by_label("Zoom in").click()
    assert card.bounding_box()["width"] == pytest.approx(fitted["width"] * 1.25, abs=1)
    page.keyboard.press("0")
    assert card.bounding_box() == pytest.approx(fitted, abs=0.1)
    light = page.evaluate(background := "getComputedStyle(document.body).backgroundColor")
    page.get_by_label("Light or dark").click()
    assert page.evaluate(background) != light


def test_a_canvas_shows_what_it_places_less_what_it_hides(show):
    source = """
        resources: {PostgreSQL: {nodes: {h/d/s: {as: s, nodes: {a: [x, y], b: [x], c: [x]}}}}}
        flows: [s/a -> s/b, s/b -> s/c]
        canvases: {Start: {nodes: [s/a, s/b], hide: [s/a/y]}}
    """
    viewer = show(page_of({"a.lineage.yaml": source}))
    viewer.page.get_by_label("View").select_option(label="Start")
    assert viewer.labels(".row") == ["a.x", "b.x"]
    viewer.button("a", "x").click()
    assert viewer.labels(".row.lit") == ["a.x", "b.x", "c.x"]


def test_a_wide_table_shows_the_traced_column_and_the_rest_on_request(show):
    viewer = show(page_of(tables([f"wide ({names('c', 60)})", "narrow (c59)"], "s/wide -> s/narrow")))
    assert "wide.c59" in viewer.labels(".row")
    viewer.page.get_by_text("36 more columns").click()
    assert len(viewer.labels(".row")) == 61


def test_a_hostile_name_is_only_text(show):
    column = {"logic": HOSTILE, "description": HOSTILE, "datatype": "<b>", "attributes": {"__proto__": "<i>"}}
    source = {
        "resources": {"PostgreSQL": {"nodes": {"h/d/s/t": {"columns": {HOSTILE: column}}}}},
        "canvases": {HOSTILE: {"nodes": ["PostgreSQL/h/d/s/t"]}},
    }
    viewer = show(page_of({"a.lineage.yaml": json.dumps(source)}))
    viewer.page.get_by_label("View").select_option(label=HOSTILE)
    viewer.page.locator(".row").click()
    viewer.go(viewer.page.url)
    assert viewer.texts("#panel :is(h2, header p, pre, dt, dd)") == [*[HOSTILE] * 3, "__proto__", "<i>"]
    assert viewer.page.locator("img, b").count() == 0


def test_pages_with_nothing_to_draw_say_so(show):
    assert show(page_of("# nothing yet")).texts("#notice") == ["There is nothing to draw here."]
    lost = show(shop_page(), "#select=/Db/nowhere")
    assert lost.texts("#notice") == ["The link names /Db/nowhere, which is not in this lineage."]
    assert show(shop_page(), f"#focus={S}/sales/renamed").texts("#trail strong") == ["sales"]


def hub(count):
    declared = [f"hub ({names('c', 8)})", *(f"t{n} ({names('c', 8)})" for n in range(count))]
    return page_of(tables(declared, *(f"s/hub -> s/t{n}" for n in range(count))))


def test_a_hub_has_one_line_to_each_closed_card_and_a_selected_column_has_its_own(show):
    viewer = show(hub(12), f"#focus={S}/hub&select={S}/hub&columns=off")
    assert viewer.link_count() == 12
    viewer.button("hub", "c3").click()
    assert (viewer.link_count(".lit"), len(viewer.labels(".row.lit"))) == (12, 13)


def test_a_trace_that_is_too_tall_opens_with_its_column_in_the_middle(show):
    viewer = show(hub(24), f"#focus={S}/hub/c0&select={S}/hub/c0")
    assert 300 < viewer.button("hub", "c0").bounding_box()["y"] < 450


def test_a_name_that_is_cut_keeps_its_last_word(show):
    name = "customer_account_balance_daily_snapshot_by_branch"
    viewer = show(page_of(tables([f"{name}_hist (x)", f"{name}_new (x)"], f"s/{name}_new -> s/{name}_hist")))
    uncut = (
        "(all) => all.filter((each) => each.scrollWidth <= each.clientWidth).map((each) => each.textContent)"
    )
    assert viewer.page.locator(".title .name span").evaluate_all(uncut) == ["_branch_new", "_branch_hist"]


def test_a_line_that_runs_backwards_is_on_the_stage(show):
    chain = [f"s/t{n} -> s/t{(n + 1) % 5}" for n in range(5)]
    viewer = show(page_of(tables([f"t{n} (x)" for n in range(5)], *chain)))
    stage, lines = (viewer.page.locator(each).bounding_box() for each in ("#stage", "#links"))
    assert stage["x"] < lines["x"] < lines["x"] + lines["width"] < stage["x"] + stage["width"]


def test_many_lines_between_two_cards_get_more_room(show):
    def gap(count):
        viewer = show(page_of(tables([f"{name} ({names('c', count)})" for name in "ab"], "s/a -> s/b")))
        left, right = (viewer.button(name).bounding_box() for name in "ab")
        return (right["x"] - left["x"] - left["width"]) / viewer.scale()

    assert gap(18) > 2 * gap(2)


def test_the_line_of_one_filtering_table_does_not_run_behind_another(show):
    late = "a_late_filter_with_a_long_name"
    flows = ["s/a -> s/b", "s/b -> s/c", "s/early/k -filter-> s/b/x", f"s/{late}/k -filter-> s/c/x"]
    source = tables(["a (x)", "b (x)", "c (x)", "early (k)", f"{late} (k)"], *flows)
    viewer = show(page_of(source), f"#focus={S}/c/x&select={S}/c/x")
    left, right = (viewer.button(name).bounding_box() for name in ("early", late))
    assert right["x"] < left["x"] + left["width"]
    assert left["y"] < right["y"]
