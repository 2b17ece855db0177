"""What a member inherits, owns and is told about."""

import json
import shutil

import pytest

import lineagec
from tests.support.git import git
from tests.support.ome import read_zip
from tests.support.round_trips import succeed
from tests.support.teams import SCHEMA, TEAMS, with_added

MEMBERS = ("apart", "core", "dwh", "risk")


def places(*paths):
    return [(each.code, each.location.file) for each in lineagec.check(*paths).findings]


def test_the_root_builds_each_member_into_its_own_folder(teams):
    succeed(teams, "build", "--strict", "--env", "prod", "--target", "ome")

    built = sorted(path.relative_to(teams.root).as_posix() for path in teams.root.rglob("*.zip"))
    assert built == [f"teams/{name}/build/{name}.zip" for name in MEMBERS]
    assert [row[1:3] for row in read_zip("teams/risk/build/risk.zip")["edge.csv"]] == [
        [f"/PostgreSQL/live/d/dwh/exposure/{name}", f"/Filesystem/h/rwa.csv/{name}"]
        for name in ("id", "amount")
    ]


def test_a_member_builds_the_same_bytes_alone(teams, monkeypatch):
    succeed(teams, "build", "-o", "all")
    monkeypatch.chdir("teams/risk")
    succeed(teams, "build")

    alone = {path.name: path.read_bytes() for path in teams.root.glob("teams/*/build/*")}
    assert alone == {path.name: path.read_bytes() for path in teams.root.glob("all/risk.*")} != {}


def test_no_member_is_written_unless_all_can_be(teams):
    result = teams.write({"teams/risk/build": "a file"}).run("build")

    assert result.exit_code == 2
    assert "cannot write to teams/risk/build" in result.stderr
    assert list(teams.root.rglob("*.zip")) == []


def test_a_member_has_its_own_variables_and_rules(teams):
    unfed = "resource Filesystem {\n  ${host}/NAME.csv as c (id, spare)\n}\nt -> c"
    teams.write(
        with_added("teams/core/lineagec.yaml", "rules: {unmapped-column: error}")
        | {f"teams/{name}/c.lineage": unfed.replace("NAME", name) for name in ("core", "risk")}
        | with_added("teams/apart/lineagec.yaml", "vars: {host: own}")
        | with_added("teams/apart/m.lineage", "resource Filesystem { ${host}/c.csv (x) }")
    )

    assert [(each.severity, each.location.file) for each in lineagec.check().findings] == [
        ("error", "teams/core/c.lineage"),
        ("warning", "teams/risk/c.lineage"),
    ]
    assert teams.run("tree", "/Filesystem/own/c.csv", "--project", "teams/apart").exit_code == 0


def test_an_alias_is_its_members_own(teams):
    teams.write(with_added("teams/risk/m.lineage", "a/x -> t/id"))
    assert places() == [("unknown-node", "teams/risk/m.lineage")]


@pytest.mark.parametrize(
    ("file", "mistake", "stopped"),
    [
        ("teams/apart/m.lineage", "a ->", ["apart"]),
        ("teams/apart/lineagec.yaml", "nonsense: 1", ["apart"]),
        ("teams/risk/m.lineage", "loan exposure (", ["risk"]),
        ("teams/risk/m.lineage", "t -> nothing", ["risk"]),
        ("teams/dwh/lineagec.yaml", "nonsense: 1", ["dwh", "risk"]),
        ("teams/core/lineagec.yaml", "nonsense: 1", ["core", "dwh", "risk"]),
        # It may have been meant to give `loan` a column, which `*` would have passed on.
        ("teams/core/more.lineage", "resource PostgreSQL { ${host}/d/core/loan (", ["core", "dwh", "risk"]),
    ],
)
def test_an_error_stops_only_the_members_that_need_what_failed(teams, file, mistake, stopped):
    teams.write(with_added(file, mistake))

    assert [name for name in MEMBERS if not lineagec.check(f"teams/{name}").ok] == stopped
    shown = [each for name in stopped for each in lineagec.check(f"teams/{name}").findings]
    assert {each.location.file for each in shown if each.is_error} == {file}
    assert not lineagec.check().ok


def test_a_table_has_one_owner_and_others_may_list_it_as_external(teams):
    again = "resource PostgreSQL {\n  %s\n  ${host}/d/core/loan (id)\n}"
    teams.write({"teams/risk/again.lineage": again % ""})
    for path in (".", "teams/core", "teams/risk"):
        assert places(path) == [("conflicting-declaration", "teams/risk/again.lineage")]

    assert teams.write({"teams/risk/again.lineage": again % "external = true"}).run("check").exit_code == 0


CORE = "resource PostgreSQL {\n  ${host}/d/core/empty[Table]\n  ${host}/d/core/%s\n}"


