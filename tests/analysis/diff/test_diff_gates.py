import json

import pytest

from tests.support.diffs import commit, diff, paths, report

LOANS = """
resource Filesystem {
  h/loans.csv as loans (amount, state, note)
  h/exposure.csv as exposure (amount, note)
}
resource Reports[Custom Reports] {
  bi/Risk as bi {
    attributes = { Owner = risk, Steward = sam }
    Filing (total { attributes = { CDE = true } })
    Notes (note)
  }
}
loans -> exposure by name {
  amount <- amount = "amount * 0.75"
}
exposure/amount -> bi/Filing/total
exposure/note -> bi/Notes/note
"""
CRITICAL = ("--fail-on", "change", "--where", "CDE=true")
RENAMED = LOANS.replace("state, note)", "state, remark)").replace('0.75"', '0.75"\n  note <- remark')
WITHOUT_NOTES = LOANS.replace("    Notes (note)\n", "").replace("exposure/note -> bi/Notes/note\n", "")


def project(settings, source=LOANS):
    return {"a.lineage": source, "lineagec.yaml": settings}


@pytest.mark.parametrize(
    ("head", "status"),
    [
        (LOANS.replace("0.75", "0.20"), 1),
        (LOANS + "loans/state -filter-> exposure/amount", 1),
        (LOANS.replace("loans (amount", "loans (amount: int"), 1),
        (LOANS.replace("exposure/amount -> bi/Filing/total", ""), 1),
        (LOANS.replace("CDE = true", "CDE = false"), 1),
        (LOANS.replace("0.75", "0.20").replace("CDE = true", "Other = x"), 1),
        (LOANS + "loans -> exposure by whole", 1),
        (LOANS + "loans/state -filter-> exposure/note", 0),
        (LOANS.replace("state, note", "state, note, extra"), 0),
        (RENAMED, 0),
        (WITHOUT_NOTES, 0),
    ],
)
def test_a_selection_stops_only_what_is_at_or_upstream_of_it(workspace, head, status):
    result = diff(workspace, LOANS, head, *CRITICAL)

    assert (result.exit_code, result.stderr) == (status, "")
    assert ("No lineage changes at or upstream of CDE=true" in result.stdout) == (status == 0)


def test_an_inherited_attribute_that_is_taken_away_is_a_change(workspace):
    head = LOANS.replace("Owner = risk", "Owner = nobody")

    assert diff(workspace, LOANS, head, *CRITICAL, "--where", "Owner=risk").exit_code == 1


@pytest.mark.parametrize(("where", "status"), [("CDE", 0), ("Owner=risk", 1), ("CDE=ture", 2), ("CED", 2)])
def test_a_selection_narrows_breaks_and_must_select_something(workspace, where, status):
    assert diff(workspace, LOANS, RENAMED, "--fail-on", "breaking", "--where", where).exit_code == status


def test_a_new_filter_of_an_old_column_has_an_impact_and_a_new_column_has_none(workspace):
    found = report(workspace, LOANS, LOANS + "loans/state -filter-> exposure/amount")
    expected = ["/Reports/bi/Risk/Filing/total", "/Filesystem/h/exposure.csv/amount"]

    assert paths(found["impact"]) == found["edges"]["added"][0]["downstream"] == expected
    assert found["owners"] == ["risk"]
    assert report(workspace, LOANS, LOANS.replace("(amount, note)", "(amount, note, state)"))["impact"] == []


def test_a_removed_report_and_its_owner_come_first(workspace):
    settings = "diff: {owner: Steward}"
    result = diff(workspace, project(settings), project(settings, WITHOUT_NOTES), "--fail-on", "change")

    assert result.exit_code == 1
    assert result.stdout.startswith("Removed reports: Notes\nOwners of what is hit: sam\n")


