"""Our quick walks find what sqlglot's own do."""

import pytest
import sqlglot

from lineagec.inputs.sql.trees import first_offset, nodes_in, offsets_of

QUERIES = [
    "WITH a (x) AS (SELECT * FROM t) SELECT coalesce(a.x, 0) + 2 AS y FROM a JOIN s.u ON u.id = a.x",
    "SELECT CASE WHEN NULL IS NULL THEN CAST(x AS int[]) END, sum(y) OVER (ORDER BY z DESC) FROM t",
    "SELECT NULL, (NULL, TRUE, x), INTERVAL '1' DAY",
]


@pytest.mark.parametrize("query", QUERIES)
def test_the_same_nodes_come_in_the_same_order(query):
    tree = sqlglot.parse_one(query, read="postgres")
    assert list(map(id, nodes_in(tree))) == list(map(id, tree.walk()))


@pytest.mark.parametrize("query", QUERIES)
def test_the_first_offset_is_that_of_a_depth_first_walk(query):
    for node in sqlglot.parse_one(query, read="postgres").walk():
        assert first_offset(node) == [*offsets_of(node.dfs()), 0][0]
