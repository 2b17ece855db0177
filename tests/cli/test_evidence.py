"""`lineagec evidence`, and the policy `approve` as a user meets it."""

import csv
import io
import json
import re
import shutil
from pathlib import Path

import pytest

from tests.support.git import commit_all, git
from tests.support.workspace import copy_example

LOANS = """
    resource Filesystem {
      h/loans.csv as loans (amount, state, note) { attributes = { Owner = lending } }
      h/exposure.csv as exposure (amount, note)
      h/return.csv as filing (total { attributes = { CDE = true } }) { attributes = { Owner = risk } }
    }
    resource "Custom ETL" { h/nightly/weigh as weigh { attributes = { Owner = platform } } }
    loans -> exposure via weigh by name {
      amount <- amount = "amount * 0.75"
      filter state
    }
    exposure -> filing by none {
      total <- amount = "sum(amount)"
    }
"""
APPROVE = 'policies: {approve: [{where: {CDE: "true"}, attribute: Approved}]}'
SQL = "inputs: [{sql: a.sql, dialect: tsql, into: /W/h/d/s}]"
TABLES = "create table s (x int, k int);\ncreate table t (v int, w int);\ncreate table u (v int);\ngo\n"


@pytest.fixture
def loans(workspace):
    return workspace.write({"m.lineage": LOANS, "lineagec.yaml": ""})


def evidence(workspace, *arguments):
    result = workspace.run("evidence", *arguments, "--format", "json")
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout)


def element(workspace, *arguments):
    [only] = evidence(workspace, *arguments)["elements"]
    return only


def gaps(workspace, reference):
    return [(each["kind"], each["path"], each["line"]) for each in element(workspace, reference)["gaps"]]


def approve(workspace, name="ok.lineage.yaml", reference="filing/total"):
    text = f"risk committee {element(workspace, reference)['fingerprint']}"
    workspace.write({name: json.dumps({"annotate": {reference: {"attributes": {"Approved": text}}}})})


def test_an_element_has_its_attributes_sources_and_hops(loans):
    total = element(loans, "--where", "CDE=true")

    assert total["path"] == "/Filesystem/h/return.csv/total"
    assert total["attributes"] == {"CDE": ["true"], "Owner": ["risk"]}
    assert (total["sources"], total["gaps"]) == (["/Filesystem/h/loans.csv/amount"], [])
    job = "/Custom ETL/h/nightly/weigh"
    assert [
        [hop[key] for key in ("kind", "sources", "logic", "job", "owners", "line")] for hop in total["hops"]
    ] == [
        ["value", ["/Filesystem/h/exposure.csv/amount"], ["sum(amount)"], None, ["risk"], 12],
        ["value", ["/Filesystem/h/loans.csv/amount"], ["amount * 0.75"], job, ["platform"], 8],
        ["filter", ["/Filesystem/h/loans.csv/state"], [], job, ["platform"], 9],
    ]


def test_references_and_where_select_together(loans):
    def selected(*arguments):
        return [each["path"].partition("h/")[2] for each in evidence(loans, *arguments)["elements"]]

    assert selected("exposure", "exposure/note") == ["exposure.csv/amount", "exposure.csv/note"]
    assert selected("filing", "exposure", "--where", "Owner") == ["return.csv/total"]
    assert len(selected()) == 6


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["--where", "CED"], "the attributes in use are `CDE` and `Owner`"),
        (["filing/totl"], "total"),
        (["loans", "--where", "CDE"], "there is no column with `CDE` at or under `loans`"),
        (["-o", "missing/e.html"], "cannot write"),
    ],
)
def test_wrong_usage_is_refused(loans, arguments, said):
    result = loans.run("evidence", *arguments)
    assert (result.exit_code, result.stdout) == (2, "")
    assert said in result.stderr


def test_broken_sources_give_no_document(loans):
    result = loans.write({"b.lineage": "nothing -> filing"}).run("evidence", "-o", "e.html")
    assert result.exit_code == 1
    assert "unknown-node" in result.stderr
    assert not Path("e.html").exists()


def test_the_suffix_of_the_output_chooses_the_format(loans):
    for name, start in {
        "e.html": "<!doctype",
        "e.csv": '"element"',
        "e.json": "{",
        "e.md": "# Lineage",
    }.items():
        loans.run("evidence", "-o", name)
        assert Path(name).read_text(encoding="utf-8").startswith(start)


def test_it_names_the_commit_and_the_files_that_differ(loans):
    assert evidence(loans)["commit"] is None
    commit = commit_all(loans.write({"old.lineage": "", "README": ""}).root)
    loans.write({"README": "no source", "m.lineage": Path("m.lineage").read_bytes().replace(b"\n", b"\r\n")})
    assert [evidence(loans)[key] for key in ("commit", "differences")] == [commit, []]

    git("update-index", "--assume-unchanged", "m.lineage")
    loans.write({"m.lineage": LOANS.replace("0.75", "0.20"), "new.lineage": "", ".gitignore": "new.*"})
    Path("old.lineage").unlink()

    assert [list(each.values()) for each in evidence(loans)["differences"]] == [
        ["m.lineage", "changed"],
        ["new.lineage", "not in the commit"],
        ["old.lineage", "deleted"],
    ]
    assert "does not reproduce" in loans.run("evidence", "--format", "html").stdout
    then = loans.run("evidence", "--at", "main").stdout
    assert ("as in the commit" in then, "0.75" in then, "0.20" in then) == (True, True, False)


