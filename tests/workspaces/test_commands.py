"""The commands other than `check`, `build` and `publish`, in a member and at the root."""

import json

import pytest

from lineagec.lsp.projects import OpenProject, project_around
from lineagec.project.load import Options
from lineagec.view.watch import ProjectView
from tests.support.git import commit_all
from tests.support.round_trips import graph_of, lineage, succeed
from tests.support.teams import SCHEMA, TEAMS, with_added

LOAN = "/PostgreSQL/dev/d/core/loan"
anywhere = pytest.mark.parametrize("folder", [".", "teams/core", "teams/dwh/sql", "teams/apart"])


@anywhere
def test_impact_and_the_page_see_the_whole_workspace(teams, monkeypatch, folder):
    monkeypatch.chdir(folder)
    view = ProjectView(["."], Options(), watch=False)

    assert "/Filesystem/h/rwa.csv/amount" in succeed(teams, "impact", f"{LOAN}/amount")
    assert view.rebuild() == []
    assert all(name in str(view.page()) for name in ("rwa.csv", "loan", "a.csv"))


def test_an_alias_on_the_command_line_is_the_members_own_first(teams):
    assert succeed(teams, "impact", "t", "teams/core").startswith(LOAN)
    assert "b.csv" in succeed(teams, "impact", "a", "teams/core")
    assert teams.run("impact", "t").exit_code == 2


def test_impact_says_when_another_members_lineage_may_be_missing(teams):
    result = teams.write(with_added("teams/risk/m.lineage", "t ->")).run("impact", "t", "teams/core")
    assert "teams/risk/m.lineage" in result.stderr
    assert "may be missing" in result.stderr
    assert result.exit_code == 1


@pytest.mark.parametrize("path", [".", "teams/core"])
def test_a_file_that_the_change_makes_unreadable_is_not_diffed_as_removed(teams, path):
    commit_all(teams.root)
    result = teams.write(with_added("teams/apart/m.lineage", "a ->")).run("diff", path, "--against", "main")
    assert (result.exit_code, result.stdout) == (1, "")


@pytest.mark.parametrize("gate", [("change", "--where", "CDE"), ("breaking",)])
def test_a_gate_does_not_pass_while_an_old_error_hides_what_may_be_hit(teams, gate):
    marked = "annotate: {a: {attributes: {CDE: x}}}"
    teams.write({"teams/apart/n.lineage.yaml": marked} | with_added("teams/risk/m.lineage", "t ->"))
    teams.write({"teams/core/n.lineage": "resource Filesystem { h/n.csv (x, y) }"})
    commit_all(teams.root)
    arguments = ("diff", "teams/core", "--against", "main", "--fail-on", *gate)
    assert teams.run(*arguments).exit_code == 0

    result = teams.write({"teams/core/n.lineage": "resource Filesystem { h/n.csv (x) }"}).run(*arguments)
    assert result.exit_code == 2
    assert "cannot judge this change while there are errors in `teams/risk/m.lineage`" in result.output


def test_a_commit_is_compiled_with_its_own_workspace(teams):
    commit_all(teams.root)
    (teams.root / "lineagec.yaml").unlink()
    assert "rwa.csv" in succeed(teams, "impact", "t", "teams/core", "--at", "main")


def test_coverage_counts_a_members_own_tables(teams):
    def tables(path):
        found = json.loads(succeed(teams, "coverage", path, "--format", "json"))["tables"]
        return sorted(each["path"].rpartition("/")[2] for each in found)

    assert tables("teams/risk") == ["rwa.csv"]
    assert tables(".") == ["a.csv", "b.csv", "exposure", "loan", "rwa.csv"]


def test_expand_and_convert_read_a_flow_from_another_member(teams):
    assert "amount -> amount" in succeed(teams, "expand", "teams/risk")
    assert f"from: '{SCHEMA}/dwh/exposure'" in succeed(
        teams, "convert", "teams/risk/m.lineage", "--to", "yaml"
    )


def test_fmt_takes_a_member_or_all(teams):
    untidy = {name: text.replace("  ", "     ") for name, text in TEAMS.items() if name.endswith(".lineage")}
    teams.write(untidy)

    def tidy():
        return [name for name in untidy if (teams.root / name).read_text() == TEAMS[name]]

    succeed(teams, "fmt", "teams/risk", "teams/dwh")
    assert tidy() == ["teams/risk/m.lineage"]
    succeed(teams, "fmt", "--check", "teams/dwh")
    succeed(teams, "fmt")
    assert tidy() == list(untidy)


