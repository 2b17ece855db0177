"""The trace of a column: direct lineage first, in the drawing and in the panel."""

import json
from functools import cache
from itertools import pairwise

from tests.viewer.projects import S, names, page_of, shop_page, tables

HOP = ".name, pre, .remarks > *"


def focus(path):
    return f"#focus={S}/{path}&select={S}/{path}"


@cache
def swamped_page():
    """`goal.c0` has two sources, six steps away. Forty columns filter each column of each step."""
    steps = [f"step{n}" for n in range(5)] + ["goal"]
    declared = [
        "a (x, other)",
        "b (y)",
        f"flags ({names('f', 40)})",
        *(f"{t} ({names('c', 24)})" for t in steps),
    ]
    filters = ", ".join(f"s/flags/f{n}" for n in range(40))
    flows = [f"s/{a} -> s/{b} by name {{ filter {filters} }}" for a, b in pairwise(steps)]
    return page_of(tables(declared, 's/a, s/b -> s/step0 by none { c0 <- x, y = "x + y" }', *flows))


def test_a_click_lights_the_direct_lineage_and_sets_filters_apart(shop):
    shop.button("sales", "total").click()
    lit = ["load.sales.total", "orders.amount", "raw.amount", "report.revenue", "sales.total"]
    assert (shop.labels(".row.lit"), shop.labels(".row.aside")) == (lit, ["Sale.total", "orders.status"])
    assert shop.link_count(".direct.lit") == 4


def test_the_panel_starts_with_the_sources_and_the_route_and_obeys_the_switches(shop):
    shop.button("sales", "total").click()
    assert shop.sections()[:5] == [
        "Original sources",
        "Route upstream",
        "Route downstream",
        "Filtered by",
        "Models",
    ]
    assert shop.listed("Original sources") == ["raw.amount | external"]
    assert shop.listed("Route upstream", HOP) == [
        "load.sales.total | a.lineage:20",
        "orders.amount | amount * 2 | a.lineage:20",
        "raw.amount | external | a.lineage:18",
    ]
    assert shop.listed("Filtered by") == ["orders.status"]
    shop.switch("Jobs")
    shop.switch("Filters")
    assert shop.listed("Route upstream", HOP)[0] == "orders.amount | amount * 2 | via load | a.lineage:20"
    assert "Filtered by" not in shop.sections()
    shop.page.get_by_text("Everything upstream").click()
    assert "orders.status | filter" not in shop.listed("Everything upstream")


def test_both_sources_are_on_the_screen_however_far_away_and_nothing_else_is_lit(show):
    viewer = show(swamped_page(), focus("goal/c0"))
    assert (
        viewer.labels(".row") == viewer.labels_in_sight(".row.lit") == ["a.x", "b.y", "goal.c0", "step4.c0"]
    )
    assert viewer.listed("Original sources") == ["a.x", "b.y"]
    assert viewer.texts(".card.apart .footer") == ["40 filter columns"]
    assert viewer.texts("#labels text") == ["+4", "+4"]
    viewer.page.get_by_text("Show every step").click()
    assert viewer.labels(".row") == ["a.x", "b.y", "goal.c0", *(f"step{n}.c0" for n in range(5))]
    assert viewer.link_count(".direct") == 7
    assert "a.x" in viewer.find("step4.c0").labels_in_sight(".row")


def test_no_direct_line_is_dropped_for_a_filter(show):
    readers = [f"r{n}" for n in range(24)]
    declared = [f"{table} ({names('c', 24)})" for table in ("a", "b")] + [
        f"{table} (x, y)" for table in readers
    ]
    filters = ", ".join(f"s/b/c{n}" for n in range(24))
    flows = [f"{filters} -filter-> s/{table}/{column}" for table in readers for column in "xy"]
    viewer = show(page_of(tables(declared, *flows, "s/a -> s/b")), f"#columns=on&select={S}/b")
    assert viewer.link_count(".direct") == 24
    assert viewer.texts("#notice") == ["Not drawn: 176 more lines. "]


def test_show_only_this_lineage_shows_only_that_columns(shop):
    shop.button("sales", "id").click()
    shop.page.get_by_text("Show only this lineage").click()
    assert shop.labels(".row:not(.aside)") == ["audit.key", "load.sales.id", "orders.id", "sales.id"]
    assert shop.labels(".title") == ["audit", "load", "orders", "sales"]