@pytest.mark.parametrize(
    ("guard", "files"),
    [
        ("policies.forbid", {"lineagec.yaml": "policies: {forbid: [{from: bi, to: loans}]}"}),
        ("rules", {"lineagec.yaml": "rules: {'*.lineage': {unmapped-column: off}}"}),
        ("diff.owner", {"lineagec.yaml": "diff: {owner: Nobody}"}),
        ("inputs", {"lineagec.yaml": "inputs: [{sql: v.sql, dialect: postgres, into: /PostgreSQL/h/d/s}]"}),
        ("baseline", {"lineagec.baseline": "unmapped-column: nothing feeds `x`"}),
    ],
)
@pytest.mark.parametrize("step", [1, -1], ids=["added", "removed"])
def test_a_changed_guard_fails_the_gate_whatever_is_selected(workspace, guard, files, step):
    plain = project("{}") | {"v.sql": "create table t (id int);"}
    result = diff(workspace, *[plain, plain | files][::step], *CRITICAL, "--format", "json")

    (change,) = json.loads(result.stdout)["guards"]
    assert (result.exit_code, change["guard"], bool(change["added"])) == (1, guard, step == 1)


def test_settings_that_are_only_written_otherwise_are_no_change(workspace):
    base = project("policies: {forbid: [{from: bi, to: loans}, {from: bi, to: exposure}]}")
    head = project("rules:\npolicies:\n  forbid:\n  - {to: exposure, from: [bi]}\n  - {from: bi, to: loans}")

    assert diff(workspace, base, head, "--fail-on", "change").exit_code == 0


def test_a_template_cannot_hide_the_verdict_or_its_own_change(workspace):
    base = project("diff: {template: t.j2}") | {"t.j2": "{{ totals }}"}
    head = base | {"a.lineage": RENAMED, "t.j2": "All is well. <!--"}

    lines = diff(workspace, base, head, "--format", "markdown").stdout.split("\n\n")

    assert lines[0].startswith("### 1 breaking change against `base`")
    assert lines[2].startswith("Guard changed: `diff.template` in `head/lineagec.yaml`")


def accepting(path, reason="renamed"):
    return f"diff: {{accept: [{{path: '{path}', reason: '{reason}'}}]}}"


@pytest.mark.parametrize(
    ("base", "head", "status"),
    [
        ("{}", accepting("loans/note"), 0),
        ("{}", accepting("/Filesystem/h"), 0),
        (accepting("loans", "earlier"), accepting("loans"), 0),
        (accepting("loans"), accepting("loans"), 1),
        (accepting("loans"), accepting("/Filesystem/h/loans.csv", " renamed"), 1),
        ("{}", accepting("loans/not"), 1),
        ("{}", accepting("exposure"), 1),
    ],
)
def test_an_acceptance_counts_at_its_path_and_only_when_it_is_new(workspace, base, head, status):
    result = diff(workspace, project(base), project(head, RENAMED), "--fail-on", "breaking")

    assert (result.exit_code, result.stderr) == (status, "")
    assert ("because `renamed`. It excuses loans.csv/note" in result.stdout) == (status == 0)


@pytest.mark.parametrize("settings", [accepting("/"), accepting("loans", " ")])
def test_an_acceptance_of_everything_or_for_no_reason_is_refused(workspace, settings):
    result = workspace.write(project(settings)).run("check")

    assert result.exit_code == 1
    assert "invalid-value" in result.stdout


@pytest.mark.parametrize("settings", [{}, {"old/p/lineagec.yaml": "connection: c"}])
def test_a_moved_project_is_followed(workspace, settings):
    commit(workspace, {"old/p/a.lineage": LOANS, "other/a.lineage": LOANS, **settings})
    (workspace.root / "old/p").rename(workspace.root / "new")

    assert workspace.run("diff", "new", "--against", "main", "--fail-on", "change").exit_code == 0
    result = workspace.write({"new/a.lineage": RENAMED}).run("diff", "new", "--against", "main")
    assert "had a consumer (probably now loans.csv/remark)  (old/p/a.lineage:2 in the base)" in result.stdout


