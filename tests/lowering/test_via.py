from tests.support.expectations import expect, expect_in_db


def test_details_go_on_the_job_leaf_and_filters_end_there():
    expect_in_db(
        "a: [x, ok], t: [x, y], j: ",
        "{from: db/a, to: db/t, via: db/j, map: name, columns: {y: {logic: f}}, filter: ok}",
        edges="""
        /db/a/x -> /db/j/t.x
        /db/j/t.x -> /db/t/x
        /db/j/t.y -> /db/t/y
        /db/a/ok -FILTER-> /db/j/t.x
        /db/a/ok -FILTER-> /db/j/t.y
        """,
        attributes="/db/j/t.y: TRANSFORMATION_LOGIC=f",
    )


def test_several_flows_share_a_leaf_without_a_warning():
    expect_in_db(
        "a: [x], b: [x], t: [x], j: ",
        "{from: db/a, to: db/t, via: db/j, logic: f}",
        "{from: db/b, to: db/t, via: db/j, logic: g}",
        edges="/db/a/x -> /db/j/t.x\n/db/b/x -> /db/j/t.x\n/db/j/t.x -> /db/t/x",
        attributes="/db/j/t.x: TRANSFORMATION_LOGIC=f\n/db/j/t.x: TRANSFORMATION_LOGIC=g",
    )


def leaves_by_column(graph):
    return {edge.target.path: edge.source.name for edge in graph.edges if edge.source.parent.name == "j"}


def test_namesake_tables_take_as_many_parent_names_as_tell_them_apart():
    graph = expect_in_db(
        "i/i/a: [x], p/n/t: [x], q/n/t: [x], p/m/t: [x], p/m/u: [x], i/i/j: ",
        "db/i/i/a -> db/p/n/t, db/q/n/t, db/p/m/t, db/p/m/u via db/i/i/j",
        levels="Base, Schema, Table, Column",
    )
    assert leaves_by_column(graph) == {
        "/db/p/n/t/x": "p.n.t.x",
        "/db/q/n/t/x": "q.n.t.x",
        "/db/p/m/t/x": "m.t.x",
        "/db/p/m/u/x": "u.x",
    }


def test_dots_in_names_do_not_make_lineage_cross():
    graph = expect_in_db("s: [p], a.b: [c], a: [b.c], j: ", "db/s -> db/a.b, db/a via db/j by order")
    assert leaves_by_column(graph) == {"/db/a.b/c": "/db/a.b/c", "/db/a/b.c": "/db/a/b.c"}


def test_a_made_job_is_one_job_however_it_is_written():
    graph = expect_in_db(
        "i/a: [x], n/t: [x], m/t: [x], base/j: , jobs: {like: db/base}",
        "db/i/a -> db/n/t via db/jobs/j",
        "db/i/a -> db/m/t via db/jobs/j[Table]",
        levels="Schema, Table, Column",
    )
    assert leaves_by_column(graph) == {"/db/n/t/x": "n.t.x", "/db/m/t/x": "m.t.x"}


def test_a_job_inside_the_copied_schema_is_not_copied():
    expect(
        """
        resources: {Oracle: {nodes: {D: {as: d, nodes: {S/t: [x], "S/j[Procedure]": , R: }}}}}
        flows: [d/S -> d/R via d/S/j by copy]
        """,
        edges="/Oracle/D/S/t/x -> /Oracle/D/S/j/t.x\n/Oracle/D/S/j/t.x -> /Oracle/D/R/t/x",
        nodes={"/Oracle/D/R/j": None},
    )


def test_a_copy_reads_what_via_made_and_the_job_is_typed_afterwards():
    expect_in_db(
        "a: [x], b: [x], j: , log: ",
        "db/j -> db/log by copy",
        "db/a -> db/b via db/j",
        levels="Folder*, Job, Field",
        nodes={"/db/j": "Job", "/db/log/b.x": "Field"},
    )


def test_an_unknown_job_is_one_finding():
    expect_in_db("a: [x], b: [x]", "db/a -> db/b via db/j  # expect: unknown-node", edges="")
