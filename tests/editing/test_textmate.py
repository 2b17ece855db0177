"""The TextMate grammar against the language. Its patterns are ones that Python's `re` reads alike."""

import json
import re

from lineagec.macroedges.matching import Strategy
from lineagec.model.template import EdgeType
from lineagec.syntax.grammar.tree import GrammarTree
from tests.support.workspace import REPOSITORY

EXTENSION = REPOSITORY / "editors/vscode"
(CONTRIBUTED,) = json.loads((EXTENSION / "package.json").read_text())["contributes"]["grammars"]
TEXT = (EXTENSION / CONTRIBUTED["path"]).read_text()
RULES = json.loads(TEXT)["repository"]


def test_every_rule_is_included_and_every_include_is_a_rule():
    assert set(re.findall(r'"include": "#(.*)"', TEXT)) == set(RULES)


def test_it_knows_each_strategy_and_arrow():
    strategy, arrow = RULES["modifier"]["patterns"][0]["match"], RULES["arrow"]["match"]
    assert [re.search(strategy, f"a -> b by {each}")[2] for each in Strategy] == list(Strategy)
    arrows = ["->", "<-", *(f"-{each.lower()}->" for each in EdgeType)]
    assert re.findall(arrow, f"a {' b '.join(arrows)} c->d") == arrows


def test_comments_start_where_the_languages_do():
    text = "# one\na#b -> c  # two\n"
    comments = [token.text for token in GrammarTree(text).comments]
    assert re.findall(RULES["comment"]["match"], text) == comments == ["# one", "# two"]


def test_annotate_is_a_keyword_only_before_a_path():
    lines = ["annotate a/b {}", "annotate -> b", "annotate -filter-> b", "annotate/x -> b", "annotate (x)"]
    assert [line for line in lines if re.search(RULES["statement"]["match"], line)] == lines[:1]