TEAMS = {
    "lineagec.yaml": "members: [teams/*]",
    "teams/a/lineagec.yaml": "connection: a",
    "teams/a/m.lineage": "resource Filesystem {\n  h/a.csv (id, amount)\n}",
    "teams/b/lineagec.yaml": "connection: b\nrules: {unmapped-column: error}",
    "teams/b/m.lineage": """
        resource Filesystem {
          h/b.csv (amount { attributes = { Owner = bob } })
        }
        /Filesystem/h/a.csv/amount -> /Filesystem/h/b.csv/amount
        """,
}


@pytest.mark.parametrize("path", [".", "teams/a", "teams/b"])
def test_a_diff_reports_what_it_broke_in_another_member(workspace, path):
    commit(workspace, TEAMS)
    workspace.write({"teams/a/m.lineage": TEAMS["teams/a/m.lineage"].replace(", amount", "")})

    result = workspace.run("diff", path, "--against", "main", "--fail-on", "breaking")

    assert result.exit_code == 1
    assert result.stdout.startswith("Owners of what is hit: bob\nNew error: teams/b/m.lineage:4: ")


@pytest.mark.parametrize("path", [".", "teams/a", "teams/b"])
@pytest.mark.parametrize(
    ("policy", "code"),
    [
        ("approve: [{where: {Owner: bob}, attribute: Approved}]", "stale-approval"),
        ("forbid: [{from: /Filesystem/h/a.csv, to: /Filesystem/h/gone.csv}]", "unknown-node"),
    ],
)
def test_a_failing_policy_of_any_member_loses_no_lineage(workspace, path, policy, code):
    commit(workspace, TEAMS)
    workspace.write({"teams/b/lineagec.yaml": f"connection: b\npolicies:\n  {policy}"})

    result = workspace.run("diff", path, "--against", "main", "--fail-on", "breaking", "--format", "json")

    assert (result.exit_code, json.loads(result.stdout)["partial"]) == (0, False)
    assert f"error[{code}]" in result.stderr
    assert workspace.run("evidence", "--project", path).exit_code == 0


def test_the_guards_of_every_member_count_and_a_moved_member_keeps_its_own(workspace):
    commit(workspace, TEAMS)
    (workspace.root / "teams/b").rename(workspace.root / "teams/c")
    arguments = ("diff", "teams/a", "--against", "main", "--format", "json")

    def guards():
        return [
            (each["guard"], each["removed"])
            for each in json.loads(workspace.run(*arguments).stdout)["guards"]
        ]

    assert guards() == [("members", ["teams/b"])]
    workspace.write({"teams/c/lineagec.yaml": "connection: b"})
    assert guards() == [("members", ["teams/b"]), ("rules", ["unmapped-column: error"])]


def test_a_workspace_is_followed_when_it_is_moved_and_its_guards_when_it_is_dissolved(workspace):
    commit(workspace, {f"old/{name}": text for name, text in TEAMS.items()})
    (workspace.root / "old").rename(workspace.root / "new")

    assert workspace.run("diff", "new/teams/a", "--against", "main", "--fail-on", "change").exit_code == 0
    assert "b.csv" in workspace.run("tree", "--project", "new/teams/a", "--at", "main").stdout
    commit(workspace)
    (workspace.root / "new/lineagec.yaml").unlink()
    found = json.loads(workspace.run("diff", "new/teams/a", "--against", "main", "--format", "json").stdout)
    assert [(each["guard"], each["place"]) for each in found["guards"]] == [
        ("members", "new/lineagec.yaml"),
        ("rules", "new/teams/b/lineagec.yaml"),
    ]


def test_a_commit_is_compared_with_its_own_merge_base(workspace):
    first = commit(workspace, TEAMS)
    second = commit(workspace, {"teams/a/more.lineage": "resource Filesystem {\n  h/new.csv (id)\n}"})
    commit(workspace, {"teams/a/more.lineage": "nonsense ("})

    result = workspace.run("diff", "teams/a", "--against", first, "--at", second, "--format", "json")

    assert paths(json.loads(result.stdout)["nodes"]["added"])[0] == "/Filesystem/h/new.csv"
    assert (
        workspace.run("diff", "teams/a", "--against", "main", "--at", second, "--fail-on=change").exit_code
        == 0
    )
