"""The grammar: each form means what the YAML beside it means, and each mistake is put in plain words."""

import re
from concurrent.futures import ThreadPoolExecutor

import pytest

from lineagec.diagnostics.problems import Problems
from lineagec.diagnostics.sources import SourceMap
from lineagec.syntax.grammar.reader import MOST_SYNTAX_ERRORS, read_grammar
from lineagec.syntax.parse import parse_source
from lineagec.syntax.values import Reading
from tests.support.memory import codes, compile_files, edge_lines

TABLES = "resource Kafka {\n  c/t as t (a, b)\n  c/u as u (a, b)\n}\n"


def compile_grammar(text):
    return compile_files({"a.lineage": text.encode()})


def values(text):
    problems = Problems()
    parts = read_grammar(Reading(SourceMap().add("a.lineage", "a.lineage", text), problems))
    assert list(problems) == []
    return {key: value for part, _ in parts for key, value in part.items() if value}


@pytest.mark.parametrize(
    ("text", "node"),
    [
        ("a/b[View] as v external", {"a/b[View]": {"as": "v", "external": "true"}}),
        ("t (\n  a,  # first\n\n  b,\n)", {"t": {"columns": {"a": None, "b": None}}}),
        ('t (a: "char(2)" as x)', {"t": {"columns": {"a": {"datatype": "char(2)", "as": "x"}}}}),
        ("t (a[Key] {logic = x})", {"t": {"columns": {"a": {"type": "Key", "logic": "x"}}}}),
        ('t ("a[Key]", "x/y")', {"t": {"columns": {"a[Key]": None, "x/y": None}}}),
        ("t (as, by, external)", {"t": {"columns": ["as", "by", "external"]}}),
        ("t (größe, 顧客, नाम)", {"t": {"columns": {"größe": None, "顧客": None, "नाम": None}}}),
        ("t (a#1, $b@c.d-e) # note", {"t": {"columns": {"a#1": None, "$b@c.d-e": None}}}),
        ("${host}/externals as assets", {"${host}/externals": {"as": "assets"}}),
        ('"a/b"/"c d"', {'"a/b"/c d': {}}),
        ("s {\n  like = x/y\n  t\n}", {"s": {"like": "x/y", "nodes": [{"t": {}}]}}),
    ],
)
def test_nodes(text, node):
    assert values(f"resource R {{\n{text}\n}}") == {"resources": {"R": {"nodes": [node]}}}


@pytest.mark.parametrize(
    ("rest", "keys"),
    [
        ("via bypass by order", {"via": "bypass", "map": "order"}),
        ("(case = upper,\n except = [x,\n y])", {"match": {"case": "upper"}, "except": ["x", "y"]}),
        ('{ x <- y, z = "y + z" }', {"columns": {"x": {"from": ["y", "z"], "logic": "y + z"}}}),
        ("{ x {} }", {"columns": {"x": {}}}),
        ("{\n filter x, y\n filter z\n}", {"filter": ["x", "y", "z"]}),
        (
            '{\n filtered = 1\n "filter" = 2\n}',
            {"columns": {"filtered": {"logic": "1"}, "filter": {"logic": "2"}}},
        ),
    ],
)
def test_flows(rest, keys):
    assert values(f"a -> b {rest}") == {"flows": [{"from": "a", "to": "b", **keys}]}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("alias s = /R/x", {"aliases": {"s": "/R/x"}}),
        ("resource W[Oracle] external", {"resources": {"W[Oracle]": {"external": "true"}}}),
        ("layers = {Core = Physical}", {"layers": {"Core": "Physical"}}),
        (
            'resources/a, "alias" -maps_to-> aliased',
            {"flows": [{"from": ["resources/a", "alias"], "to": "aliased", "type": "maps_to"}]},
        ),
        ("# only\n\n  # comments", {}),
    ],
)
def test_statements(text, expected):
    assert values(text) == expected


@pytest.mark.parametrize(
    ("written", "text"),
    [
        (r'"say \"hi\" \\ # no comment"', 'say "hi" \\ # no comment'),
        (r'"HOST\new"', "HOST\\new"),
        (r'"a\u{9}b"', "a\tb"),
        ('"""\n    case "x"\n      when (\n    """', 'case "x"\n  when ('),
    ],
)
def test_text(written, text):
    assert values(f"x-text = {written}") == {"x-text": text}


def test_flows_may_be_given_as_a_setting():
    compilation = compile_grammar(TABLES + 'flows = ["t/a -> u/a", {from = t/b, to = u/b}]')
    assert edge_lines(compilation.graph) == ["/Kafka/c/t/a -> /Kafka/c/u/a", "/Kafka/c/t/b -> /Kafka/c/u/b"]


