from tests.support.expectations import expect, expect_in_db


def test_own_children_add_and_own_attributes_override():
    expect_in_db(
        """
        c: {like: db/b},
        b: {like: db/a, columns: [y], attributes: {K: own}},
        a: {columns: {x: int}, attributes: {K: base}}
        """,
        nodes={"/db/c/x": "Column", "/db/c/y": "Column", "/db/a/y": None},
        attributes="""
        /db/a: K=base
        /db/b: K=own
        /db/c: K=own
        /db/a/x: DATA_TYPE=int
        /db/b/x: DATA_TYPE=int
        /db/c/x: DATA_TYPE=int
        """,
    )


def test_across_resources_it_takes_the_type_and_not_external():
    graph = expect(
        """
        resources:
          Oracle: {external: true, nodes: {"D/S/v[View]": {as: v, columns: [x]}}}
          Hive:
            nodes:
              h/d/w: {like: v}
              h/d/t[Table]: {like: v}  # expect: conflicting-declaration
        """,
        nodes={"/Hive/h/d/w": "View", "/Hive/h/d/w/x": "Column"},
    )
    assert {node.resource.name for node in graph.nodes() if node.external} == {"Oracle"}


def test_with_edges_it_takes_those_inside_into_and_out_of_the_subtree():
    expect_in_db(
        "o/i: [x], o/z: [x], s/a: [x], s/b: [x], t: {like: {node: db/s, edges: true}}, u: {like: db/s}",
        "db/o/i -> db/s/a",
        "db/s/a -> db/s/b",
        "db/s/b -filter-> db/o/z",
        levels="Schema, Table, Column",
        edges="""
        /db/o/i/x -> /db/s/a/x
        /db/o/i/x -> /db/t/a/x
        /db/s/a/x -> /db/s/b/x
        /db/t/a/x -> /db/t/b/x
        /db/s/b/x -FILTER-> /db/o/z/x
        /db/t/b/x -FILTER-> /db/o/z/x
        """,
    )


def test_a_job_taken_with_its_edges_keeps_its_logic():
    expect_in_db(
        "a: [x], b: [x], j: , k: {like: {node: db/j, edges: true}}",
        "{from: db/a, to: db/b, via: db/j, logic: f}",
        attributes="/db/j/b.x: TRANSFORMATION_LOGIC=f\n/db/k/b.x: TRANSFORMATION_LOGIC=f",
    )


def test_a_copy_reads_own_children_that_the_type_makes_leaves():
    expect(
        """
        resources: {Filesystem: {nodes: {h: {as: h, nodes: {a: [x], b: {like: h/a, nodes: {y: }}, c: }}}}}
        flows: [h/b -> h/c by copy]
        """,
        edges="/Filesystem/h/b/x -> /Filesystem/h/c/x\n/Filesystem/h/b/y -> /Filesystem/h/c/y",
    )


def test_it_takes_the_type_that_a_copy_gave_the_original():
    expect(
        """
        resources: {Filesystem: {nodes: {h: {as: h, nodes: {c: {like: h/b}, b: , a: [x]}}}}}
        flows: [h/a -> h/b by copy]
        """,
        nodes={"/Filesystem/h/c": "File", "/Filesystem/h/c/x": "Column"},
    )


def test_an_untyped_own_child_cannot_choose_between_namesakes():
    expect(
        """
        resources:
          Oracle:
            nodes:
              D/S: {nodes: {"t[Table]": [x], "t[View]": [x]}}
              D/R: {like: Oracle/D/S, nodes: {t: [y]}}  # expect: ambiguous-node ~t[View]
        """
    )


def test_a_fault_of_the_original_is_not_reported_again():
    expect_in_db(
        """
        's/a[Tabel]': [x],  # expect: invalid-hierarchy
        s/b: [x, X],  # expect: similar-names
        s/c: {like: db/s/nope},  # expect: unknown-node
        t: {like: db/s}
        """,
        "db/t/c/x -> db/t/b",
        levels="Schema, Table, Column",
    )


def test_a_circle_is_one_finding():
    expect_in_db(
        "a: {like: db/b},\nb: {like: db/a},  # expect: copy-cycle\nc: {like: db/a}, d: [x]", "db/c -> db/d"
    )
