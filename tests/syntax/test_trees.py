"""The trees that editing reads lose nothing of the text."""

import pytest

from lineagec.syntax.grammar.tree import GrammarTree
from lineagec.syntax.yaml.tree import YamlTree
from tests.support.workspace import REPOSITORY

SOURCES = [
    path for path in sorted((REPOSITORY / "examples").rglob("*.lineage*")) if "build" not in path.parts
]


@pytest.mark.parametrize("path", SOURCES, ids=lambda path: path.name)
def test_the_tokens_and_comments_are_all_of_the_text_but_its_spaces(path):
    text = path.read_text()
    if path.suffix == ".lineage":
        pieces = [token.text for token in GrammarTree(text).tokens]
    else:
        tree = YamlTree(text)
        tokens = [(text[t.start_mark.index : t.end_mark.index], t.start_mark.index) for t in tree.tokens]
        pieces = [piece for piece, _ in sorted([*tokens, *tree.comments], key=lambda each: each[1])]
    assert "".join("".join(pieces).split()) == "".join(text.split())


def test_a_statement_runs_to_the_end_of_its_line_with_all_that_its_brackets_hold():
    text = 'r {\n  t (a,  # ")\n    "b)") as x\n  u\n}\n'
    statement = GrammarTree(text).statement_at(text.index("t"))
    assert [text[token.start : token.end] for token in statement] == ["t", '(a,  # ")\n    "b)")', "as", "x"]


def test_a_yaml_alias_stands_for_its_scalar_and_a_hash_in_quotes_is_no_comment():
    text = "a: &x 'b # c'  # d\ne: [*x]\n"
    tree = YamlTree(text)
    assert text[slice(*tree.scalar_around(text.index("*x")).value_extent)] == "'b # c'"
    assert [comment.text for comment in tree.comments] == ["# d"]
