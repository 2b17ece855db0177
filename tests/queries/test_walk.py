"""`impact`, policies, the diff's downstream and the page's trace agree on where data goes."""

import json
import re
import shutil
import subprocess
from pathlib import Path

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from lineagec.analysis.diff.downstream import MOST_LISTED, Downstream, is_report
from lineagec.analysis.impact import trace
from lineagec.analysis.select import find_node
from lineagec.backends import html
from lineagec.backends.target import Build
from lineagec.bundled import TEMPLATES
from lineagec.model.template import JOB_ROLES
from tests.support.memory import compile_files

HERE = Path(__file__).parent
FIXTURES = yaml.safe_load((HERE / "walks.yaml").read_text("utf-8"))

SCHEMAS = ["db/s1", "db/s2", "db/s3"]
TABLES = ["db/s1/a", "db/s1/b", "db/s2/a", "db/s2/b", "db/s3/a"]
BOARD = "bi/f/g/Board"
COLUMNS = [f"{table}/{name}" for table in (*TABLES, BOARD) for name in "xy"]
NODES = "\n".join(
    [
        "resource db[Ours] {\nlevels = [Schema, Table, Column]",
        *(f"{table.removeprefix('db/')} (x, y)" for table in TABLES),
        "}\nresource bi[Custom Reports] { f/g/Board (x, y) }",
        "resource etl[Custom ETL] {\np/load\np/copy\n}\n",
    ]
)


def compiled(flows, settings="", nodes=NODES):
    return compile_files({"a.lineage": nodes + "\n".join(flows), "lineagec.yaml": settings})


def impact(compilation, path, direction="downstream", filters=True):
    start = find_node(compilation, path)
    found = trace(compilation, start, upstream=direction == "upstream", depth=None, filters=filters)
    return [hop.node for hop in found.hops if hop.first]


def paths(nodes):
    return [node.path for node in nodes]


@pytest.fixture(scope="module")
def page(tmp_path_factory):
    """Builds the page, and asks its walk about the data in it."""
    if not shutil.which("node"):
        pytest.skip("install Node.js to test the page's walk")
    folder = tmp_path_factory.mktemp("page")
    scripts = (TEMPLATES / "viewer/graph.js", TEMPLATES / "viewer/trace.js", HERE / "trace.js")
    (folder / "walk.cjs").write_text("\n".join(each.read_text("utf-8") for each in scripts), "utf-8")

    def ask(compilation, path, filters=True):
        (name,) = html.emit(Build(compilation.graph, compilation.project), folder)
        data = re.search(r'type="application/json"[^>]*>([^<]*)<', (folder / name).read_text("utf-8"))[1]
        request = {"data": json.loads(data), "path": f"/{path}", "filters": filters}
        print(json.dumps(request), file=node.stdin, flush=True)
        return json.loads(node.stdout.readline())

    pipe = subprocess.PIPE
    with subprocess.Popen(["node", folder / "walk.cjs"], stdin=pipe, stdout=pipe, text=True) as node:
        yield ask


def questions(case):
    compilation = compiled(re.sub(r"\bs\d", r"db/\g<0>", flow) for flow in case["flows"])
    assert not [finding for finding in compilation.findings if finding.is_error]
    for direction in ("downstream", "upstream"):
        for start, expected in case.get(direction, {}).items():
            yield compilation, f"db/{start}", direction, [f"/db/{path}" for path in expected]


@pytest.mark.parametrize("name", FIXTURES)
def test_impact_gives_the_expected_answers(name):
    for compilation, start, direction, expected in questions(FIXTURES[name]):
        assert paths(impact(compilation, start, direction, FIXTURES[name].get("filters", True))) == expected


@pytest.mark.parametrize("name", FIXTURES)
def test_the_page_gives_the_expected_answers(page, name):
    for compilation, start, direction, expected in questions(FIXTURES[name]):
        assert page(compilation, start, FIXTURES[name].get("filters", True))[direction] == expected