def test_the_panel_shows_a_whole_list_and_starts_at_its_top_for_a_new_selection(show):
    viewer = show(swamped_page(), focus("goal/c0"))
    viewer.page.get_by_text("Show all 40").click()
    assert len(viewer.listed("Filtered by")) == 40
    viewer.page.locator('[aria-label="Filtered by"] .entry').last.click()
    assert viewer.texts("#panel h2") == ["f39"]
    assert viewer.page.evaluate("document.getElementById('panel').scrollTop") == 0


def test_f_marks_a_computed_column_wherever_its_logic_is_kept(show):
    source = tables(
        [
            "a (x)",
            "b (copied, on_edge, own { logic = trim }, in_job, generated)",
            "b (by_manta { attributes = { TRANSFORMATION_LOGIC = [p, q] } })",
        ],
        's/a -> s/b by none {\ncopied <- x\nown <- x\nby_manta <- x\non_edge <- x = "x + 1"\n}',
        's/a -> s/b via load by none {\nin_job <- x = "-x"\ngenerated = "now()"\n}',
    )
    marked = show(page_of(source), "#jobs=off").labels(".row:has(i)")
    assert marked == ["b.by_manta", "b.generated", "b.in_job", "b.on_edge", "b.own"]


def test_namesakes_show_what_tells_them_apart(show):
    places = ["prod/dwh/public/t", "test/dwh/public/t", "prod/dwh/mart/t[Table]", "prod/dwh/mart/t[View]"]
    source = "resource PostgreSQL {\n" + "\n".join(f"{place} (x)" for place in places) + "\n}"
    assert sorted(show(page_of(source)).texts(".title small")) == [
        *("Table · mart · PostgreSQL", "View · mart · PostgreSQL"),
        *("public · prod", "public · test"),
    ]


def test_a_trace_goes_round_cycles_and_through_whole_tables(show):
    source = {
        "resources": {"R": {"levels": ["Table", "Column"], "nodes": {name: ["x"] for name in "abcd"}}},
        "flows": ["R/a -> R/b", "R/b -> R/a", "R/b -> R/c by whole", "R/c -> R/d"],
    }
    viewer = show(page_of({"a.lineage.yaml": json.dumps(source)}), "#select=/R/a/x")
    assert viewer.listed("Route downstream", ".name, .remarks > span") == [
        *("b.x", "a.x | see above"),
        *("c | whole table", "d.x"),
    ]


def test_a_whole_table_is_a_source_while_any_of_its_columns_is(show):
    source = tables(["a (x)", "b (x, y)", "c (z)"], "s/a -> s/b", "s/b -> s/c by whole")
    assert show(page_of(source), focus("c/z")).listed("Original sources") == [
        "b | whole table",
        "a.x | whole table",
    ]
    source = source.replace("b (x, y)", "b (x)")
    assert show(page_of(source), focus("c/z")).listed("Original sources") == ["a.x | whole table"]


def test_a_source_that_updates_itself_and_a_generated_one_are_original(show):
    source = tables(
        ["staged (x, stamp)", "middle (x)", "goal (x)"],
        's/staged -> s/staged via load by none { x <- x = "trim(x)" }',
        's/goal -> s/staged by none { stamp = "now()" }',
        "s/staged/x, s/staged/stamp -> s/middle/x",
        "s/middle -> s/goal",
    )
    viewer = show(page_of(source), focus("goal/x"))
    assert viewer.listed("Original sources", ".name, pre, .remarks") == [
        "staged.x",
        "staged.stamp | now() | computed from no column",
    ]


def test_the_original_sources_are_those_of_evidence(viewer, workspace):
    script = """
        create table a (id int, x int, own int);
        create table b (id int, x int, stamp date, mixed int, own int, ring int);
        create table c (x int, stamp date, mixed int, own int, id int, ring int)
        go
        create procedure fill as insert into b (x, stamp, mixed) select x, getdate(), x from a
        go
        create procedure fix as update b set mixed = 0, own = own + 1
        go
        create procedure purge as delete from b where id < 0
        go
        create procedure back as insert into b (ring) select ring from c
        go
        insert into c select x, stamp, mixed, own, id, ring from b
    """
    settings = "connection: p\ninputs: [{sql: a.sql, dialect: tsql, into: /W/h/d/s}]"
    workspace.write({"lineagec.yaml": settings, "a.sql": script})
    assert workspace.run("build", "--target", "html").exit_code == 0
    found = {}
    for element in json.loads(workspace.run("evidence", "--format", "json").stdout)["elements"]:
        viewer.go(f"{(workspace.root / 'build/p.html').as_uri()}#select={element['path']}")
        entries = viewer.page.locator('[aria-label="Original sources"] .entry')
        assert entries.evaluate_all("(all) => all.map((each) => each.title)") == element["sources"]
        found[element["path"]] = viewer.listed("Original sources", ".name, .remarks")
    assert [found[f"/W/h/d/s/c/{name}"] for name in ("x", "stamp", "mixed", "own", "ring")] == [
        *(["a.x"], ["b.stamp | computed from no column"]),
        *(["a.x"], ["b.own"], []),
    ]
    assert found["/W/h/d/s/c/id"] == ["b.id | a gap: nothing feeds it"]


