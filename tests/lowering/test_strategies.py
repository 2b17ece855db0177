import pytest

from tests.support.expectations import expect, expect_in_db

SCHEMAS = "Schema, Table, Column"


def pairs(graph):
    return " ".join(sorted(f"{edge.source.name}>{edge.target.name}" for edge in graph.edges))


@pytest.mark.parametrize(("source", "target"), [("db/s/t", "db/r/t"), ("db/s", "db/r")])
@pytest.mark.parametrize(
    ("strategy", "joined"),
    [("name", "k>k"), ("wise", "k>k p>q"), ("order", "k>q p>k"), ("copy", "k>k p>p")],
)
def test_each_strategy_between_tables_and_between_schemas(source, target, strategy, joined):
    nodes = "s/t: [k, p], r/t: [q, k]  # lineagec: ignore[unmapped-column]"
    assert pairs(expect_in_db(nodes, f"{source} -> {target} by {strategy}", levels=SCHEMAS)) == joined


@pytest.mark.parametrize("strategy", ["name", "wise", "order", "copy", "whole"])
def test_leaves_are_joined_each_to_each_whatever_their_names(strategy):
    graph = expect_in_db("a: [p, q], b: [x, y]", f"db/a/p, db/a/q -> db/b/x, db/b/y by {strategy}")
    assert pairs(graph) == "p>x p>y q>x q>y"


@pytest.mark.parametrize("strategy", ["name", "wise", "order", "copy", "whole"])
@pytest.mark.parametrize("target", ["db/a/x", "db/a"])
def test_no_strategy_joins_a_node_to_itself(strategy, target):
    if (strategy, target) == ("whole", "db/a"):
        expect_in_db("a: [x]", "db/a -> db/a by whole  # expect: empty-flow", edges="")
    else:
        expect_in_db("a: [x]", f"db/a/x -> {target} by {strategy}  # expect: empty-flow", edges="")


def test_a_target_is_dropped_from_its_own_candidates():
    expect_in_db("a: [x], b: [x]", "db/a, db/b -> db/b", edges="/db/a/x -> /db/b/x")


def test_a_copy_onto_a_column_of_its_source_is_no_circle():
    nodes = "a: [x, old_x]  # expect: unmapped-column"
    expect_in_db(nodes, 'db/a -> db/a/old_x by copy (add_prefix = "old_")', edges="/db/a/x -> /db/a/old_x")


def test_a_leaf_against_a_table_is_a_list_of_one():
    assert pairs(expect_in_db("a: [x, y], b: [y]", "db/a -> db/b/y")) == "y>y"
    assert pairs(expect_in_db("a: [x, y], b: [p, q]", "db/a/x -> db/b by wise")) == "x>p x>q"


def test_all_sources_are_one_list_mapped_to_each_target():
    graph = expect_in_db("a: [x], b: [y], c: [p, q], d: [r, s]", "db/a, db/b -> db/c, db/d by order")
    assert pairs(graph) == "x>p x>r y>q y>s"


def test_one_finding_names_every_ambiguous_column():
    flow = "db/a, db/b -> db/c  # expect: ambiguous-match ~`second`"
    expect_in_db("a: [first, second], b: [first, second], c: [first, second]", flow)


def test_except_leaves_columns_of_either_side_alone():
    nodes = "a: [skip, p], b: [other, q]  # expect: unmapped-column ~other"
    assert pairs(expect_in_db(nodes, "{from: db/a, to: db/b, map: order, except: [skip, other]}")) == "p>q"


def test_an_exception_that_fits_nothing_is_a_slip():
    expect_in_db(
        "a: [name], b: [name]", "{from: db/a, to: db/b, except: nmae}  # expect: unknown-node ~`name`"
    )


def test_order_warns_of_unequal_counts():
    assert (
        pairs(expect_in_db("a: [p, q], b: [x]", "db/a -> db/b by order  # expect: order-mismatch")) == "p>x"
    )


def test_wise_counts_a_source_that_columns_uses_as_matched():
    graph = expect_in_db("a: [p, q], b: [x, y]", "{from: db/a, to: db/b, map: wise, columns: {x: p}}")
    assert pairs(graph) == "p>x q>y"


def test_none_joins_only_what_is_listed_and_whole_only_the_two_nodes():
    nodes = "s/t: [x, y], r/t: [x]"
    flow = "{from: db/s, to: db/r, map: none, columns: {x: y}}"
    expect_in_db(nodes, flow, levels=SCHEMAS, edges="/db/s/t/y -> /db/r/t/x")
    expect_in_db(nodes, "db/s -> db/r by whole", levels=SCHEMAS, edges="/db/s -> /db/r")


def test_a_copy_takes_data_types_and_not_node_types():
    expect(
        """
        resources: {Oracle: {nodes: {"D/S/v[View]": {columns: {x: {datatype: int, logic: f}}}, D/R: }}}
        flows: [Oracle/D/S -> Oracle/D/R by copy]
        """,
        nodes={"/Oracle/D/R/v": "Table"},
        attributes="""
        /Oracle/D/S/v/x: DATA_TYPE=int
        /Oracle/D/S/v/x: TRANSFORMATION_LOGIC=f
        /Oracle/D/R/v/x: DATA_TYPE=int
        """,
    )


def test_a_copy_does_not_make_what_is_excepted_by_its_new_name():
    expect_in_db(
        "s/a: [x, y], s/b: [x], r: ",
        "{from: db/s, to: db/r, map: copy, match: {case: upper}, match_tables: {case: upper},"
        " except: Y, except_tables: B}  # expect: unpaired-table",
        levels=SCHEMAS,
        edges="/db/s/a/x -> /db/r/A/X",
        nodes={"/db/r/B": None, "/db/r/A/Y": None},
    )


def test_a_source_table_left_over_is_a_warning_unless_excepted():
    flow = "{from: db/s, to: db/r, except_tables: c}  # expect: unpaired-table ~/db/s/b"
    nodes = "s/a: [x], s/b: [x], s/c: [x], r/A: [x], r/z: [x]"
    expect_in_db(nodes, flow, levels=SCHEMAS, edges="/db/s/a/x -> /db/r/A/x")


def test_a_table_does_not_feed_both_of_two_namesakes():
    expect(
        """
        resources: {Oracle: {nodes: {D/S/t: [x], "D/R/t[Table]": [x], "D/R/t[View]": [x]}}}
        flows:
          - Oracle/D/S -> Oracle/D/R  # expect: ambiguous-match ~t[View]
        """
    )


def test_a_copy_reads_what_later_ones_make_at_any_level():
    expect_in_db(
        "s/a: [x], r/b: , q: ",
        "db/r -> db/q by copy",
        "db/r/a -> db/r/b by copy",
        "db/s -> db/r by copy",
        levels=SCHEMAS,
        edges="""
        /db/s/a/x -> /db/r/a/x
        /db/r/a/x -> /db/r/b/x
        /db/r/a/x -> /db/q/a/x
        /db/r/b/x -> /db/q/b/x
        """,
    )


def test_a_circle_of_copies_is_an_error_and_a_cycle_of_edges_is_not():
    expect_in_db("a: [x], b: ", "db/a -> db/b by copy", "db/b -> db/a by copy  # expect: copy-cycle")
    edges = "/db/a/x -> /db/b/x\n/db/b/x -> /db/a/x"
    expect_in_db("a: [x], b: ", "db/a -> db/b by copy", "db/b -> db/a", edges=edges)
