from tests.support.expectations import expect, expect_in_db

DB = "resources: {db: {levels: [Table, Column], nodes: {%s}}}\n"


def test_names_are_case_sensitive_and_a_reference_makes_nothing():
    flow = "db/a -> db/Orders  # expect: unknown-node ~`orders`"
    expect_in_db("a: [x], orders: [x]", flow, edges="", nodes={"/db/Orders": None})


def test_a_type_is_needed_only_to_tell_namesakes_apart():
    expect(
        """
        resources: {Oracle: {nodes: {D/S: {as: s, nodes: {"t[Table]": [x], "t[View]": [x], u: [x]}}}}}
        flows:
          - s/t[Table] -> s/t[View]
          - s/t[View] -> s/u[Table]
          - s/t -> s/u  # expect: ambiguous-node ~t[View]
          - s/u[View] -> s/u  # expect: unknown-node
        """,
        edges="""
        /Oracle/D/S/t[Table]/x -> /Oracle/D/S/t[View]/x
        /Oracle/D/S/t[View]/x -> /Oracle/D/S/u/x
        """,
    )


def test_a_segment_is_tried_as_a_literal_name_first():
    graph = expect_in_db("a: [n, 'n[Column]'], b: [y]", "db/a/n[Column] -> db/b/y")
    assert [edge.source.name for edge in graph.edges] == ["n[Column]"]


def test_an_alias_is_looked_up_in_its_own_file_then_everywhere():
    files = {
        "a.lineage.yaml": DB % "a: {as: t, columns: [x]}, c: {as: out, columns: [x]}" + "flows: [t -> out]",
        "b.lineage": "resource db {\n b as t (x)\n}\nt -> out",
        "c.lineage": "t -> out  # expect: ambiguous-node ~/db/b",
    }
    expect(files, edges="/db/a/x -> /db/c/x\n/db/b/x -> /db/c/x")


def test_two_files_may_give_an_alias_one_meaning():
    files = {
        "a.lineage.yaml": DB % "a: {as: t, columns: [x]}, b: [x]",
        "b.lineage": "alias t = db/a",
        "c.lineage": "t -> db/b",
    }
    expect(files, edges="/db/a/x -> /db/b/x")


def test_an_alias_twice_in_a_file_is_one_finding():
    expect_in_db("a: {as: t},\nb: {as: t},  # expect: duplicate-alias\nc: [x]", "t -> db/c")


def test_an_alias_named_like_a_resource_is_one_finding():
    expect_in_db(
        "a: {as: db, columns: [x]}, b: [x]  # expect: duplicate-alias",
        "db/x -> /db/b/x",
        "db -> db/b",
        "/db/nope -> db/b  # expect: unknown-node",
    )


def test_an_alias_named_like_a_resource_hides_no_other_slip():
    expect_in_db(
        "a: {as: db, columns: [x]}, b: [x]  # expect: duplicate-alias",
        "db/nope -> db/b  # expect: unknown-node",
        "db/b/nope -> db/b/x  # expect: unknown-node",
    )
    source = """
        alias db = db/a  # expect: duplicate-alias
        db/x -> db/b/x
        db/nope -> db/b  # expect: unknown-node
        """
    expect({"a.lineage.yaml": DB % "a: [x], b: [x]", "b.lineage": source})


def test_a_leading_slash_forces_the_resource():
    expect_in_db("a: {as: t, columns: [x]}, b: [x]", "/t -> db/b  # expect: unknown-node")


def test_a_broken_alias_is_reported_once_where_it_is_declared():
    source = """
        alias t = db/nope  # expect: unknown-node
        alias u = nowhere/a  # expect: unknown-node
        alias v = v/x  # expect: unknown-node ~itself
        t -> db/a
        db/a -> db/b by copy {
          filter u
        }
        """
    expect({"a.lineage.yaml": DB % "a: [x], b: ", "b.lineage": source})


def test_an_alias_may_name_a_made_column_even_for_an_earlier_copy():
    source = """
        alias flag = db/d/ok
        db/a -> db/b by copy {
          filter flag
        }
        db/c -> db/d by copy
        """
    expect(
        {"a.lineage.yaml": DB % "a: [x], b: , c: [ok], d: ", "b.lineage": source},
        edges="/db/a/x -> /db/b/x\n/db/c/ok -> /db/d/ok\n/db/d/ok -FILTER-> /db/b/x",
    )


def test_the_name_of_a_source_wins_over_an_ambiguous_alias():
    files = {
        "a.lineage.yaml": DB % "a: [x], b: , c: {as: a}",
        "b.lineage": "alias a = db/b",
        "c.lineage": "db/a -> db/b by copy {\n filter a/x\n}",
    }
    expect(files, edges="/db/a/x -> /db/b/x\n/db/a/x -FILTER-> /db/b/x")


def test_a_reference_may_name_a_type_that_is_inferred_only_after_a_copy():
    expect(
        """
        resources: {Filesystem: {nodes: {h: {as: h, nodes: {a: [x], b: , c: , d: }}}}}
        flows:
          - h/b[File] -> h/c by copy
          - h/a -> h/b[File] by copy
          - h/a -> h/d[Directory] by copy  # expect: unknown-node ~d[File]
        """,
        nodes={"/Filesystem/h/c/x": "Column"},
    )


def test_variables_are_replaced_in_path_segments_alone():
    graph = expect(
        {
            "lineagec.yaml": "vars: {v: p/q}",
            "p.lineage.yaml": DB % "'${v}': ['${v}'], '$${v}': ['${v}']"
            + "flows: [{from: 'db/${v}', to: 'db/$${v}', logic: '${v}'}]",
        },
        attributes='/db/"p/q"/${v} -> /db/${v}/${v}: TRANSFORMATION_LOGIC=${v}',
    )
    assert [node.name for node in graph.nodes()] == ["p/q", "${v}", "${v}", "${v}"]


def test_an_unknown_variable_in_a_declaration_is_one_finding():
    expect_in_db("'${v}': {as: t, columns: [x]}, b: [x]  # expect: unknown-variable", "t -> db/b")