def test_the_page_has_a_card_for_both_ends_of_each_edge_that_it_follows(page):
    compilation = compiled(["db/s1 -> db/s2 by whole", "db/s2/a/x -> db/s3/a/x"])
    cards = page(compilation, "db/s1/a/x")["cards"]
    assert cards == ["/db/s1/a", "/db/s1", "/db/s2", "/db/s2/a", "/db/s3/a"]


def flows_between(ends, *forms):
    pairs = st.lists(st.sampled_from(ends), min_size=2, max_size=2, unique=True)
    return st.builds(lambda pair, form: form.format(*pair), pairs, st.sampled_from(forms))


FLOWS = st.lists(
    flows_between(COLUMNS, "{} -> {}", "{} -filter-> {}", "{} -> {} via etl/p/load")
    | flows_between([*TABLES, BOARD], "{} -> {}", "{} -> {} by whole", "{} -> {} via etl/p/copy")
    | flows_between([*SCHEMAS, *TABLES], "{} -> {} by whole", "{} -filter-> {} by whole"),
    min_size=2,
    max_size=7,
    unique=True,
)
STARTS = st.sampled_from([*COLUMNS, *TABLES, *SCHEMAS])


def valid(compilation, *expected_codes):
    assert {each.code for each in compilation.findings if each.is_error} <= set(expected_codes)
    return compilation


@settings(max_examples=150)
@given(FLOWS, STARTS, st.booleans())
def test_the_page_finds_what_impact_finds(page, flows, start, filters):
    compilation = valid(compiled(flows))
    answer = page(compilation, start, filters)
    for direction in ("downstream", "upstream"):
        assert sorted(answer[direction]) == sorted(paths(impact(compilation, start, direction, filters)))


@settings(max_examples=100)
@given(FLOWS)
def test_the_diff_finds_what_impact_finds_and_all_that_is_in_it(flows):
    compilation = valid(compiled(flows))
    downstream = Downstream(compilation.graph)
    for path in (*COLUMNS, *TABLES, *SCHEMAS):
        start = find_node(compilation, path)
        hops = trace(compilation, start, upstream=False, depth=None, filters=True).hops
        expected = {node for hop in hops for node in hop.node.walk()}
        readers = downstream.after(start)
        assert set(downstream.walk(readers)) == expected
        listed = downstream.reach(readers).nodes
        affected = {node for node in expected if node.role not in JOB_ROLES}
        reports = set(filter(is_report, affected))
        assert set(listed) <= affected
        assert len(listed) == min(len(affected), MOST_LISTED)
        assert set(listed[: len(reports)]) == reports


@settings(max_examples=150)
@given(FLOWS, st.permutations(TABLES), st.sampled_from(["", "/x"]), st.booleans())
def test_a_flow_is_forbidden_where_impact_finds_one(flows, tables, column, filters):
    start, closed = tables[0] + column, tables[1] + column
    policy = f"policies: {{forbid: [{{from: {start}, to: {closed}, filters: {filters}}}]}}"
    compilation = valid(compiled(flows, policy), "forbidden-flow")
    target = find_node(compilation, closed)
    reaches = not {*target.ancestry(), *target.walk()}.isdisjoint(impact(compilation, start, filters=filters))
    assert any(finding.code == "forbidden-flow" for finding in compilation.findings) == reaches


@settings(max_examples=100)
@given(FLOWS)
def test_a_mark_must_follow_the_data_that_impact_finds(flows):
    nodes = NODES.replace("s1/a (x, y)", "s1/a (x, y) { attributes = { PII = true } }")
    policy = "policies: {propagate: [{attribute: PII}]}"
    compilation = valid(compiled(flows, policy, nodes), "missing-propagation")
    reported = {each.message.split("`")[1] for each in compilation.findings if each.is_error}
    reached = impact(compilation, "db/s1/a", filters=False)
    expected = {node.path for node in reached if node.role not in JOB_ROLES}
    # A whole schema that holds a mark satisfies the policy, which goes no further that way.
    assert reported < expected if "/db/s1" in expected else reported == expected
