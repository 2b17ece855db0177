"""Input past a limit gets one finding, and input just within it no RecursionError."""

import pytest

from lineagec.model import limits
from tests.support.memory import codes, compile_files


def lists(depth):
    return "[" * depth + "]" * depth


def yaml_nodes(depth, innermost):
    nodes = "{a: {type: T, nodes: " * depth + innermost + "}}" * depth
    return f"resources: {{R: {{template: none, nodes: {nodes}}}}}"


def grammar_nodes(depth, innermost):
    return "resource R {\ntemplate = none\n" + "a[T] {\n" * depth + innermost + "\n}" * (depth + 1)


BOMB = "x-0: &a0 [a]\n" + "".join(f"x-{n}: &a{n} [{f'*a{n - 1}, ' * 10}]\n" for n in range(1, 12))
CHAIN = "x-0: &a0 [a]\n" + "".join(f"x-{n}: &a{n} [*a{n - 1}]\n" for n in range(1, 2000))

CASES = {
    "alias bomb": (".yaml", BOMB, ["limit-exceeded"]),
    "alias inside itself": (".yaml", "x-a: &a [b, *a]", ["limit-exceeded"]),
    "merge inside itself": (".yaml", "x-a: &a {<<: *a}", ["limit-exceeded"]),
    "depth through aliases": (".yaml", CHAIN, ["limit-exceeded"]),
    "YAML at the limit": (".yaml", f"x-a: {lists(199)}", []),
    "YAML past the limit": (".yaml", f"x-a: {lists(200)}", ["limit-exceeded"]),
    "YAML far past the limit": (".yaml", f"x-a: {lists(5000)}", ["limit-exceeded"]),
    "deep value for a choice": (".yaml", f"version: {lists(199)}", ["invalid-value"]),
    "deepest YAML nodes": (".yaml", yaml_nodes(97, "{b: {type: T}}"), []),
    "mistake in the deepest YAML node": (".yaml", yaml_nodes(97, "{b: {type: T, z: x}}"), ["unknown-key"]),
    "grammar at the limit": ("", f"x-a = {lists(200)}", []),
    "grammar past the limit": ("", f"x-a = {lists(201)}", ["limit-exceeded"]),
    "deep setting for a choice": ("", f"version = {lists(200)}", ["invalid-value"]),
    "deepest blocks": ("", grammar_nodes(98, "b[T]"), []),
    "mistake in the deepest block": ("", grammar_nodes(98, "b[T] { z = x }"), ["unknown-key"]),
    "blocks past the limit": ("", grammar_nodes(5000, "b[T]"), ["limit-exceeded"]),
    "flow written as text": (".yaml", f"flows:\n- a -> b (x = {lists(5000)})", ["limit-exceeded"]),
}


@pytest.mark.parametrize(("suffix", "text", "expected"), CASES.values(), ids=CASES)
def test_nesting_and_aliases(suffix, text, expected):
    assert codes(compile_files({f"a.lineage{suffix}": text})) == expected


def test_a_file_that_is_too_large_is_not_read(workspace, monkeypatch):
    monkeypatch.setattr(limits, "FILE_BYTES", 10)
    result = workspace.write({"a.lineage": "# more than ten bytes"}).run("check")
    assert result.exit_code == 1
    assert "error[limit-exceeded]: this file is larger than" in result.stdout
