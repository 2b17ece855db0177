import pickle

import pytest

import lineagec
from tests.support.git import commit_all

LOANS = """
    resources:
      Filesystem:
        nodes:
          h/loans.csv:
            as: loans
            columns: {amount: {datatype: decimal, description: Drawn}, state: {}}
          h/exposure.csv:
            as: exposure
            attributes: {Owner: risk}
            columns: {amount: {}, note: {attributes: {Owner: ops}}}
          h/return.csv:
            as: filing
            columns: {total: {attributes: {CDE: "true"}}}
    flows:
      - from: loans
        to: exposure
        map: none
        columns: {amount: {from: amount, logic: amount * 0.75}}
        filter: state
      - {from: exposure, to: filing, map: none, columns: {total: {from: amount, logic: sum(amount)}}}
"""


@pytest.fixture
def graph(workspace):
    workspace.write({"loans.lineage.yaml": LOANS})
    return lineagec.load()


def short(nodes):
    return [node.path.removeprefix("/Filesystem/h/") for node in nodes]


def test_a_node_says_what_was_written(graph):
    amount = graph.node("loans/amount")

    assert (amount.path, amount.name) == ("/Filesystem/h/loans.csv/amount", "amount")
    assert (amount.type, amount.role, amount.external) == ("Column", "field", False)
    assert (amount.description, amount.datatype, amount.attributes) == ("Drawn", "decimal", {})
    assert (amount.location.file, amount.location.line) == ("loans.lineage.yaml", 6)
    assert (amount.parent.description, graph.node("exposure").attributes) == (None, {"Owner": ("risk",)})


def test_parents_and_children_stay_among_the_nodes(graph):
    top = graph.nodes[0]

    assert (top.path, top.parent) == ("/Filesystem/h", None)
    assert {child for node in graph.nodes for child in node.children} == set(graph.nodes) - {top}
    assert all(node in node.parent.children for node in graph.nodes[1:])


def test_an_edge_has_its_logic_and_its_line(graph):
    assert {(edge.source.name, edge.type, edge.logic, edge.location.line) for edge in graph.edges} == {
        ("amount", "DIRECT", "amount * 0.75", 18),
        ("state", "FILTER", None, 19),
        ("amount", "DIRECT", "sum(amount)", 20),
    }


def test_walks_give_the_nearest_first(graph):
    total = graph.node("filing/total")

    assert short(graph.upstream(total)) == ["exposure.csv/amount", "loans.csv/amount", "loans.csv/state"]
    assert short(graph.upstream(total, filters=False)) == ["exposure.csv/amount", "loans.csv/amount"]
    assert short(graph.downstream("loans")) == ["exposure.csv/amount", "return.csv/total"]
    assert graph.downstream("loans/state", filters=False) == []


@pytest.mark.parametrize(
    ("wanted", "selected"),
    [
        ({"CDE": "true"}, ["return.csv/total"]),
        ({"cde": True}, ["return.csv/total"]),
        ({"Owner": "RISK"}, ["exposure.csv", "exposure.csv/amount"]),
        ({"Owner": ["ops", "crm"]}, ["exposure.csv/note"]),
        ({"Owner": None}, ["exposure.csv", "exposure.csv/amount", "exposure.csv/note"]),
        ({"Owner": "risk", "CDE": True}, []),
        ({"self": "x"}, []),
    ],
)
def test_where_selects_as_policies_do(graph, wanted, selected):
    assert short(graph.where(**wanted)) == selected


def test_no_alternatives_never_select_everything(graph):
    with pytest.raises(lineagec.UsageError, match="`Owner` is empty"):
        graph.where(Owner=[])


def test_an_unknown_reference_gets_a_hint(graph):
    with pytest.raises(lineagec.UsageError, match="did you mean `amount`"):
        graph.node("loans/amont")


def test_nothing_can_be_changed(graph):
    exposure = graph.node("exposure")
    for holder, name in [(graph, "nodes"), (exposure, "name"), (exposure, "new"), (graph.edges[0], "logic")]:
        with pytest.raises(AttributeError):
            setattr(holder, name, ())
    exposure.attributes.clear()

    assert exposure.attributes == {"Owner": ("risk",)}


def test_errors_are_raised_with_their_findings(workspace):
    workspace.write({"loans.lineage.yaml": LOANS.replace("filter: state", "filter: stat")})

    with pytest.raises(
        lineagec.CompileError, match=r"1 error, starting with loans.lineage.yaml:19"
    ) as raised:
        lineagec.load()

    assert [finding.code for finding in raised.value.findings] == ["unknown-node"]
    assert pickle.loads(pickle.dumps(raised.value)).findings == raised.value.findings


def test_a_failing_policy_does_not_stop_it(workspace):
    settings = "policies: {require: [{attribute: Owner, under: Filesystem}]}"
    workspace.write({"loans.lineage.yaml": LOANS, "lineagec.yaml": settings})

    assert not lineagec.check().ok
    assert len(lineagec.load().edges) == 3


def test_an_earlier_commit_answers_for_todays_nodes(workspace):
    commit_all(workspace.write({"loans.lineage.yaml": LOANS}).root)
    workspace.write({"loans.lineage.yaml": LOANS.replace("filter: state", "description: Unfiltered")})
    now, before = lineagec.load(), lineagec.load(at="HEAD")
    state = now.node("loans/state")

    assert now.downstream(state) == []
    assert short(before.downstream(state)) == ["exposure.csv/amount", "return.csv/total"]
    assert before.edges[0].location.source_line.strip().startswith("columns:")


def test_a_member_gives_the_whole_workspace_or_its_errors(workspace):
    reader = "resource Filesystem { h/copy.csv as own (state) }\n/Filesystem/h/loans.csv/state -> own/state"
    workspace.write(
        {
            "lineagec.yaml": "members: [a, b]",
            "a/lineagec.yaml": "connection: a",
            "a/loans.lineage.yaml": LOANS,
            "b/lineagec.yaml": "connection: b",
            "b/copy.lineage": reader,
        }
    )
    assert short(lineagec.load("a").downstream("loans/state", filters=False)) == ["copy.csv/state"]

    workspace.write({"b/copy.lineage": reader + "x"})
    with pytest.raises(lineagec.CompileError, match=r"b/copy\.lineage:2"):
        lineagec.load("a")