@pytest.mark.parametrize(
    "files",
    [
        {"n.lineage": f"a -> {SCHEMA}/core/loan by copy"},
        {"n.lineage": f"a -> {SCHEMA}/core/empty by copy"},
        {"n.lineage": f"a -> {SCHEMA}/dwh/exposure by copy"},
        {"n.lineage": f"a -> b2 via {SCHEMA}/core/job\nresource Filesystem {{ h/b2.csv as b2 (x) }}"},
        {"n.lineage.yaml": "resources: {PostgreSQL: {external: true, nodes: {dev/d/core/loan: {like: c}}}}"},
        {
            "lineagec.yaml": f"inputs: [{{sql: n.sql, dialect: postgres, into: '{SCHEMA}/core'}}]",
            "n.sql": "alter table loan add column x int;",
        },
    ],
    ids=["copy", "copy into nothing", "copy into SQL's", "via", "like", "input"],
)
def test_only_its_owner_gives_a_table_columns(teams, files):
    teams.write({"teams/core/more.lineage": CORE % "job[Procedure] (field)"})
    teams.write({"teams/apart/c.lineage": "resource PostgreSQL { ${host}/d/own/c as c (x) }"})
    teams.write({f"teams/apart/{name}": text for name, text in files.items()})

    errors = [each for each in places() if each[0] != "unmapped-column"]
    assert errors == [("conflicting-declaration", f"teams/apart/{list(files)[-1]}")]


def test_others_may_fill_a_tables_columns_and_run_through_a_job(teams):
    flows = f"t -> {SCHEMA}/core/empty by copy\n"
    teams.write({"teams/core/more.lineage": f"{CORE % 'job[Procedure]'}\n{flows}"})
    teams.write({"teams/apart/n.lineage": f"/Filesystem/h/rwa.csv -> {SCHEMA}/core/empty by copy"})
    teams.write({"teams/risk/n.lineage": f"t -> {SCHEMA}/core/loan via {SCHEMA}/core/job"})

    assert places() == []


@pytest.mark.parametrize(
    "policy",
    ["approve: [{where: {CDE: 'true'}, attribute: OK}]", "require: [{where: {CDE: x}, attribute: O}]"],
)
def test_a_members_policy_that_finds_only_the_nodes_of_others_is_an_error(teams, policy):
    teams.write({"teams/core/n.lineage.yaml": "annotate: {t/id: {attributes: {CDE: [x, 'true']}}}"})
    teams.write(with_added("teams/risk/lineagec.yaml", f"policies: {{{policy}}}"))

    assert places("teams/risk") == [("invalid-value", "teams/risk/lineagec.yaml")]


def test_the_roots_policies_hold_for_all_and_a_members_for_itself(teams):
    policy = "policies: {require: [{attribute: Owner, under: /Filesystem}]}"
    teams.write(with_added("teams/risk/lineagec.yaml", policy))
    assert places() == [("missing-attribute", "teams/risk/m.lineage")]

    teams.write(TEAMS | with_added("lineagec.yaml", policy))
    assert places("teams/risk") == [("missing-attribute", "teams/risk/m.lineage")]
    assert places("teams/apart") == [("missing-attribute", "teams/apart/m.lineage")] * 2
    assert places("teams/core") == []
    assert "may be missing" not in teams.run("impact", "t", "teams/core").stderr


def test_a_member_may_forbid_a_flow_of_another(teams):
    teams.write(with_added("teams/core/lineagec.yaml", "policies: {forbid: [{from: t, to: /Filesystem}]}"))
    for path in (".", "teams/core", "teams/risk"):
        assert places(path) == [("forbidden-flow", "teams/risk/m.lineage")]


@pytest.mark.parametrize(
    ("files", "message"),
    [
        (
            {"lineagec.yaml": "members: [teams/*, teams/tax]\nvars: {host: h}"},
            "there is no member `teams/tax`",
        ),
        ({"lineagec.yaml": "members: [teams/*, ../other]\nvars: {host: h}"}, "there is no member `../other`"),
        ({"lineagec.yaml": "members: [teams/*, teams]\nvars: {host: h}"}, "write `teams/*` for the projects"),
        ({"teams/risk/lineagec.yaml": "connection: Core"}, "both have the connection `Core`"),
        ({"teams/risk/lineagec.yaml": "members: [x]"}, "a member cannot have members of its own"),
        ({"teams/risk/lineagec.baseline": "# Known.\n<<<<<<< ours"}, "teams/risk/lineagec.baseline:2:1"),
    ],
)
@pytest.mark.parametrize("path", [".", "teams/risk"])
def test_bad_input_is_an_error(teams, files, message, path):
    result = teams.write(files).run("build", path)

    assert result.exit_code == 1
    assert message in result.output
    assert list(teams.root.rglob("build")) == []


