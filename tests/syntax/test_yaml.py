"""The YAML reader: what it keeps as typed, and what it says about YAML's traps."""

import pytest

from tests.support.memory import codes, compile_files, edge_lines, node_types

TABLE = "resources:\n  Kafka:\n    nodes:\n      c/t: "


def compile_yaml(text):
    return compile_files({"a.lineage.yaml": text.encode()})


def columns(text):
    compilation = compile_yaml(text)
    assert codes(compilation) == []
    return [node.name for node in compilation.graph.nodes() if node.type == "Column"]


@pytest.mark.parametrize(
    "name", ["no", "null", "~", "010", "1.10", "1e3", "0x1F", "2024-01-05", "12:30", "="]
)
def test_a_scalar_is_text_as_typed(name):
    assert columns(f"{TABLE}[{name}]") == [name]
    assert columns(f"{TABLE}\n        columns:\n          {name}:") == [name]


@pytest.mark.parametrize(
    ("written", "names"),
    [
        ("[count(id), sum(x)]", ["count(id)", "sum(x)"]),
        ("['f(a', 'b)']", ["f(a", "b)"]),
        ("[a<b, c>d, (e]", ["a<b", "c>d", "(e"]),
        ("[!!str 1]", ["1"]),
        ("{columns: {'<<': int}}", ["<<"]),
    ],
)
def test_what_only_looks_like_a_trap_is_kept(written, names):
    assert columns(TABLE + written) == names


def test_own_keys_win_over_merged_ones_and_earlier_over_later():
    text = "x-a: &a {id: int, a: int}\nx-b: &b {a: text, b: text}\n"
    compilation = compile_yaml(text + TABLE + "{columns: {<<: [*a, *b], id: uuid}}")
    (document,) = compilation.project.documents.values()
    bodies = document.resources[0].nodes[0].body.columns.bodies
    datatypes = {name: fact.values[0] for name, body in bodies.items() for fact in body.details.values()}
    assert datatypes == {"id": "uuid", "a": "int", "b": "text"}


def test_an_alias_means_the_latest_anchor_of_its_name():
    assert columns("x-a: &a [old, &a [new]]\n" + TABLE + "*a") == ["new"]


def test_the_documents_of_a_file_add_up():
    compilation = compile_yaml(f"{TABLE}[a]\n---\n---\n{TABLE}[b]\n---\nflows: [Kafka/c/t/a -> Kafka/c/t/b]")
    assert edge_lines(compilation.graph) == ["/Kafka/c/t/a -> /Kafka/c/t/b"]


@pytest.mark.parametrize("text", ["", "# nothing yet", "version: 1\nresources:\nflows:"])
def test_a_file_may_say_nothing(text):
    compilation = compile_yaml(text)
    assert (codes(compilation), node_types(compilation.graph)) == ([], {})