def test_unfed_columns_and_whole_tables_are_gaps(workspace):
    workspace.write({"m.lineage": """
        resource Filesystem {
          h/a as a (x)
          h/b as b (x)
          h/c as c (x, y)
          h/d as d (z)
        }
        a -> b by whole
        b -> c
        c -> d by none {
          z <- x, y
        }
    """})  # fmt: skip
    assert gaps(workspace, "d/z") == [
        ("unfed-column", "/Filesystem/h/c/y", 4),
        ("whole-table", "/Filesystem/h/b", 7),
    ]


def test_unread_dynamic_sql_is_a_gap_even_if_it_is_silenced(workspace):
    script = """create procedure p @where varchar(99) as begin
          declare @q varchar(200) = 'insert into t (v) select x from s where ' + @where;
          exec(@q); -- lineagec: ignore[unreadable-input]
        end
        go
        insert into t (v) select x from s; insert into u select v from t;
    """
    workspace.write({"lineagec.yaml": SQL, "a.sql": TABLES + script})

    assert "warning" not in workspace.run("check").output
    assert gaps(workspace, "W/h/d/s/u/v") == [("unread", "/W/h/d/s/t", 7)]
    assert gaps(workspace, "W/h/d/s/s/x") == []


def test_what_may_write_anything_is_listed_apart(workspace):
    script = (
        "create procedure p @q varchar(99) as exec(@q)\ngo\ninsert into t (v) select x from s where k = 1"
    )
    found = evidence(workspace.write({"lineagec.yaml": SQL, "a.sql": TABLES + script}), "W/h/d/s/t/v")

    assert [(each["path"], each["line"]) for each in found["unplaced_gaps"]] == [(None, 5)]
    assert found["elements"][0]["hops"][1]["logic"] == ["WHERE k = 1"]
    assert "may concern any element" in workspace.run("evidence", "W/h/d/s/t/v").stdout


def test_a_condition_on_several_lines_is_one_hop(workspace):
    workspace.write(
        {"lineagec.yaml": SQL, "a.sql": TABLES + "insert into u select x from s where k = 1\nand x > 0"}
    )
    [_, hop] = element(workspace, "W/h/d/s/u")["hops"]
    assert (hop["sources"], hop["line"]) == (["/W/h/d/s/s/k", "/W/h/d/s/s/x"], 5)


def test_a_constant_is_a_source_and_a_circle_ends(workspace):
    script = "create procedure p as begin insert into t select 1, v from u; insert into u select w from t end"
    workspace.write({"lineagec.yaml": SQL, "a.sql": TABLES + script})

    constant, circle = (element(workspace, f"W/h/d/s/t/{name}") for name in "vw")
    assert constant["sources"] == ["/W/h/d/s/t/v"]
    assert [(hop["sources"], hop["logic"], hop["job"]) for hop in constant["hops"]] == [
        ([], ["1"], "/W/h/d/s/p")
    ]
    assert (circle["sources"], len(circle["hops"])) == ([], 2)
    assert workspace.run("evidence", "--format", "html").exit_code == 0


def test_a_warm_cache_changes_nothing(workspace):
    copy_example("sql-warehouse", workspace.root)
    for script in Path("sql").rglob("*.sql"):
        script.write_text(f"-- {workspace.root}\n{script.read_text()}")  # No other test has cached this.
    assert evidence(workspace) == evidence(workspace)


def test_csv_has_a_row_for_each_fact_and_runs_no_formula(loans):
    loans.write({"m.lineage": LOANS.replace("sum(amount)", "=cmd()")})
    rows = list(csv.DictReader(io.StringIO(loans.run("evidence", "filing", "--format", "csv").stdout)))

    assert [row["record"] for row in rows] == ["element", *["attribute"] * 2, "source", *["hop"] * 3]
    assert {row["fingerprint"] for row in rows} == {element(loans, "filing")["fingerprint"]}
    assert rows[4]["detail"] == "'=cmd()"


HOSTILE = "<img src=x onerror=alert(1)>|`[a](b)&amp;" + "long " * 80 + "end"


@pytest.fixture
def hostile(workspace):
    name, said = (
        HOSTILE.replace("[a]", "a"),
        {"description": HOSTILE, "attributes": {HOSTILE: HOSTILE, "Owner": HOSTILE}},
    )
    nodes = {f"h/a{name}": {"as": "a", "columns": [name]}, "h/b": {"as": "b", "columns": ["x", "y"], **said}}
    flow = {
        "from": "a",
        "to": "b",
        "map": "none",
        "columns": {"x": {"from": [name], "logic": f"{HOSTILE}\n# \u202e"}},
    }
    return workspace.write(
        {"m.lineage.yaml": json.dumps({"resources": {"Filesystem": {"nodes": nodes}}, "flows": [flow]})}
    )


