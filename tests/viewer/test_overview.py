"""A large project opens on its systems and schemas, and opens down from there."""

import json
from collections import Counter, defaultdict
from functools import cache
from itertools import combinations

from tests.benchmarks.scan import SCHEMAS, scan
from tests.viewer.projects import compiled, page_of, tables

PARTS = ".name, .remarks > span"


@cache
def edges_between_schemas():
    counts = defaultdict(Counter)
    for edge in compiled(scan(150)).graph.edges:
        counts[edge.type][tuple(end.ancestry()[2].name for end in (edge.source, edge.target))] += 1
    return counts


def test_it_opens_on_every_schema_with_the_counts_of_the_edges_between_them(bank):
    assert bank.labels_in_sight(".title") == sorted(SCHEMAS)
    assert "33 tables · 33 jobs" in bank.texts(".card .footer")
    pairs = edges_between_schemas()["DIRECT"]
    between = [str(count) for (source, target), count in pairs.items() if source != target]
    assert sorted(bank.texts("#labels text")) == sorted(between)
    assert bank.link_count(".external") == 4


def test_a_selected_schema_shows_what_it_reads_and_feeds(bank):
    bank.button("RISK_MART").click()
    direct, filters = (edges_between_schemas()[kind]["DWH", "RISK_MART"] for kind in ("DIRECT", "FILTER"))
    assert bank.listed("Reads", PARTS) == [f"DWH | {direct} direct edges, {filters:,} filters"]
    assert bank.listed("Feeds") == ["Dashboards"]
    assert bank.labels(".card.lit .title") == ["DWH", "Dashboards", "RISK_MART"]


def test_it_opens_down_to_tables_and_columns_and_the_trail_leads_back(bank):
    bank.page.get_by_label("Open STAGE").click()
    assert {"CRM", "STAGE", "DWH"} < set(bank.labels_in_sight(".title"))
    assert (bank.link_count(), bank.texts(".card .more")) == (5, ["31 more"])
    row = bank.page.locator(".row").first
    table = row.text_content()
    row.dblclick()
    bank.page.locator(".card.selected .row", has_text="AMOUNT").click()
    assert bank.labels("[aria-current=true]") == [f"{table}.AMOUNT"]
    assert bank.texts("#trail > *") == ["Overview", "Warehouse", "PROD", "STAGE", table]
    bank.page.get_by_role("button", name="Overview").click()
    assert bank.labels(".title") == sorted(SCHEMAS)


def test_a_procedure_shows_its_statements_between_what_it_reads_and_feeds(bank):
    bank.find("RISK_MART.LOAD_PARTY")
    assert (len(bank.listed("Reads")), bank.listed("Feeds", PARTS)) == (2, ["PARTY | 8 direct edges"])
    contexts = bank.texts(".card.is-job .title small")
    assert len(contexts) == len(bank.listed("Holds")) > 0
    assert all(context.startswith("LOAD_PARTY") for context in contexts)
    assert bank.link_count(".direct") == len(contexts) + 2


def test_one_schema_of_many_tables_is_a_few_lists_with_lines_between_them(show):
    declared = [f"{layer}{n} (x)" for layer in "abc" for n in range(20)]
    flows = [f"s/{source}{n} -> s/{target}{n}" for source, target in ("ab", "bc") for n in range(20)]
    viewer = show(page_of(tables([*declared, "idle (x)"], *flows).partition("\n")[2]))
    assert viewer.labels(".title") == ["Unconnected", "main, level 1", "main, level 2", "main, level 3"]
    assert viewer.texts("#labels text") == ["20", "20"]
    viewer.button("main, level 2", "b3").click()
    assert viewer.labels(".row.lit") == ["main, level 1.a3", "main, level 2.b3", "main, level 3.c3"]


def test_an_edge_of_a_whole_schema_is_in_the_overview(show):
    source = """
        resources: {R: {levels: [Schema, Table, Column], nodes: {a/t: [x], b/t: [x]}}}
        flows: [R/a -> R/b by whole]
    """
    viewer = show(page_of({"a.lineage.yaml": source}), "#overview=on")
    assert (viewer.labels(".title"), viewer.texts("#labels text")) == (["a", "b"], ["1"])
    viewer.page.get_by_label("Open b").click()
    assert (viewer.labels(".title"), viewer.listed("Reads")) == (["a", "b", "t"], ["a"])


def test_with_too_many_schemas_for_the_screen_each_system_lists_its_own(show):
    schemas = {f"s{n}/t": ["x"] for n in range(25)}
    resources = {name: {"levels": ["Schema", "Table", "Column"], "nodes": schemas} for name in "AB"}
    source = json.dumps({"resources": resources, "flows": [f"A/{table} -> B/{table}" for table in schemas]})
    viewer = show(page_of({"a.lineage.yaml": source}))
    assert (viewer.labels_in_sight(".title"), viewer.texts("#labels text")) == (["A", "B"], ["25"])
    viewer.button("A", "s3").click()
    assert (viewer.labels(".row.lit"), viewer.texts("#labels text")) == (["A.s3", "B.s3"], ["24", "1"])


def test_all_tables_counts_those_that_it_leaves_out_for_having_no_lineage(show):
    viewer = show(page_of(tables(["a (x)", "b (x)", "alone (x)"], "s/a -> s/b")))
    assert viewer.labels(".title") == ["a", "b"]
    assert viewer.texts("#notice") == ["Not drawn: 1 table with no lineage. "]


def test_a_list_is_wide_enough_for_its_names(bank):
    bank.find("Warehouse STAGE")
    is_cut = "(all) => all.map((name) => name.scrollWidth > name.clientWidth)"
    assert set(bank.page.locator(".row .name").evaluate_all(is_cut)) == {False}


def test_systems_that_all_feed_each_other_are_lists_in_the_order_that_most_data_takes(show):
    systems = [f"S{n:02}" for n in range(12)]
    nodes = {f"s/t{n}": ["x", "y"] for n in range(8)}
    resources = {name: {"levels": ["Schema", "Table", "Column"], "nodes": nodes} for name in systems}
    flows = [f"{a}/{table} -> {b}/{table}" for a, b in combinations(systems, 2) for table in nodes]
    source = {"resources": resources, "flows": [*flows, "S11/s/t0/x -> S00/s/t1/x"]}
    viewer = show(page_of({"a.lineage.yaml": json.dumps(source)}))
    assert viewer.labels_in_sight(".row") == [f"Systems, level {n // 3 + 1}.S{n:02}" for n in range(12)]
    assert viewer.texts(".title small") == ["3 systems"] * 4


def test_one_long_chain_does_not_crowd_the_other_tables_into_one_list(show):
    declared = [f"{layer}{n} (x)" for layer in "abc" for n in range(20)]
    pairs = [f"s/a{n} -> s/b{n}" for n in range(20)]
    chain = [f"s/c{n} -> s/c{n + 1}" for n in range(19)]
    viewer = show(page_of(tables(declared, *pairs, *chain).partition("\n")[2]))
    levels = viewer.page.locator(".card", has_text="main, level").locator(".title small")
    assert levels.all_text_contents()[:2] == ["21 tables", "21 tables"]


def test_the_tree_opens_a_lone_schema_however_large(show):
    viewer = show(page_of(tables([f"t{n} (x)" for n in range(30)]).partition("\n")[2]))
    assert viewer.texts("#tree .name")[-1] == "t29"