@pytest.mark.parametrize(
    ("text", "code", "line", "column", "words"),
    [
        ("flows:\n- from: [${x}/t]", "syntax", 2, 11, "put it in quotes: '${x}/t'"),
        (TABLE + "[v[View]]", "syntax", 4, 14, "put it in quotes: 'v[View]'"),
        ("resources:\n\tKafka:", "syntax", 2, 1, "indent with spaces"),
        ("version:\u00a01\nflows:", "syntax", 1, 9, "U+00A0 no-break space"),
        ("```yaml\nflows:\n```", "syntax", 1, 1, "Markdown code fence"),
        (TABLE + "!!int 3", "syntax", 4, 12, "starts with `!` in quotes"),
        (TABLE + "[a, !b]", "syntax", 4, 18, "starts with `!` in quotes"),
        (TABLE + "[a, *b]", "syntax", 4, 16, "no anchor `&b`"),
        ("x-a: &a [x]\n---\nx-b: *a", "syntax", 3, 6, "no anchor `&a`"),
        (TABLE + '["a]', "syntax", 4, 13, "never closed"),
        (TABLE + '["C:\\data"]', "syntax", 4, 16, "single quotes"),
        ('aliases:\n  a: "x/y"/z', "syntax", 2, 11, "after its closing quote"),
        ("x-é: a\x07", "syntax", 1, 7, "control character"),
        (TABLE + "{columns: {a: decimal(18,2)}}", "invalid-value", 4, 26, 'quotes: "decimal(18,2)"'),
        (TABLE + "{columns: {a: map<int, text>}}", "invalid-value", 4, 26, 'quotes: "map<int, text>"'),
        (TABLE + "[id, Sum (EUR, net)]", "invalid-value", 4, 17, 'quotes: "Sum (EUR, net)"'),
        (TABLE + "{columns: {a: 'char(3'}}", "invalid-value", 4, 26, "do not balance"),
        (TABLE + "{description: one, two}", "unknown-key", 4, 31, "ends a value at a comma"),
        (TABLE + "{attributes: {BY: Doe, Jo}}", "invalid-value", 4, 35, "ends a value at a comma"),
        (TABLE + "{columns: [a: int]}", "invalid-value", 4, 23, "make `columns` a map"),
        (TABLE + "[{{ x }}]", "invalid-value", 4, 14, "a key must be text"),
        (TABLE + "{as: a, as: b}", "duplicate-key", 4, 20, "`as` is given twice"),
        (TABLE + "[a, b, a]", "duplicate-node", 4, 19, "`a` is listed twice"),
        (TABLE + "{<<: text}", "invalid-value", 4, 17, "merges a map"),
        (TABLE + "{colums: [a]}", "unknown-key", 4, 13, "did you mean `columns`?"),
        (TABLE + "{external: maybe}", "invalid-value", 4, 23, "`true` or `false`, not `maybe`"),
        ("flows:\n- {form: a, to: b}", "unknown-key", 2, 4, "did you mean `from`?"),
        ("flows:\n- {input: a, to: b}", "unknown-key", 2, 4, "the keys here are `from`"),
        ("flows:\n- {from: a}", "invalid-value", 2, 3, "lacks `to`"),
        ('flows:\n- a -> b { x = "k: v" }', "unknown-key", 2, 3, "text that holds `: ` in quotes"),
        ("resource Kafka {\n  c\n}", "invalid-value", 1, 1, "a file named `*.lineage`"),
        ("version: 2", "invalid-value", 1, 10, "must be `1`"),
    ],
)
def test_one_mistake_gives_one_finding(text, code, line, column, words):
    (finding,) = compile_yaml(text).findings
    assert (finding.code, finding.location.line, finding.location.column) == (code, line, column)
    assert words in f"{finding.message} {finding.hint}"


def test_a_data_type_cut_twice_in_one_map_is_no_duplicate_key():
    compilation = compile_yaml(TABLE + "{columns: {a: decimal(18,2), b: decimal(9,2)}}")
    assert [(f.code, f.location.column) for f in compilation.findings] == [
        ("invalid-value", 26),
        ("invalid-value", 44),
    ]


def test_a_mistake_in_an_anchor_is_reported_once():
    compilation = compile_yaml("x-a: &a {extrnal: true}\nresources:\n  Oracle: *a\n  MSSQL: {<<: *a}")
    assert codes(compilation) == ["unknown-key"]


def test_a_choice_with_a_line_break_after_it_is_refused():
    flow = '[a, b]\nflows:\n- {from: Kafka/c/t/a, to: Kafka/c/t/b, type: "filter\\n"}'
    assert codes(compile_yaml(TABLE + flow)) == ["invalid-value"]


def test_what_a_broken_file_declares_is_not_reported_as_unknown():
    files = {"a.lineage.yaml": TABLE + "[a, b", "b.lineage": "Kafka/c/t/a -> Kafka/c/t/b"}
    assert codes(compile_files(files)) == ["syntax"]


@pytest.mark.parametrize(
    ("flow", "line", "column"),
    [
        ("Kafka/c/t/a -> nowhere", 6, 18),
        ("'Kafka/c/t/a -> nowhere'", 6, 19),
        ('"Kafka/c/t/\\"a\\" -> nowhere"', 6, 23),
        (">\n  Kafka/c/t/a\n  -> nowhere", 8, 6),
        ("|\n  Kafka/c/t -> Kafka/c/t by none {\n    a <- nowhere\n  }", 8, 10),
    ],
)
def test_a_flow_written_as_text_has_the_columns_of_its_file(flow, line, column):
    (finding,) = compile_yaml(f"{TABLE}[a]\nflows:\n- {flow}\n").findings
    assert (finding.code, finding.location.line, finding.location.column) == ("unknown-node", line, column)
