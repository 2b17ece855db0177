"""The page, in the Chromium that is on PATH. Every test also fails on a request or a console message."""

import json
import shutil
from itertools import combinations

import pytest

from lineagec.analysis.diff.base import Base
from lineagec.analysis.diff.review import Review
from lineagec.backends.html import emit
from lineagec.backends.target import Build
from tests.support.memory import compile_files
from tests.support.view_command import running_view
from tests.support.viewer import Viewer, chromium

SHOP = """
    resource Db[PostgreSQL] {
      host/db/main as s {
        orders (id, amount: money { attributes = { Owner = finance } }, status)
        sales (id, total)
        report (revenue)
        audit (key)
      }
    }
    resource Old[PostgreSQL] external {
      host/db/legacy/raw[Table] as raw (amount)
    }
    resource Jobs["Custom ETL"] {
      host/nightly/load as load
    }
    resource Model["PowerDesigner LDM"] {
      a/b/c/Sale as sale (total)
    }
    raw -> s/orders
    s/orders -> s/sales via load by name {
      total <- amount = "amount * 2"
      filter status
    }
    s/sales/total -> s/report/revenue
    s/sales/id -> s/audit/key
    sale -maps_to-> s/sales
"""
HOSTILE = '</script><!--<img src=x onerror=alert(1)>$style & "q" __proto__'


def built(source, name="a.lineage", **options):
    compilation = compile_files({name: source}, **options)
    assert [finding.message for finding in compilation.findings if finding.severity == "error"] == []
    return Build(compilation.graph, compilation.project)


def tables(declarations, *flows):
    lines = ["resource Db[PostgreSQL] {", "host/db/main as s {", *declarations, "}", "}", *flows]
    return built("\n".join(lines))


@pytest.fixture(scope="module")
def tab():
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    if not path:
        pytest.skip("there is no chromium on PATH")
    with chromium(path) as browser:
        yield Viewer(browser.new_page(viewport={"width": 1600, "height": 900}))


@pytest.fixture
def viewer(tab):
    yield tab
    tab.page.goto("about:blank")
    complaints, tab.complaints, tab.requests = tab.complaints, [], []
    assert complaints == []


@pytest.fixture
def show(viewer, tmp_path):
    def open_page(head, *, base=None, address=""):
        [name] = emit(head, tmp_path)
        if base:
            (tmp_path / name).write_text(Review(Base("base", base), head).page(), encoding="utf-8")
        return viewer.go((tmp_path / name).as_uri() + address)

    yield open_page
    assert {url.partition("#")[0] for url in viewer.requests} == {
        file.as_uri() for file in tmp_path.iterdir()
    }


@pytest.fixture
def shop(show):
    return show(built(SHOP))


def test_a_click_lights_the_whole_lineage_and_fills_the_panel(shop):
    shop.button("sales", "total").click()
    assert shop.labels(".row.lit") == [
        *("Sale.total", "load.sales.total", "orders.amount", "orders.status"),
        *("raw.amount", "report.revenue", "sales.total"),
    ]
    assert shop.link_count(".lit") == 6
    assert shop.listed("Upstream") == ["amount", "amount", "sales.total", "status filter", "total model"]
    assert shop.texts("#panel pre") == ["amount * 2"]
    shop.button("orders", "amount").click()
    assert shop.texts("#panel :is(dt, dd)") == ["Owner", "finance"]
    assert shop.texts("#panel section > .place") == ["a.lineage:3"]


def test_cards_run_left_to_right_and_kinds_differ_without_colour(shop):
    boxes = [shop.button(name).bounding_box() for name in ("raw", "orders", "load", "sales", "report")]
    assert all(left["x"] + left["width"] < right["x"] for left, right in combinations(boxes, 2))
    dashes = "(all) => new Set(all.map((link) => getComputedStyle(link).strokeDasharray)).size"
    assert shop.page.locator("#links .link").evaluate_all(dashes) == 3
    assert shop.labels(".card:has(> .badge) .title") == ["raw"]


