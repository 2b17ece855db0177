"""The text, the JSON and the page tell the same changes, and those are the edits that were made."""

import json
import re
from collections import Counter

import click
from hypothesis import given, settings
from hypothesis import strategies as st

from lineagec.analysis.diff.html_format import format_html
from lineagec.analysis.diff.json_format import format_json
from lineagec.analysis.diff.text_format import format_text
from tests.support.diffs import page_marks, review

S = "/PostgreSQL/h/d/s"
STATUSES = ("added", "removed", "changed")
TABLES = [("a", "Table"), ("a", "View"), ("b", "Table"), ("b", "View"), ("c", "Table")]
JOB = "/Jobs/j/load"

# Every table has the column `x`, so that any flow by name joins something.
tables = st.tuples(st.sampled_from(["x", "x, y", "x: int, y", "x, z"]), st.sampled_from(["", "ann", "bob"]))
flows = st.sampled_from(
    ["by name", "by whole", f"via {JOB} by name", 'by none { x <- x = "x + 1" }', 'by none { x <- x = "-x" }']
)
pairs = st.sampled_from([(one, other) for one in TABLES for other in TABLES if one != other])


@st.composite
def versions(draw):
    """Two projects, each as its tables and its flows. The second is the first with a few edits."""
    base = (
        draw(st.dictionaries(st.sampled_from(TABLES), tables, min_size=2)),
        draw(st.dictionaries(pairs, flows, min_size=2, max_size=8)),
    )
    edits = (
        draw(st.dictionaries(st.sampled_from(TABLES), st.none() | tables, max_size=2)),
        draw(st.dictionaries(st.sampled_from(list(base[1])) | pairs, st.none() | flows, max_size=3)),
    )
    head = [{k: v for k, v in (old | new).items() if v} for old, new in zip(base, edits, strict=True)]
    return base, head


def source(tables, flows):
    lines = ["resource Jobs[Custom ETL] { j/load }", "resource PostgreSQL {", "h/d/s as s {", "always (x)"]
    for (name, kind), (columns, owner) in tables.items():
        attributes = f" {{ attributes = {{ Owner = {owner} }} }}" if owner else ""
        lines.append(f"{name}[{kind}] ({columns}){attributes}")
    lines += ["}", "}"]
    for ends, how in flows.items():
        if tables.keys() >= set(ends):
            lines.append(" -> ".join(f"s/{name}[{kind}]" for name, kind in ends) + f" {how}")
    return "\n".join(lines)


def untyped(path):
    """A removed item's path is the base's in the JSON. On the page, its parents are named as in the head."""
    return re.sub(r"\[\w+\](?=/)", "", path)


def ends(source, target, kind):
    return *(re.sub(r"\[\w+\]", "", end) for end in (source, target)), kind


def assert_the_marks_are_the_json(nodes, edges, data):
    for status in STATUSES:
        in_base = status == "removed"
        node_key, edge_key = (untyped, ends) if in_base else (str, lambda *edge: edge)
        marked = Counter(node_key(path) for path, mark in nodes.items() if mark[0] == status)
        assert marked == Counter(node_key(each["path"]) for each in data["nodes"][status])
        marked = Counter(edge_key(*edge) for edge, mark in edges.items() if mark[0] == status)
        listed = data["edges"][status]
        assert marked == Counter(edge_key(each["source"], each["target"], each["type"]) for each in listed)

    changed = [(nodes[each["path"]], each) for each in data["nodes"]["changed"]]
    changed += [
        (edges[each["source"], each["target"], each["type"]], each) for each in data["edges"]["changed"]
    ]
    for (_, changes), each in changed:
        assert [values for _, *values in changes] == [[d["before"], d["after"]] for d in each["differences"]]


@settings(max_examples=150)
@given(versions())
def test_text_json_and_page_agree(projects):
    diff = review(*(source(*project) for project in projects))
    data, text = json.loads(format_json(diff)), click.unstyle(format_text(diff))
    nodes, edges = page_marks(format_html(diff))

    if not data["renames"]:  # The JSON also lists a rename as a removal and an addition.
        assert_the_marks_are_the_json(nodes, edges, data)
    assert ("No lineage changes" in text) == (not nodes and not edges)
    assert len(re.findall(r"^  > ", text, re.MULTILINE)) == len(data["renames"])
    for title, marks in (("Nodes", nodes), ("Edges", edges)):
        totals = "".join(re.findall(rf"{title}: [^.]*", text))
        counts = {status: int(number) for number, status in re.findall(r"(\d+) (\w+)", totals)}
        # A node that is renamed and changed counts as both.
        both = [True for status, changes in marks.values() if status == "renamed" and changes[1:]]
        assert counts == Counter([*(status for status, _ in marks.values()), *["changed"] * len(both)])

    (before, _), (after, _) = projects
    for (name, kind), table in after.items():
        if before.get((name, kind)) == table:
            untouched = (f"{S}/{name}[{kind}]/", f"{S}/{name}/")
            assert not [path for path in nodes if f"{path}/".startswith(untouched)]
