import pytest

from lineagec.model.details import Field, field_values
from lineagec.model.template import Role
from tests.support.expectations import expect, expect_in_db
from tests.support.memory import compile_files, node_types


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


TWO_SCHEMAS = """
resource PostgreSQL {
  h/d/s as s {
    a (id)
    b (id)
  }
  h/d/z as z {
    a (id)
    b (id)
  }
}
"""
TWIN_JOBS = """
resource Tool {
  levels = [Folder, Task, Field]
  f/load as load
  f/twin as twin { like = { node = load, edges = true } }
}
s/a -> s/b via load (logic = f)
"""
PROCEDURE = {
    "lineagec.yaml": "inputs: [{sql: a.sql, dialect: postgres, into: /PostgreSQL/h/d/s}]",
    "a.sql": """
        create table a (id int);
        create table b (id int);
        create procedure load() language plpgsql as $$ begin insert into b select id from a; end $$;
        """,
}


def graph_of(files):
    compilation = compile_files(files)
    assert not compilation.findings
    return compilation.graph


def routes(graph):
    """Each way through a leaf of a job, as `source job target`."""

    def short(node):
        return node.table.path.removeprefix("/PostgreSQL/h/d/")

    return sorted(
        f"{short(into.source)} {short(out.source)} {short(out.target)}"
        for into in graph.edges
        for out in graph.edges
        if into.target is out.source and out.source.role is Role.JOB_FIELD
    )


def test_a_job_taken_with_its_edges_is_a_job_where_no_template_says_so():
    assert routes(graph_of({"a.lineage": TWO_SCHEMAS + TWIN_JOBS})) == [
        "s/a /Tool/f/load s/b",
        "s/a /Tool/f/twin s/b",
    ]


@pytest.mark.parametrize("reader", ["", "resource Tool {\n  f/reader { like = twin }\n}\n"])
def test_a_leaf_taken_with_its_edges_feeds_no_second_table_of_that_name(reader):
    graph = graph_of({"a.lineage": reader + TWO_SCHEMAS + "z/a -> z/b via twin\n" + TWIN_JOBS})
    assert routes(graph) == ["s/a /Tool/f/load s/b", "s/a /Tool/f/twin s/b", "z/a /Tool/f/twin z/b"]
    assert {"/Tool/f/twin/b.id", "/Tool/f/twin/z.b.id"} <= node_types(graph).keys()


def test_a_leaf_taken_with_its_edges_keeps_its_logic_beside_an_external_flow():
    graph = graph_of({"a.lineage": TWO_SCHEMAS + TWIN_JOBS + "z/a -> s/b via twin (external = true)\n"})
    [(leaf, own)] = graph.own_details.items()
    assert (leaf.path, field_values(own, Field.LOGIC)) == ("/Tool/f/twin/b.id", ("f",))


def test_a_job_that_like_has_read_keeps_its_leaves_apart_from_those_of_an_input():
    source = """
        resource PostgreSQL {
          h/d/s/load[Procedure] as load
          h/d/z as z {
            a (id)
            b (id)
            twin { like = load }
          }
        }
        z/a -> z/b via load
        """
    assert routes(graph_of(PROCEDURE | {"a.lineage": source})) == ["s/a s/load s/b", "z/a s/load z/b"]


@pytest.mark.parametrize(
    ("node", "original", "route"),
    [("s/twin", "s/load", "s/a s/twin s/b"), ("z", "s", "z/a z/load z/b")],
)
def test_it_takes_the_edges_through_the_job_of_an_input(node, original, route):
    like = f"like = {{ node = /PostgreSQL/h/d/{original}, edges = true }}"
    source = f"resource PostgreSQL {{\n  h/d/{node} {{ {like} }}\n}}\n"
    assert routes(graph_of(PROCEDURE | {"a.lineage": source})) == ["s/a s/load s/b", route]