def test_switches_hide_filters_and_fold_jobs_and_a_link_restores_it_all(shop):
    shop.button("sales", "total").click()
    shop.page.get_by_label("Jobs").uncheck()
    assert "load" not in shop.labels(".title")
    assert (shop.link_count(".direct.lit"), shop.link_count(".filter.lit")) == (3, 1)
    shop.page.get_by_label("Filters").uncheck()
    shop.go(shop.page.url)
    assert shop.link_count(".filter") == 0
    assert shop.labels(".row.lit") == [
        "Sale.total",
        "orders.amount",
        "raw.amount",
        "report.revenue",
        "sales.total",
    ]
    assert shop.labels("[aria-current=true]") == ["sales.total"]


def test_a_selection_replaces_the_last_and_moves_no_card(shop):
    places = "(all) => all.map((card) => card.style.cssText)"
    before = shop.page.locator(".card").evaluate_all(places)
    shop.button("sales", "total").click()
    shop.button("audit", "key").click()
    assert shop.labels(".row.lit") == ["audit.key", "load.sales.id", "orders.id", "orders.status", "sales.id"]
    assert shop.labels("[aria-current=true]") == ["audit.key"]
    assert shop.page.locator(".card").evaluate_all(places) == before


def test_a_link_to_a_node_that_is_gone_says_so(show):
    viewer = show(built(SHOP), address="#select=/Db/nowhere")
    assert viewer.texts("#notice") == ["The link names /Db/nowhere, which is not in this lineage."]


def test_search_and_the_cards_work_by_keyboard(shop):
    keyboard = shop.page.keyboard
    keyboard.press("/")
    keyboard.type("AMO")
    assert shop.texts("#results small") == ["Db › main › orders", "Old › legacy › raw"]  # noqa: RUF001
    shop.page.fill("#search", "raw amo")
    keyboard.press("Enter")
    assert shop.labels("[aria-current=true]") == ["raw.amount"]
    assert "audit" not in shop.labels(".title")
    shop.button("raw").focus()
    for key in ("ArrowDown", "ArrowRight", "ArrowDown", "Enter"):
        keyboard.press(key)
    assert shop.labels("[aria-current=true]:focus") == ["orders.status"]
    keyboard.press("Escape")
    assert shop.page.locator("#panel").is_hidden()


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
    assert card.bounding_box() == fitted
    light = page.evaluate(background := "getComputedStyle(document.body).backgroundColor")
    page.get_by_label("Light or dark").click()
    assert page.evaluate(background) != light


def test_a_canvas_shows_what_it_places_less_what_it_hides(show):
    source = """
        resources: {PostgreSQL: {nodes: {h/d/s: {as: s, nodes: {a: [x, y], b: [x], c: [x]}}}}}
        flows: [s/a -> s/b, s/b -> s/c]
        canvases: {Start: {nodes: [s/a, s/b], hide: [s/a/y]}}
    """
    viewer = show(built(source, "a.lineage.yaml"))
    viewer.page.get_by_label("View").select_option(label="Start")
    assert viewer.labels(".row") == ["a.x", "b.x"]
    viewer.button("a", "x").click()
    assert viewer.labels(".row.lit") == ["a.x", "b.x", "c.x"]


def test_a_trace_goes_round_cycles_and_through_whole_tables(show):
    source = """
        resources: {R: {levels: [Table, Column], nodes: {a: [x], b: [x], c: [x], d: [x]}}}
        flows: [R/a -> R/b, R/b -> R/a, R/b -> R/c by whole, R/c -> R/d]
    """
    viewer = show(built(source, "a.lineage.yaml"), address="#select=/R/a/x")
    assert viewer.listed("Downstream") == ["c whole table", "x", "x whole table"]


