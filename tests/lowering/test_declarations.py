import pytest

from tests.support.expectations import expect, expect_in_db


def test_a_file_path_needs_no_types():
    graph = expect("resources: {Filesystem: {nodes: {h/x/y/f.csv: [id]}}}")
    assert [node.type for node in graph.nodes()] == ["Server", "Directory", "Directory", "File", "Column"]


@pytest.mark.parametrize(
    ("path", "types"), [("s/j", ["Host", "Job"]), ("s/f/g/j", ["Host", "Folder", "Folder", "Job"])]
)
def test_a_starred_level_is_zero_or_more(path, types):
    graph = expect_in_db(f"{path}: [x]", levels="Host, Folder*, Job, Field")
    assert [node.type for node in graph.nodes()] == [*types, "Field"]


def test_a_node_of_the_lowest_type_is_a_leaf():
    expect_in_db("a/x: , b: {nodes: {x: }}", "db/a -> db/b", edges="/db/a/x -> /db/b/x")


def test_declarations_merge_and_an_untyped_one_joins_its_only_namesake():
    graph = expect(
        {
            "a.lineage": "resource Oracle {\n D/S/v (b, a)\n}",
            "b.lineage.yaml": "resources: {Oracle: {nodes: {D/S/v: {type: View, columns: {a: int, c: }}}}}",
        },
        nodes={"/Oracle/D/S/v": "View"},
        attributes="/Oracle/D/S/v/a: DATA_TYPE=int",
    )
    assert [node.name for node in graph.nodes()] == ["D", "S", "v", "b", "a", "c"]


def test_an_untyped_declaration_cannot_choose_between_namesakes():
    expect({"a.lineage": "resource Oracle {\nD/S/t[View]\nD/S/t[Table]\nD/S/t  # expect: ambiguous-node\n}"})


@pytest.mark.parametrize(
    "body", ["description: %s", "logic: %s", "attributes: {K: %s}", "columns: {x: %s}", "like: db/%s"]
)
def test_declarations_that_disagree_are_reported_on_the_later(body):
    source = "resources: {db: {levels: [T, C], nodes: {p: , q: , t: {%s}}}}"
    later = source % (body % "q") + "  # expect: conflicting-declaration"
    expect({"a.lineage.yaml": source % (body % "p"), "b.lineage.yaml": later})


def test_declared_children_come_before_made_ones():
    graph = expect_in_db("a: [x, y], b: [z, y]  # expect: unmapped-column", "db/a -> db/b by copy")
    assert [node.name for node in graph.nodes()][3:] == ["b", "z", "y", "x"]


def test_external_is_inherited_and_overridden():
    graph = expect(
        """
        resources:
          db:
            levels: [T, C]
            external: true
            nodes: {a: {columns: {x: int}}, b: {external: false, columns: {x: int}}}
        """,
        attributes="/db/b/x: DATA_TYPE=int",
    )
    assert [node.path for node in graph.nodes() if node.external] == ["/db/a", "/db/a/x"]


def test_a_free_form_resource_needs_types_and_allows_any_hierarchy():
    expect(
        """
        resources:
          loose:  # expect: no-template
            nodes: {"a[Column]/b[Server]": }
          meant:
            template: none
            nodes:
              "c[Script]":
              d:  # expect: invalid-hierarchy ~needs a type
        flows: [loose/a/b -> meant/c by whole]
        """,
        edges="/loose/a/b -> /meant/c",
    )


def test_a_subtree_may_belong_to_another_resource():
    graph = expect(
        """
        resources:
          scripts: {levels: [Body, Value]}
          Oracle:
            nodes:
              D/S/p[Procedure]/body: {type: Body, resource: scripts, columns: [v]}
              D/S/q[Procedure]/body: {resource: scripts}  # expect: invalid-hierarchy ~written type
              D/S/r[Procedure]/body: {type: Body, resource: script}  # expect: unknown-node ~scripts
        """,
        nodes={"/Oracle/D/S/p/body/v": "Value"},
    )
    assert [node.name for node in graph.nodes() if node.resource.name == "scripts"] == ["body", "v"]


def test_default_layers_are_declared_ones_or_made_on_demand():
    graph = expect(
        """
        layers: {Estate: Physical}
        resources: {Oracle: , m: {type: PowerDesigner LDM}, own: {levels: [T, C]}}
        """
    )
    assert [tuple(resource.layer) for resource in graph.resources] == [
        ("Estate", "Physical"),
        ("Logical", "Logical"),
        ("Estate", "Physical"),
    ]


def test_layers_that_are_refused():
    expect(
        """
        layers:
          One: Logical
          Two: Logical  # expect: invalid-layer
          a.b: Conceptual  # expect: invalid-layer
        resources:
          Oracle: {layer: One}  # expect: invalid-layer ~Physical
        """
    )


def test_a_misspelt_layer_does_not_spoil_its_edges_too():
    expect(
        """
        resources:
          m: {levels: [T, C], layer: Logcal, nodes: {e: [x]}}  # expect: invalid-layer ~Logical
          db: {levels: [T, C], nodes: {t: [x]}}
        flows: [m/e -maps_to-> db/t]
        """
    )