def test_names_and_logic_stay_text_in_markdown(hostile):
    text = hostile.run("evidence").stdout

    assert set(re.findall(r"</?(\w+)", text)) == {"code", "br"}
    assert "](" not in text
    assert "\u202e" not in text
    assert "long end" in text
    assert {row.count("|") for row in text.splitlines() if "m.lineage.yaml:1` |" in row} == {5, 7}


def test_the_page_shows_text_as_text_and_asks_for_nothing(hostile):
    pytest.importorskip("playwright")
    from tests.support.viewer import Viewer, chromium

    if not (path := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("there is no chromium on PATH")
    assert hostile.run("evidence", "-o", "e.html").exit_code == 0
    address = Path("e.html").absolute().as_uri()
    with chromium(path) as browser:
        tab = Viewer(browser.new_page(viewport={"width": 688, "height": 900}))  # As wide as the text on A4.
        tab.page.emulate_media(media="print")
        tab.page.goto(address)

        assert (tab.requests, tab.complaints) == ([address], [])
        assert tab.page.locator("img, script").count() == 0
        assert tab.page.locator("pre").all_inner_texts() == [f"{HOSTILE}\n# \\u202e"]
        assert tab.page.evaluate("document.documentElement.scrollWidth") == 688


def test_a_deep_trail_is_drawn_in_part_and_listed_in_full(workspace):
    tables = "\n".join(f"h/t{number} as t{number} (x)" for number in range(21))
    flows = "\n".join(f"t{number + 1} -> t{number}" for number in range(20))
    workspace.write({"m.lineage": f"resource Filesystem {{\n{tables}\n}}\n{flows}\n"})
    page = workspace.run("evidence", "t0", "--format", "html").stdout

    assert (page.count("<rect"), page.count("no logic stated")) == (6, 20)
    assert "Not drawn: 15 more tables" in page


def test_an_approval_holds_until_the_lineage_changes(loans):
    def state():
        return element(loans, "filing")["approvals"][0]["state"], loans.run("check").exit_code

    loans.write({"lineagec.yaml": APPROVE})
    assert state() == ("missing", 1)
    approve(loans)
    assert state() == ("current", 0)

    loans.write({"m.lineage": LOANS.replace("filter state", "filter note")})
    assert state() == ("stale", 1)
    assert element(loans, "filing")["fingerprint"] in loans.run("check", "--update-baseline").output
    assert state() == ("stale", 1)


def test_an_error_in_the_sources_is_not_blamed_on_approvals(loans):
    approve(loans.write({"lineagec.yaml": APPROVE}))
    output = loans.write({"m.lineage": LOANS.replace("loans ->", "loan ->")}).run("check").output
    assert re.findall(r"error\[(.+?)\]", output) == ["unknown-node"]


def test_an_approve_policy_that_selects_nothing_is_an_error(loans):
    result = loans.write({"lineagec.yaml": APPROVE.replace("CDE", "CED")}).run("check")
    assert result.exit_code == 1
    assert "selects no column" in result.output


def test_a_diff_shows_a_changed_approval_among_the_guards(loans):
    approve(loans.write({"lineagec.yaml": APPROVE}))
    commit_all(loans.root)
    approve(loans.write({"m.lineage": LOANS.replace("0.75", "0.20")}))

    [guard] = json.loads(loans.run("diff", "--against", "main", "--format", "json").stdout)["guards"]
    assert (guard["guard"], guard["place"]) == ("approval", "/Filesystem/h/return.csv/total")
    assert guard["added"] == [f"risk committee {element(loans, 'filing')['fingerprint']}"]


@pytest.fixture
def teams(workspace):
    table = "resource Filesystem {{ h/{} (x) {{ attributes = {{ CDE = true }} }} }}\n{}"
    return workspace.write(
        {
            "lineagec.yaml": "members: [a, b]",
            "a/lineagec.yaml": "",
            "a/m.lineage": table.format("one", ""),
            "b/lineagec.yaml": APPROVE,
            "b/m.lineage": table.format("two", "/Filesystem/h/one -> /Filesystem/h/two"),
        }
    )


def test_a_workspace_gives_the_same_evidence_from_anywhere(teams, monkeypatch):
    commit_all(teams.root)
    whole = evidence(teams)
    assert [(each["file"], len(each["approvals"])) for each in whole["elements"]] == [
        ("a/m.lineage", 0),
        ("b/m.lineage", 1),
    ]
    for member in "ab":
        monkeypatch.chdir(teams.root / member)
        assert evidence(teams) == evidence(teams, "--at", "main") == whole


def test_an_error_in_any_member_stops_it(teams):
    result = teams.write({"b/broken.lineage": "nothing -> nowhere"}).run("evidence", "--project", "a")
    assert (result.exit_code, result.stdout) == (1, "")


def test_another_member_cannot_hide_a_stale_approval(teams):
    teams.write({"a/ok.lineage.yaml": "annotate: {/Filesystem/h/two/x: {attributes: {Approved: fine}}}"})
    assert "stale-approval" in teams.run("check", "b").output