def test_a_large_project_is_drawn_in_part_and_traced_in_full(show):
    count = 500
    chain = tables(
        [f"t{n} (a, b)" for n in range(count)], *(f"s/t{n} -> s/t{n + 1}" for n in range(count - 1))
    )
    viewer = show(chain, address="#focus=/Db/host/db/main/t200&select=/Db/host/db/main/t200/a")
    drawn = viewer.labels(".title")
    assert {"t199", "t200", "t201"} < set(drawn)
    assert len(drawn) <= 104
    assert viewer.texts("#panel h3 .count") == ["1", "1", "200", "299"]
    assert viewer.texts("#notice")[0].startswith(f"Not drawn: {count - len(drawn)} more tables.")


def test_a_wide_table_shows_the_traced_column_and_the_rest_on_request(show):
    wide = tables([f"wide ({', '.join(f'c{n}' for n in range(60))})", "narrow (c59)"], "s/wide -> s/narrow")
    viewer = show(wide)
    assert "wide.c59" in viewer.labels(".row")
    viewer.page.get_by_text("36 more columns").click()
    assert len(viewer.labels(".row")) == 61


def test_a_hostile_name_is_only_text(show):
    column = {"logic": HOSTILE, "description": HOSTILE, "datatype": "<b>", "attributes": {"__proto__": "<i>"}}
    source = {
        "resources": {"PostgreSQL": {"nodes": {"h/d/s/t": {"columns": {HOSTILE: column}}}}},
        "canvases": {HOSTILE: {"nodes": ["PostgreSQL/h/d/s/t"]}},
    }
    viewer = show(built(json.dumps(source), "a.lineage.yaml"))
    viewer.page.get_by_label("View").select_option(label=HOSTILE)
    viewer.page.locator(".row").click()
    viewer.go(viewer.page.url)
    assert viewer.texts("#panel :is(h2, p, pre, dt, dd)") == [*[HOSTILE] * 3, "__proto__", "<i>"]
    assert viewer.page.locator("img, b").count() == 0


def test_a_diff_marks_what_differs_and_joins_no_old_edge_to_a_new_one(show):
    base = tables(["a (x: int, gone)", "b (x)", "c (x)", "far (x)"], "s/a -> s/b")
    head = tables(["a (x: text, fresh)", "b (x)", "c (x)", "far (x)"], "s/b -> s/c")
    viewer = show(head, base=base)
    marked = [viewer.labels(f".row.{status}:has(.sign)") for status in ("added", "removed", "changed")]
    assert marked == [["a.fresh"], ["a.gone"], ["a.x"]]
    assert (viewer.link_count(".added"), viewer.link_count(".removed")) == (1, 1)
    assert viewer.labels(".title") == ["a", "b", "c"]
    viewer.button("a", "x").click()
    assert viewer.texts("#panel .change > *") == ["Data type", "int", "text"]
    assert viewer.labels(".row.lit") == ["a.x", "b.x"]
    assert (viewer.listed("Downstream"), viewer.listed("No longer downstream")) == ([], ["x"])


def test_pages_with_nothing_to_draw_say_so(show):
    empty = built("# nothing yet")
    assert show(empty).texts("#notice") == ["There is nothing to draw here."]
    assert show(built(SHOP), base=built(SHOP)).texts("#notice") == ["The lineage has not changed."]


def test_a_watched_page_follows_saves_and_shows_errors(viewer, workspace):
    workspace.write({"a.lineage": SHOP})
    with running_view("--watch") as view:
        viewer.go(view.url).button("sales", "total").click()
        workspace.write({"a.lineage": SHOP.replace("s/audit/key", "s/audit/kye")})
        viewer.page.get_by_text("error[unknown-node]").wait_for()
        assert "report.revenue" in viewer.labels(".row.lit")
        workspace.write({"a.lineage": SHOP.replace("revenue", "income")})
        viewer.button("report", "income").wait_for()
        assert "report.income" in viewer.labels(".row.lit")
        assert viewer.page.locator("#errors").is_hidden()
        viewer.page.goto("about:blank")
    assert {url.partition("#")[0] for url in viewer.requests} == {view.url}
