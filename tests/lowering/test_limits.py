import pytest

from lineagec.model import limits
from tests.support.expectations import expect, expect_in_db
from tests.support.memory import codes, compile_files

LONG = 10_000


def names(prefix, count):
    return ", ".join(f"{prefix}{number}" for number in range(count))


def test_a_long_chain_of_likes_written_backwards():
    nodes = "".join(f"t{number}: {{like: db/t{number + 1}}},\n" for number in range(LONG))
    expect_in_db(f"{nodes}t{LONG}: [x]", nodes={"/db/t0/x": "Column"})


def test_a_long_chain_of_copies_written_backwards():
    nodes = "".join(f"t{number}: ,\n" for number in range(LONG))
    flows = [f"{{from: db/t{number + 1}, to: db/t{number}, map: copy}}" for number in range(LONG)]
    graph = expect_in_db(f"{nodes}t{LONG}: [x]", *flows, nodes={"/db/t0/x": "Column"})
    assert len(graph.edges) == LONG


def test_likes_that_double_are_refused_before_they_run():
    nodes = ", ".join(f"n{i + 1}/a: {{like: db/n{i}}}, n{i + 1}/b: {{like: db/n{i}}}" for i in range(40))
    source = f"resources: {{db: {{levels: [Box*, Item], nodes: {{n0: [x], {nodes}}}}}}}"
    assert codes(compile_files({"p.lineage.yaml": source})) == ["limit-exceeded"]


def test_a_wide_wise_flow_is_refused_before_it_is_expanded():
    nodes = f"a: [{names('a', 1001)}], b: [{names('b', 1000)}]"
    expect_in_db(nodes, "db/a -> db/b by wise  # expect: limit-exceeded ~1,001,000", edges="")


@pytest.mark.parametrize(("depth", "comment"), [(99, ""), (100, "  # expect: limit-exceeded")])
def test_a_path_has_at_most_a_hundred_segments(depth, comment):
    expect(f"resources: {{db: {{levels: [Box*, Item], nodes: {{{'/'.join('n' * depth)}: }}}}}}{comment}")


@pytest.mark.parametrize(("limit", "needed"), [("NODES", 6), ("EDGES", 2), ("EDGES_PER_TABLE_PAIR", 2)])
def test_a_limit_may_be_reached_and_not_passed(monkeypatch, limit, needed):
    monkeypatch.setattr(limits, limit, needed)
    assert len(expect_in_db("a: [x, y], b: ", "db/a -> db/b by copy").edges) == 2
    monkeypatch.setattr(limits, limit, needed - 1)
    expect_in_db("a: [x, y], b: ", "db/a -> db/b by copy  # expect: limit-exceeded", edges="")


def test_copies_that_double_are_refused_before_they_run():
    nodes = ", ".join(f"n{i}/a: , n{i}/b: " for i in range(1, 41))
    flows = "".join(f"db/n{i} -> db/n{i + 1}/a, db/n{i + 1}/b by copy\n" for i in range(40))
    source = f"resources: {{db: {{levels: [Box*, Item], nodes: {{n0: [x], {nodes}}}}}}}"
    assert codes(compile_files({"p.lineage.yaml": source, "q.lineage": flows})) == ["limit-exceeded"]


def test_copies_that_part_and_meet_again_are_not_taken_to_double():
    nodes = ", ".join(f"l{i}: , r{i}: , n{i + 1}: " for i in range(40))
    flows = [f"db/n{i} -> db/l{i}, db/r{i} by copy" for i in range(40)]
    flows += [f"db/{side}{i} -> db/n{i + 1} by copy" for i in range(40) for side in "lr"]
    assert len(expect_in_db(f"n0: [x], {nodes}", *flows).edges) == 160


def test_doubling_through_made_paths_is_refused_before_a_node_is_made(monkeypatch):
    monkeypatch.setattr("lineagec.lowering.flows.expand_flows.duplicate_node", None)
    step = "g{m} {{ like = db/f{m} }}\nf{n}/t/l {{ like = db/g{m}/t }}\nf{n}/t/r {{ like = db/g{m}/t }}\n"
    nodes = "".join(step.format(n=number + 1, m=number) for number in range(30))
    source = f'resource db {{\nlevels = ["Folder*", Table, Column]\nf0/t (a, b)\n{nodes}}}'
    assert codes(compile_files({"p.lineage": source})) == ["limit-exceeded"]
