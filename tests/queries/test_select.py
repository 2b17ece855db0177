"""The index of attributes selects what a look at every node would."""

import pytest

from lineagec.queries.select import AttributeIndex, Selection
from tests.support.memory import compile_files

SOURCE = """
    resources:
      PostgreSQL:
        nodes:
          h/d/s:
            attributes: {Tier: gold}
            nodes:
              a:
                attributes: {PII: "true", Team: [risk, Sales]}
                columns: {x: int, y: {attributes: {pii: "false"}}, z: {attributes: {Team: hr}}}
              b:
                attributes: {Tier: bronze}
                columns: {x: {attributes: {team: SALES}}, y: {attributes: {PII: "yes", Tier: gold}}}
    """


@pytest.mark.parametrize(
    "words", ["PII", "pii=false", "Team=hr Team=sales", "Tier=gold", "Tier=gold PII", "team Tier=bronze"]
)
def test_the_index_finds_each_selected_node_in_the_order_of_a_walk(words):
    graph = compile_files({"a.lineage.yaml": SOURCE}).graph
    index, where = AttributeIndex(graph), Selection.parse(words.split())

    assert index.selected(where, graph.roots)
    for root in graph.walk():
        assert index.selected(where, [root]) == list(filter(where.holds, root.walk()))