def test_mv_rewrites_other_members_and_the_roots_policies(teams):
    teams.write(
        with_added("teams/risk/m.lineage", "/Filesystem/h/b.csv/x -> t/id")
        | with_added("lineagec.yaml", "policies: {forbid: [{from: /PostgreSQL, to: /Filesystem/h/b.csv}]}")
    )

    succeed(teams, "mv", "b", "c.csv", "--project", "teams/apart")

    assert "/Filesystem/h/c.csv/x -> /Filesystem/h/rwa.csv/id" in lineage(graph_of("."))
    assert "to: /Filesystem/h/c.csv" in (teams.root / "lineagec.yaml").read_text()


@pytest.mark.parametrize(
    ("files", "reason"),
    [({}, "it would"), (with_added("teams/apart/m.lineage", "a ->"), "another member has an error")],
)
def test_mv_refuses_what_it_cannot_carry_into_another_member(teams, files, reason):
    result = teams.write(files).run("mv", "t", "credit", "--project", "teams/core")

    assert result.exit_code == 2
    assert reason in result.stderr
    assert (teams.root / "teams/core/m.lineage").read_text() == TEAMS["teams/core/m.lineage"]


@pytest.mark.parametrize("project", [".", "teams/risk"])
def test_an_import_refers_to_other_members_tables(teams, project):
    teams.write(with_added("teams/risk/lineagec.yaml", "vars: {schema: risk}\nrules: {skipped-file: error}"))
    teams.write({"../v.sql": "create view v as select amount from dwh.exposure"})
    options = ("--dialect", "postgres", "--into", SCHEMA + "/${schema}", "--project", project, "--force")

    for _ in range(2):
        succeed(teams, "import", "sql", "../v.sql", *options, "-o", "teams/risk/new")

    succeed(teams, "check", "--strict")
    assert "/PostgreSQL/dev/d/dwh/exposure/amount -> /PostgreSQL/dev/d/risk/v/amount" in lineage(
        graph_of(".")
    )


def test_an_import_is_refused_while_another_members_tables_are_unknown(teams):
    teams.write({"../v.sql": "create view v as select * from core.loan", "teams/core/lineagec.yaml": "x: 1"})
    options = ("--dialect", "postgres", "--into", f"{SCHEMA}/s", "--project", "teams/apart")
    assert teams.run("import", "sql", "../v.sql", *options, "-o", "teams/apart/new").exit_code == 2


def test_drift_reports_a_members_own_differences(teams):
    teams.write({"../real.sql": "create table loan (id int)"})
    options = ("--as", "sql", "--dialect", "postgres", "--into", f"{SCHEMA}/core")

    statuses = [
        teams.run("drift", "../real.sql", path, *options).exit_code
        for path in (".", "teams/core", "teams/apart")
    ]

    assert statuses == [1, 1, 0]


def test_templates_lists_those_of_the_root_in_a_member(teams):
    template = "type: Ledger\ntop: [Book]\nnodes: {Book: {role: dataset}}"
    teams.write({"types/ledger.yaml": template} | with_added("lineagec.yaml", "templates: [types]"))
    assert "Ledger" in succeed(teams, "templates", "--project", "teams/core")


def test_templates_and_publish_read_a_commit(teams):
    template = "type: Ledger\ntop: [Book]\nnodes: {Book: {role: dataset}}"
    teams.write({"types/ledger.yaml": template} | with_added("lineagec.yaml", "templates: [types]"))
    commit_all(teams.root)
    teams.write(TEAMS | {"teams/risk/lineagec.yaml": "connection: renamed"})
    assert "Ledger" not in succeed(teams, "templates")
    assert "Ledger" in succeed(teams, "templates", "--project", "teams/core", "--at", "main")

    succeed(teams, "build", "--at", "main", "--target", "openlineage")
    assert "risk.openlineage" in succeed(teams, "publish", "openlineage", "--at", "main", "--dry-run")


def test_init_starts_a_member_that_keeps_the_workspaces_variables(teams):
    commit_all(teams.root)
    succeed(teams, "init", "teams/tax")
    succeed(teams, "init", "teams/audit", "--ci", "github")
    teams.write(
        {"teams/tax/m.lineage": f"resource Filesystem {{ h/tax.csv as t (id) }}\n{SCHEMA}/core/loan -> t"}
    )

    succeed(teams, "build", "--strict", "--env", "prod")
    assert 'path: "."' in (teams.root / ".github/workflows/lineage.yml").read_text()


def test_an_editor_shows_what_an_unsaved_edit_breaks_in_another_member(teams):
    file = teams.root / "teams/core/m.lineage"
    project = OpenProject(project_around(file, []), Options())

    project.update({file: TEAMS["teams/core/m.lineage"].replace(", amount", "")})

    found = [(each.code, each.location.file) for each in project.index().compilation.findings]
    assert found == [("unmapped-column", "teams/risk/m.lineage")]