def test_the_roots_rules_are_not_its_members(teams):
    teams.write({"teams/risk/c.lineage": "resource Filesystem { h/c.csv as c (id, spare) }\nt -> c"})
    teams.write(with_added("lineagec.yaml", "rules: {teams/risk: {unmapped-column: off}, skipped-file: off}"))
    expected = [("unused-setting", "lineagec.yaml"), ("unmapped-column", "teams/risk/c.lineage")]
    assert places() == expected

    teams.write({"own.lineage": "resource Filesystem { h/own.csv (id) }"})
    assert places() == expected


@pytest.mark.parametrize(
    "setting", ["targets: [sheet]", "collibra-lineage: {sql: false}", "rules: {unmapped-column: error}"]
)
def test_a_setting_that_members_do_not_inherit_is_not_passed_over(teams, setting):
    teams.write(with_added("lineagec.yaml", setting))
    assert places() == [("unused-setting", "lineagec.yaml")]

    teams.write({"own.lineage": f"resource Filesystem {{ h/own.csv as o (id) }}\n{SCHEMA}/core/loan -> o"})
    assert places() == []


def test_a_project_that_is_no_member_is_not_read_and_not_passed_over(teams):
    teams.write({"old/lineagec.yaml": "", "old/m.lineage": "a ->"})
    assert places() == [("skipped-file", "old/lineagec.yaml")]

    teams.write(with_added("lineagec.yaml", "exclude: [old]"))
    assert places() == []


def test_a_workspace_is_not_read_as_loose_files_from_above(teams):
    result = teams.run("check", "..")
    assert result.exit_code == 2
    assert "Not read: `lineagec.yaml`" in result.stderr


def test_an_approval_needs_the_lineage_of_every_member(teams):
    feed = "/Filesystem/h/b.csv/x -> /PostgreSQL/${host}/d/core/loan/id"
    teams.write({"teams/apart/feed.lineage": feed})
    teams.write(
        with_added("lineagec.yaml", "policies: {approve: [{where: {CDE: 'true'}, attribute: Signed}]}")
    )
    marks = "annotate: {t/id: {attributes: {CDE: 'true', Signed: '%s'}}}"
    teams.write({"teams/risk/marks.lineage.yaml": marks % "nobody"})
    (stale,) = lineagec.check("teams/risk").findings
    teams.write({"teams/risk/marks.lineage.yaml": marks % stale.message.replace("`", "")})
    assert places("teams/risk") == []

    teams.write({"teams/apart/feed.lineage": "( " + feed})

    assert places("teams/risk") == [("syntax", "teams/apart/feed.lineage")]


@pytest.mark.parametrize(
    "policy", ["approve: [{where: {CDE: 'true'}, attribute: Signed}]", "forbid: [{from: a, to: nowhere}]"]
)
def test_a_failing_policy_of_another_member_leaves_the_graph_whole(teams, policy):
    teams.write({"teams/apart/marks.lineage.yaml": "annotate: {b/x: {attributes: {CDE: 'true'}}}"})
    teams.write(with_added("teams/apart/lineagec.yaml", f"policies: {{{policy}}}"))
    shutil.copytree("teams", "before/teams")
    shutil.copy("lineagec.yaml", "before")
    assert not lineagec.check("teams/apart").ok

    assert len(lineagec.load("teams/risk").edges) == len(lineagec.load("teams/apart").edges)
    diff = teams.run("diff", "teams/risk", "--against", "before/teams/risk", "--format", "json")
    assert json.loads(diff.stdout)["partial"] is False


def test_the_search_for_a_root_stops_at_the_work_tree(teams):
    git("init", cwd=teams.root / "teams/core")
    assert places("teams/core") == [("unknown-variable", "teams/core/m.lineage")]


def test_only_members_with_findings_get_a_baseline(teams):
    teams.write({"teams/risk/c.lineage": "resource Filesystem { h/c.csv as c (id, spare) }\nt -> c"})

    succeed(teams, "check", "--update-baseline", "--strict")

    assert [path.parent.name for path in teams.root.rglob("lineagec.baseline")] == ["risk"]
    assert json.loads(teams.run("check", "teams/risk", "--format", "json").stdout)["findings"] == []


def test_an_error_elsewhere_cannot_empty_a_baseline(teams):
    teams.write({"teams/risk/c.lineage": "resource Filesystem { h/c.csv as c (id, spare) }\nt -> c"})
    succeed(teams, "check", "--update-baseline")

    result = teams.write(with_added("teams/apart/m.lineage", "a ->")).run(
        "check", "teams/risk", "--update-baseline"
    )

    assert result.exit_code == 2
    assert "spare" in (teams.root / "teams/risk/lineagec.baseline").read_text()
