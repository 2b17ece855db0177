from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.memory import codes, compile_files, edge_lines, node_types

PARTS = [
    "resources: {db: {levels: [Schema, Table, Column], nodes: {s/a: [x], s/b: [x], o/j: , o/log: , r: }}}",
    "resources: {db: {nodes: {s/a: [y], 's/b[Table]': [y]}}}",
    "resources: {db: {nodes: {t: {like: {node: db/s, edges: true}}}}}",
    "resources: {db: {nodes: {o/b: {like: {node: db/s/b, edges: true}}}}}",
    "resources: {db: {nodes: {o/last: {like: made}}}}",
    "aliases: {made: db/r/a}",
    "flows: [db/s/a -> db/s/b]",
    "flows: [db/t -> db/r via db/o/j by copy]",
    "flows: [made -> db/o/last via db/o/j]",
    "flows: [db/o/j -> db/o/log by copy]",
]


def outcome(parts):
    compilation = compile_files({f"{number}.lineage.yaml": part for number, part in enumerate(parts)})
    return codes(compilation), node_types(compilation.graph), edge_lines(compilation.graph)


@settings(max_examples=50)
@given(st.permutations(PARTS))
def test_the_order_of_files_changes_no_node_and_no_edge(parts):
    findings, nodes, edges = outcome(parts)
    assert findings == []
    assert nodes["/db/o/log/last.y"] == "Column"
    assert (findings, nodes, edges) == outcome(PARTS)
