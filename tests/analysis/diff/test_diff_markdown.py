import html
import json
import re

import pytest

from lineagec.analysis.diff.markdown_format import code
from lineagec.analysis.mermaid import Arrow, Box, flowchart
from tests.support.diffs import SHOP, diff
from tests.support.mermaid import parse_mermaid

AWKWARD = [
    *("a|b", "a\\|b", "`x`", "```", "<script>alert(1)</script>", "</details>", "@someone", "#12", "&amp;"),
    *('x"] --> y["', "end", "direction TB", "%%{init: {}}%%", "style a:#f;", "$$x$$", "fa:fa-car", "#35;"),
    *("**b** _i_", "1. x", "- x", "www.example.com", "[a](b)", " x ", "日本語 🙂", "ﬂ°°35¶ß"),
]


def tables(names, column="c"):
    """A chain of tables with these names, each feeding the next."""
    nodes = {
        json.dumps(name, ensure_ascii=False): {"as": f"t{n}", "columns": [column]}
        for n, name in enumerate(names)
    }
    flows = [{"from": f"t{n}", "to": f"t{n + 1}", "logic": names[n]} for n in range(len(names) - 1)]
    resources = {"PostgreSQL": {"nodes": {"h/d/s": {"nodes": nodes}}}}
    return {"a.lineage.yaml": json.dumps({"resources": resources, "flows": flows}, ensure_ascii=False)}


def comment(workspace, base, head):
    result = diff(workspace, base, head, "--format", "markdown")
    assert result.exit_code == 0, result.output
    return result.stdout


def picture(text):
    return re.search(r"^```mermaid\n(.*?)^```$", text, re.DOTALL | re.MULTILINE)[1]


def dense(size):
    """Every table feeds every later one."""
    declared = "".join(f"  h/d/s/t{n} as t{n} (c)\n" for n in range(size))
    flows = "".join(f"t{a} -> t{b}\n" for b in range(size) for a in range(b))
    return f"resource PostgreSQL {{\n{declared}}}\n{flows}"


def test_mermaid_itself_reads_the_pictures(workspace):
    chart = flowchart(enumerate(map(Box, AWKWARD)), [Arrow(0, 1, text, dotted=True) for text in AWKWARD])
    cut = picture(comment(workspace, SHOP, SHOP.replace("s/raw -> s/clean by name", "")))
    crowded = comment(workspace, {"a.lineage": ""}, dense(40))
    awkward = comment(workspace, {"a.lineage": ""}, {"a.lineage": ""} | tables(AWKWARD))

    labels, cut, full, named = parse_mermaid(chart, cut, picture(crowded), picture(awkward))

    assert labels["boxes"] == [text for _, _, text in labels["arrows"]] == AWKWARD
    assert cut["arrows"] == [["raw", "clean", "removed"], ["clean", "Board", ""]]
    assert len(full["arrows"]) == 499
    assert "281 arrows of the picture" in crowded
    assert (len(named["boxes"]), len(named["arrows"])) == (len(AWKWARD), len(AWKWARD) - 1)


@pytest.mark.parametrize("text", AWKWARD)
def test_code_shows_the_text_and_holds_no_markup(text):
    found = re.fullmatch(r"`([^`|<\\]+)`|<code>((?:[^\W_]|[ ,]|&#\d+;)+)</code>", code(text))

    assert (found[1] or html.unescape(found[2])) == text


def test_names_and_logic_appear_only_as_code(workspace):
    text = comment(workspace, tables(AWKWARD, "@old"), tables(AWKWARD[::-1], "@new\n# line"))

    prose = re.sub(r"`[^`\n]+`|<code>[^<\n]*</code>", "", text.replace(f"```mermaid\n{picture(text)}```", ""))
    assert re.findall(r"<[^>\n]*>|[@`\\]", prose) == ["<details>", "<summary>", "</summary>", "</details>"]
    assert {line.count("|") for line in text.splitlines() if line.startswith("|")} == {4}


def test_a_large_change_fits_and_says_what_is_left_out(workspace):
    names = [f"{n}{'<' * 200}" for n in range(250)]

    text = comment(workspace, tables(names, "a"), tables(names[::-1], "b"))

    assert len(text.encode()) <= 65_536
    assert len(picture(text)) <= 50_000
    shown = text.count("\n| <code>")
    assert 0 < shown < 250
    assert f"{250 - shown} changed tables" in text.splitlines()[-1]


def with_template(template):
    return {
        "a.lineage": SHOP.replace(", status", ""),
        "lineagec.yaml": "diff: {template: t.j2}",
        "t.j2": template,
    }


def test_a_project_can_bring_its_own_template(workspace):
    head = with_template("{% for table in tables %}{{ table.name }}: {{ table.nodes }}{% endfor %}")

    verdict, guard, own = comment(workspace, SHOP, head).split("\n\n")

    assert verdict == "### No breaking changes against `base`, 1 guard changed"
    assert guard.startswith("Guard changed: `diff.template`")
    assert own == "`raw`: 1 removed\n"


def test_a_template_that_never_fits_is_cut(workspace):
    text = comment(workspace, SHOP, with_template("{{ 'line\\n' * 20000 }}"))

    assert len(text) <= 65_536
    assert text.startswith("**This comment was cut short")


@pytest.mark.parametrize("template", ["{{ nothing }}", "{% if %}", "{{ verdict.__class__.__mro__ }}"])
def test_a_template_that_fails_is_named(workspace, template):
    result = diff(workspace, SHOP, with_template(template), "--format", "markdown")

    assert (result.exit_code, result.stdout) == (2, "")
    assert "head/t.j2" in result.stderr
