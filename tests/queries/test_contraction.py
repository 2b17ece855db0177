from itertools import combinations
from random import Random

import pytest

from lineagec.queries import traces
from lineagec.queries.contraction import contract, stranded_edges
from tests.support.memory import compile_files

NODES = """
resource db {
  levels = [Table, Column]
  a (x, y)
  temp (x)
  b (x, at)
}
resource etl {
  levels = [Job, Field]
  holds = jobs
  first (f { logic = one })
  last (f { logic = two })
  load
}
"""


def contracted(flows, left_out=None):
    graph = compile_files({"p.lineage": NODES + flows}).graph
    return [
        (each.named_after.path, target.path, [n.path for n in sources], [n.path for n in filters], logic)
        for each in contract(graph, left_out)
        for target, sources, filters, logic, *_ in each.columns
    ]


def test_a_flow_with_no_job_is_named_after_its_table():
    assert contracted("db/a -> db/b by name {\n at = now\n filter y\n}") == [
        ("/db/b", "/db/b/x", ["/db/a/x"], ["/db/a/y"], []),
        ("/db/b", "/db/b/at", [], ["/db/a/y"], ["now"]),
    ]


def test_a_chain_of_jobs_with_a_cycle_is_its_last_job_with_all_the_logic():
    flows = "db/a/x -> etl/first/f\netl/first -> etl/last\n"
    flows += "etl/last -> etl/first\netl/last/f -> db/b/x (logic = three)"
    assert contracted(flows) == [("/etl/last", "/db/b/x", ["/db/a/x"], [], ["one", "two", "three"])]


def test_a_route_with_a_filter_edge_in_it_is_a_filter():
    flows = "db/a/y -> etl/first/f\netl/first -filter-> etl/last\netl/last/f -> db/b/x"
    assert contracted(flows) == [("/etl/last", "/db/b/x", [], ["/db/a/y"], ["two"])]


def test_lineage_is_kept_through_what_is_left_out():
    flows = "db/a -> db/temp via etl/load\ndb/temp -> db/b"
    assert contracted(flows, lambda node: node.table.name == "temp") == [
        ("/etl/load", "/db/b/x", ["/db/a/x"], [], [])
    ]


def test_each_job_behind_what_is_left_out_keeps_its_own_sources():
    flows = "db/a/x -> etl/first/f\netl/first/f -> db/temp/x\n"
    flows += "db/a/y -> etl/last/f\netl/last/f -> db/temp/x\ndb/temp -> db/b"
    assert contracted(flows, lambda node: node.table.name == "temp") == [
        ("/etl/first", "/db/b/x", ["/db/a/x"], [], ["one"]),
        ("/etl/last", "/db/b/x", ["/db/a/y"], [], ["two"]),
    ]


def test_whatever_lies_inside_a_job_is_part_of_it():
    source = """
        resources:
          Body: {template: none}
          Oracle:
            nodes:
              d/s/a: {as: a, columns: [x]}
              d/s/b: {as: b, columns: [x]}
              d/s/p:
                type: Procedure
                nodes: {rows: {resource: Body, type: ResultSet, as: rows, columns: {x: {type: Flow}}}}
        flows: [a -> rows, rows -> b]
    """
    [(job, [column])] = contract(compile_files({"lineage.yaml": source}).graph)
    assert (job.path, [each.path for each in column.sources]) == ("/Oracle/d/s/p", ["/Oracle/d/s/a/x"])


def test_an_edge_that_leads_to_nothing_kept_is_stranded():
    flows = "db/a/x -> etl/first/f\ndb/a/y -> etl/last/f\netl/last/f -> db/b/x"
    graph = compile_files({"p.lineage": NODES + flows}).graph
    assert [edge.target.path for edge in stranded_edges(graph)] == ["/etl/first/f"]


def test_logic_after_a_job_is_not_given_to_another_jobs_route():
    flows = """
    db/a/x -> etl/first/f
    etl/first/f -> db/temp/x
    db/temp -> db/b { x <- x = "after first" }
    db/a/y -> etl/last/f
    etl/last/f -> db/b/x
    """
    found = {job: logic for job, *_, logic in contracted(flows, lambda node: node.table.name == "temp")}
    assert found == {"/etl/first": ["one", "after first"], "/etl/last": ["two"]}


def lattice(seed):
    """Jobs that feed later jobs at random, with logic and filters, and read and write columns."""
    random = Random(seed)
    nodes = "resource db {\n levels = [Table, Column]\n a (x0, x1, x2)\n b (x0, x1, x2)\n}\n"
    jobs = "".join(f" j{n} (f)\n" for n in range(8))
    nodes += f"resource etl {{\n levels = [Job, Field]\n holds = jobs\n{jobs}}}\n"
    pairs = [(f"etl/j{a}/f", f"etl/j{b}/f") for a, b in combinations(range(8), 2)]
    pairs += [(f"db/a/x{n % 3}", f"etl/j{n}/f") for n in range(8)]
    pairs += [(f"etl/j{n}/f", f"db/b/x{n % 3}") for n in range(8)]
    forms = ["{} -> {}\n", "{} -filter-> {}\n", *(f"{{}} -> {{}} (logic = {text})\n" for text in "pqr")]
    flows = "".join(random.choice(forms).format(*pair) for pair in random.sample(pairs, 25))
    return compile_files({"p.lineage": nodes + flows}).graph


@pytest.mark.parametrize("seed", range(20))
def test_summaries_of_jobs_give_what_walking_through_them_gives(seed, monkeypatch):
    graph = lattice(seed)
    summarised = contract(graph, first_edges=True)
    assert summarised
    monkeypatch.setattr(traces, "_MOST_CLUES", -1)
    assert contract(graph, first_edges=True) == summarised
