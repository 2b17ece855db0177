from tests.support.expectations import expect_in_db


def test_sources_of_columns_are_found_by_name_by_table_and_by_reference():
    expect_in_db(
        "a: [k, p], b: [k], c: [z], t: [x]",
        "{from: [db/a, db/b], to: db/t, columns: {x: [p, b/k, db/c/z]}}",
        edges="/db/a/p -> /db/t/x\n/db/b/k -> /db/t/x\n/db/c/z -> /db/t/x",
    )


def test_a_name_that_two_sources_have_is_ambiguous():
    flow = "{from: [db/a, db/b], to: db/t, columns: {x: k}}  # expect: ambiguous-node ~a/k"
    expect_in_db("a: [k], b: [k], t: [x]", flow)


def test_a_missing_map_is_one_finding_even_where_names_would_be_ambiguous():
    flow = "{from: [db/a, db/b], to: db/t, columns: {x: p}}  # expect: missing-map"
    expect_in_db("a: [k, p], b: [k, q], t: [k, q, x]", flow)


def test_a_target_in_which_nothing_matches_is_reported_though_another_is_fed():
    nodes = "a: [x], b: [x],\nc: [y]  # expect: unmapped-column ~`y`"
    expect_in_db(nodes, "db/a -> db/b, db/c")
    expect_in_db(nodes, "db/a -> db/b, db/c/y")


def test_a_paired_table_that_gets_nothing_is_reported():
    for source in ("[x]", ""):
        nodes = f"s/a: [x], s/b: {source}, t/a: [x],\nt/b: [y]  # expect: unmapped-column ~`y`"
        expect_in_db(nodes, "db/s -> db/t", levels="Schema, Table, Column")


def test_a_target_without_columns_is_reported_though_another_is_fed():
    expect_in_db("a: [x], b: [x], c: ", "db/a -> db/b, db/c  # expect: unpaired-table ~gives it nothing")


def test_a_missed_target_is_no_news_if_other_flows_fill_it_or_the_flow_only_filters():
    expect_in_db("a: [x], b: [x], c: [y]", "db/a -> db/b, db/c", "db/a/x -> db/c/y")
    expect_in_db("a: [x], b: [x], c: [y]", "db/a -filter-> db/b, db/c")


def test_a_filter_reaches_every_column_that_the_flow_feeds_or_generates():
    expect_in_db(
        "a: [x, ok], t: [x, made, idle]  # expect: unmapped-column ~idle",
        "{from: db/a, to: db/t, map: name, columns: {made: {logic: f}}, filter: ok}",
        edges="/db/a/x -> /db/t/x\n/db/a/ok -FILTER-> /db/t/x\n/db/a/ok -FILTER-> /db/t/made",
        attributes="/db/t/made: TRANSFORMATION_LOGIC=f",
    )


def test_the_details_of_a_column_win_over_those_of_its_flow():
    expect_in_db(
        "a: [x, p], t: [x, y]",
        "{from: db/a, to: db/t, map: name, logic: all, columns: {y: {from: p, logic: own}}}",
        attributes="""
        /db/a/x -> /db/t/x: TRANSFORMATION_LOGIC=all
        /db/a/p -> /db/t/y: TRANSFORMATION_LOGIC=own
        """,
    )


def test_a_flow_that_only_generates_is_not_empty():
    expect_in_db("a: [p], t: [x]", "{from: db/a, to: db/t, columns: {x: {logic: f}}}", edges="")


def test_an_edge_stated_twice_is_kept_once():
    expect_in_db(
        "a: [x], t: [x]",
        "db/a -> db/t",
        "db/a -filter-> db/t",
        "{from: db/a, to: db/t, logic: f}  # expect: duplicate-edge",
        "{from: db/a, to: db/t, logic: g}  # expect: conflicting-declaration",
        edges="/db/a/x -> /db/t/x\n/db/a/x -FILTER-> /db/t/x",
    )


def test_application_edges_join_whole_nodes():
    flow = "{from: db/a, to: db/t, type: Application_Filter}"
    expect_in_db("a: [x], t: [x]", flow, edges="/db/a -APPLICATION_FILTER-> /db/t")


def test_a_misspelt_column_does_not_leave_its_table_unmapped_too():
    expect_in_db("a: [x, y], t: [x, y]", "db/a/x -> db/t/x", "db/a/y -> db/t/yy  # expect: unknown-node")


def test_a_misspelt_target_of_a_copy_does_not_empty_later_flows():
    expect_in_db(
        "a: [x], stage: , t: [x]", "db/a -> db/stgae by copy  # expect: unknown-node", "db/stage -> db/t"
    )


def test_a_mistake_on_one_side_does_not_hide_one_on_the_other():
    both = "  # expect: unknown-node ~nope # expect: unknown-node ~slip"
    expect_in_db(
        "a: [x], t: [x]",
        "{from: db/nope, to: db/t, columns: {slip: x}}" + both,
        "{from: db/a, to: db/nope, filter: slip}" + both,
    )


WIDE = ", ".join(f"c{number}" for number in range(150))


def test_a_wide_table_matches_a_narrow_one_by_name_in_any_case_on_either_side():
    nodes = f"narrow: [name, id], wide: [{WIDE}, id, Name]"
    edges = "/db/wide/Name -> /db/narrow/name\n/db/wide/id -> /db/narrow/id"
    expect_in_db(nodes, "db/wide -> db/narrow", edges=edges)
    edges = "/db/narrow/id -> /db/wide/id\n/db/narrow/name -> /db/wide/Name"
    expect_in_db(f"{nodes}  # expect: unmapped-column", "db/narrow -> db/wide", edges=edges)


def test_rivals_in_a_wide_table_are_ambiguous():
    nodes = f"narrow: [id], wide: [{WIDE}, ID, Id]  # expect: similar-names"
    expect_in_db(nodes, "db/wide -> db/narrow  # expect: ambiguous-match")