@pytest.mark.parametrize(
    ("text", "line", "column", "words"),
    [
        ("t->u", 1, 3, "a space on each side"),
        ("t ->u", 1, 3, "a space on each side"),
        ("t => u", 1, 3, "an arrow is `->`"),
        ("t <- u", 1, 3, "a flow is `source -> target`"),
        ("t ->", 1, 5, "expected a name, found the end of the line"),
        ("t, -> u", 1, 4, "expected a name, found `->`"),
        ("t\u00a0-> u", 1, 2, "U+00A0 no-break space"),
        ("t -> u\u200b", 1, 7, "U+200B zero width space"),
        ("t -> “u”", 1, 6, "straight double quotes"),
        ("t -> u;", 1, 7, "needs no `;`"),
        ("t -> u // why", 1, 8, "a comment starts with `#`"),
        ("t -> u by name via j", 1, 16, "`via` comes before `by`"),
        ("t -> u\n{\n a <- b\n}", 2, 1, "at the end of the line before"),
        ("t -> u {\n a <- b", 1, 8, "this `{` is never closed"),
        ("t -> u {\n a -> b\n}", 2, 4, "`target <- source`"),
        ("t -> u { a = 'x' }", 1, 14, "double quotes only"),
        ("t -> u { a = now() }", 1, 17, "in double quotes"),
        ('t -> u {\n a = "x\n}', 2, 6, "close the quote"),
        ('t -> u {\n a = """\n  x + y\n  z!\n}', 2, 6, 'this `"""` is never closed'),
        ('t -> u {\n a == """\n  x + y\n  """\n}', 2, 5, "found `=`"),
        ("alias -> u", 1, 7, "in double quotes to use it as a name"),
        ("alias x t", 1, 9, "`alias name = path`"),
        ("alias x/y = t", 1, 7, "expected one name"),
        ("resource Hive {\n h/d/t (a: decimal(18,2))\n}", 2, 19, '"decimal(18,2)"'),
        ("resource Hive {\n h/d/t (a, b\n h/d/u (c)\n}", 2, 8, "this `(` is never closed"),
        ("resource Hive {\n h/d/t [a, b]\n}", 2, 8, "round brackets"),
        ("resources:\n  Hive:\n    nodes:", 1, 10, "this looks like YAML"),
        ("<<<<<<< ours\nt -> u\n=======\nu -> t\n>>>>>>> theirs", 1, 1, "merge conflict"),
    ],
)
def test_one_mistake_gives_one_finding_in_plain_words(text, line, column, words):
    (finding,) = compile_grammar(TABLES + text).findings
    place = (finding.location.line - TABLES.count("\n"), finding.location.column)
    assert (finding.code, *place) == ("syntax", line, column)
    assert words in f"{finding.message} {finding.hint}"
    assert not re.search(r"PATH|ARROW|PAREN|BRACE|BRACKET|_[A-Z]|\$END", finding.message)


def test_reading_goes_on_after_a_syntax_error():
    compilation = compile_grammar(TABLES + "t => u\nt -> u by nam\nt/a ->\nt/a -> nowhere\n")
    assert [(finding.code, finding.location.line) for finding in compilation.findings] == [
        ("syntax", 5),
        ("invalid-value", 6),
        ("syntax", 7),
        ("unknown-node", 8),
    ]


def test_a_line_that_was_left_out_causes_no_second_finding():
    assert codes(compile_grammar(TABLES.replace("(a, b)", "(a b)", 1) + "t -> u")) == ["syntax"]


def test_reading_stops_after_many_syntax_errors():
    assert codes(compile_grammar("t => u\n" * 50)) == ["syntax"] * MOST_SYNTAX_ERRORS


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("t -> u by name {\n a = 1\n a = 2\n}", "duplicate-key"),
        ("resource Kafka { c/v (a, b, a) }", "duplicate-node"),
        ("t -fliter-> u", "invalid-value"),
        ("t -> u (add_prefix = x)", "invalid-value"),
        ("t -> u (excpt = a)", "unknown-key"),
    ],
)
def test_keys_and_values_are_checked_as_in_yaml(text, code):
    assert codes(compile_grammar(TABLES + text)) == [code]


def test_one_thread_can_parse_while_another_is_in_the_middle_of_a_file():
    sources = SourceMap()
    first = sources.add("a.lineage", "a.lineage", "resource Kafka { c/t (x, x: int) }\na -> b\n")
    second = sources.add("b.lineage", "b.lineage", "c -> d\n")
    documents = {}

    class Interrupted(Problems):
        def add(self, *_, **__):
            """The repeated column is reported before the parser has reached the flow."""
            with ThreadPoolExecutor() as pool:
                documents[second] = pool.submit(parse_source, second, Problems()).result()

    documents[first] = parse_source(first, Interrupted())
    places = [str(sources.place(documents[file].flows[0].origin)) for file in (first, second)]
    assert places == ["a.lineage:2", "b.lineage:1"]