def test_a_source_that_is_only_a_gap_says_so(show):
    source = tables(["a (x)", "b (x, y)", "c (y)"], "s/a/x -> s/b/x", "s/b/y -> s/c/y")
    viewer = show(page_of(source), focus("c/y"))
    assert viewer.listed("Original sources", ".name, .remarks") == ["b.y | a gap: nothing feeds it"]


def test_a_long_chain_is_drawn_in_part_and_listed_in_full(show):
    count = 300
    chain = tables(
        [f"t{n} (a, b)" for n in range(count)], *(f"s/t{n} -> s/t{n + 1}" for n in range(count - 1))
    )
    viewer = show(page_of(chain), f"#select={S}/t200/a")
    assert {"t0.a", "t199.a", "t200.a", "t201.a"} <= set(viewer.labels_in_sight(".row"))
    assert viewer.texts("#panel section .count") == ["1", "200", "99"]
    assert viewer.texts("#notice")[0].startswith(
        "Not drawn: 75 more tables. 198 tables on the way are folded."
    )


def test_a_column_has_the_attributes_that_it_inherits(show):
    viewer = show(shop_page(), f"#select={S}/orders/amount")
    assert viewer.texts("#panel :is(dt, dd)") == ["Owner", "finance"]
    viewer = show(page_of(tables(["t (x) { attributes = { PII = true } }"])), f"#select={S}/t/x")
    assert viewer.texts("#panel :is(dt, dd, section > .place)") == ["PII", "true", "a.lineage:4"]


def test_a_folded_filter_has_its_own_logic_and_not_that_of_the_rows_it_lets_through(show):
    source = tables(
        ["a (flag, x)", "b (x)"],
        'resource Jobs["Custom ETL"] { host/load { where (test)\nselect (x)\ninsert (x) } }',
        's/a -> load/where by none { test <- flag = "flag > 0" }',
        "load/where/test -filter-> load/select/x",
        "s/a/x -> load/select/x",
        'load/select -> load/insert by none { x <- x = "x * 2" }',
        "load/insert -> s/b",
    )
    viewer = show(page_of(source), f"#jobs=off&select={S}/b/x")
    assert viewer.listed("Route upstream", ".name, pre") == ["a.x | x * 2"]
    assert viewer.listed("Filtered by", ".name, pre") == ["a.flag | flag > 0"]
    viewer.button("a", "flag").click()
    assert viewer.listed("Filters", ".name, pre") == ["b.x | flag > 0"]


def test_what_was_not_read_is_listed_where_evidence_lists_it(viewer, workspace):
    script = """
        create table a (x int); create table b (x int); create table c (x int); create table other (x int);
        insert into b select x from a
        go
        insert into b (x) select x from other frobnicate the lot
        go
        insert into c select x from b
        go
        create procedure p @text nvarchar(99) as exec(@text)
    """
    settings = "connection: p\ninputs: [{sql: a.sql, dialect: tsql, into: /W/h/d/s}]"
    workspace.write({"lineagec.yaml": settings, "a.sql": script})
    assert workspace.run("build", "--target", "html").exit_code == 0
    page, places = (workspace.root / "build/p.html").as_uri(), {}
    for element in json.loads(workspace.run("evidence", "--format", "json").stdout)["elements"]:
        viewer.go(f"{page}#select={element['path']}")
        unread = [gap["message"] for gap in element["gaps"] if gap["kind"] == "unread"]
        assert viewer.listed("Not read upstream", "p") == unread
        assert viewer.listed("Not read, target unknown", ".place") == ["a.sql:8"]
        places[element["path"]] = viewer.listed("Not read upstream", ".name, .place")
    assert [places[f"/W/h/d/s/{table}/x"] for table in "abc"] == [[], ["b | a.sql:4"], ["b | a.sql:4"]]
