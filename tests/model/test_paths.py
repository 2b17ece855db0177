"""Paths as text, and back."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lineagec.model.paths import PathError, Typed, join_path, name_and_type, quote, split_path
from tests.support.memory import compile_files, edge_lines

names = st.text('ab/"\\[] .é', min_size=1, max_size=6)
segments = names | st.builds(Typed, names, names)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("/R/a.b/c d", [("R", None), ("a.b", None), ("c d", None)]),
        (r"HOST\new/x", [(r"HOST\new", None), ("x", None)]),
        (r'"a/b"/"c\"\\"', [("a/b", None), ('c"\\', None)]),
        ("Model[ER/Studio]/v[View]", [("Model", "ER/Studio"), ("v", "View")]),
        ('"Sales[Amount]"/"x/y"[File]', [("Sales[Amount]", None), ("x/y", "File")]),
        ("[id]/a[0]b", [("[id]", None), ("a[0]b", None)]),
    ],
)
def test_splitting(text, expected):
    assert [name_and_type(segment) for segment in split_path(text)] == expected


@pytest.mark.parametrize("text", ["", "/", "a/", "a//b", 'a/""', "a[T]//b"])
def test_an_empty_segment_is_refused(text):
    with pytest.raises(PathError, match="empty segment"):
        split_path(text)


@pytest.mark.parametrize("text", ['"a', 'a"b', '"a"b', 'a/"b\\"'])
def test_a_stray_quote_is_refused(text):
    with pytest.raises(PathError, match="double quotes"):
        split_path(text)


@given(st.lists(segments, min_size=1, max_size=4))
def test_any_path_survives_being_written(path):
    assert list(map(name_and_type, split_path(join_path(path)))) == list(map(name_and_type, path))


@given(st.lists(st.tuples(names, st.sampled_from(["T", "a/b"])), min_size=1, max_size=4, unique=True))
def test_the_path_of_a_node_is_a_reference_to_it(siblings):
    nodes = {f"{quote(name)}[{kind}]": {"nodes": {"x[C]": {}}} for name, kind in siblings}
    source = {
        "resources": {"R": {"template": "none", "nodes": nodes}, "S": {"levels": ["T"], "nodes": {"z": {}}}}
    }
    graph = compile_files({"a.lineage.yaml": json.dumps(source)}).graph
    paths = [node.path for node in graph.nodes() if node.path.startswith("/R/")]
    assert len(set(paths)) == 2 * len(siblings)

    source["flows"] = [{"from": path, "to": "S/z", "map": "whole"} for path in paths]
    graph = compile_files({"a.lineage.yaml": json.dumps(source)}).graph
    assert edge_lines(graph) == sorted(f"{path} -> /S/z" for path in paths)
