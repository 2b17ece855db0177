from lineagec.formats.manta import manta_attributes
from lineagec.queries.compare import by_first_fit, compare, compare_canvases, compare_layers
from tests.support.memory import compile_files


def graph(tables, rest=""):
    source = f"resource PostgreSQL {{\n  h/d/s as s {{\n{tables}\n  }}\n}}\n{rest}"
    return compile_files({"a.lineage": source}).graph


def named(graph, name):
    return next(node for node in graph.nodes() if node.name == name)


def test_a_matcher_gives_its_first_test_the_first_choice():
    base, head = graph("T (x)\nt (x)"), graph("t (x)\nu (x)")
    match = by_first_fit(lambda old, new: old.name == new.name, lambda old, new: True)
    assert [node.name for node in compare(base, head, match=match).nodes.removed] == ["T", "x"]
    assert compare(graph("T (x)"), graph("t (X)"), match=match).is_empty


def test_a_moved_node_takes_its_children_and_edges_along():
    base, head = graph("a (x)\nb (x)", "s/a -> s/b"), graph("a (x)\nb (x)\nc (x)", "s/c -> s/b")
    nodes, edges, _ = compare(base, head, moved={named(base, "a"): named(head, "c")})
    assert [node.path for node in nodes.added] == ["/PostgreSQL/h/d/s/a", "/PostgreSQL/h/d/s/a/x"]
    assert not any((nodes.removed, nodes.changed, *edges))


def test_details_can_be_compared_as_attributes():
    base, head = graph("a (x: int)"), graph("a (x: text)")
    [(_, _, [difference])] = compare(base, head, facts=manta_attributes).nodes.changed
    assert difference.is_attribute
    assert (list(difference.before), list(difference.after)) == (["int"], ["text"])


def test_layers_and_canvases_are_compared_on_request():
    def project(layer, table):
        source = (
            f"layers: {{{layer}: Physical}}\n"
            "resources: {PostgreSQL: {nodes: {h/d/s/a: [x], h/d/s/b: [x]}}}\n"
            f"canvases: {{C: {{nodes: [/PostgreSQL/h/d/s/{table}]}}}}\n"
        )
        return compile_files({"a.lineage.yaml": source}).graph

    base, head = project("Old", "a"), project("New", "b")
    assert compare_layers(base, head) == ([("New", "Physical")], [("Old", "Physical")])
    assert compare_canvases(base, head, compare(base, head).kept) == (
        [("C", named(head, "b"), False)],
        [("C", named(base, "a"), False)],
    )
