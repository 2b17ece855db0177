import json

import pytest

from tests.support.diffs import commit, paths

SOURCE = """
resource Filesystem {
  h/a.csv as a (x { attributes = { PII = yes } }, y)
  h/b.csv as b (x, y { attributes = { cde = no } }, z) {
    attributes = { CDE = TRUE, Owner = [ann, bob] }
  }
  h/c.csv as c (y)
}
a -> b
b -> c
"""
H = "/Filesystem/h"


@pytest.fixture
def project(workspace):
    return workspace.write({"p/m.lineage": SOURCE})


@pytest.mark.parametrize(
    ("where", "columns"),
    [
        (["CDE"], "xz"),
        (["cde=true"], "xz"),
        (["CDE=no"], "y"),
        (["CDE=no", "CDE=true"], "xyz"),
        (["Owner=BOB", "CDE=no"], "y"),
    ],
)
def test_attributes_are_inherited_and_compared_in_any_case(project, where, columns):
    lines = project.run("tree", "--project", "p", *(f"--where={each}" for each in where)).stdout.splitlines()

    assert "".join(line.split()[1] for line in lines[3:]) == columns


@pytest.mark.parametrize("command", [["tree", "--project"], ["impact"], ["coverage"]])
@pytest.mark.parametrize("where", [["CED"], ["CDE=ture"], ["CDE=true", "CDE=ture"], ["CDE", "PII"]])
def test_a_selection_of_nothing_lists_the_attributes(project, command, where):
    result = project.run(*command, "p", *(f"--where={each}" for each in where))

    assert result.exit_code == 2
    assert "in use are `CDE`, `Owner`, `PII` and `cde`" in result.stderr


def test_impact_starts_at_a_selection_or_keeps_the_routes_to_it(project):
    def reached(*arguments):
        return paths(
            json.loads(project.run("impact", *arguments, "--where", "CDE", "--format=json").stdout)["nodes"]
        )

    assert reached("p", "--upstream") == [f"{H}/a.csv/x"]
    assert reached("a", "p") == [f"{H}/b.csv/x"]
    assert reached("a/y", "p") == []


def test_coverage_counts_the_selected_columns(project):
    assert json.loads(project.run("coverage", "p", "--where", "CDE", "--format=json").stdout)["percent"] == 50


@pytest.mark.parametrize(
    ("policy", "said"),
    [
        ("require: [{attribute: Owner, where: {PII: }}]", [f"missing from `x` in `{H}/a.csv`"]),
        ("require: [{attribute: Basis, where: {CDE: true}}]", [f"missing from `{H}/b.csv`"]),
        ("require: [{attribute: Basis, where: {CDE: true}, each: column}]", ["missing from `x` and `z` in"]),
        ("require: [{attribute: Owner, where: {CDE: true}, under: a}]", ["selects no table or column"]),
        ("require: [{attribute: Owner}]", ["needs `under` or `where`"]),
        ("forbid: [{where: {PII: yes}, to: b}]", [f"`{H}/a.csv/x` may not reach"]),
        ("forbid: [{where: {PII: yes}, from: a, to: c}]", []),
        ("forbid: [{where: {PPI: yes}, to: c}]", ["`PPI=yes` selects no node"]),
    ],
)
def test_a_policy_selects_too(project, policy, said):
    project.write({"p/lineagec.yaml": f"rules: {{unmapped-column: off}}\npolicies: {{{policy}}}"})

    findings = json.loads(project.run("check", "p", "--format", "json").stdout)["findings"]

    assert all(words in finding["message"] for words, finding in zip(said, findings, strict=True))


@pytest.mark.parametrize(
    "command", ["check p", "build p", "tree --project p", "expand p", "impact a p", "coverage p"]
)
def test_a_commit_gives_what_its_files_gave(project, command):
    then, expected = commit(project), project.run(*command.split())
    commit(project, {"p/m.lineage": "broken (", "p/lineagec.yaml": "connection: later"})

    result = project.run(*command.split(), "--at", then)

    assert (result.exit_code, result.stdout) == (0, expected.stdout)


def test_what_a_commit_cannot_give_is_refused(project):
    settings = "inputs: [{sql: t.sql, dialect: postgres, into: /PostgreSQL/h/d/s}]"
    commit(
        project, {".gitignore": "*.sql", "p/t.sql": "create table t (id int);", "p/lineagec.yaml": settings}
    )

    for arguments, words in [
        (["--at", "main"], "git ignores the files of the input `sql: t.sql`"),
        (["--at", "nowhere"], "`nowhere` is no commit"),
        (["--at", "main", "--update-baseline"], "cannot be used with --at"),
    ]:
        result = project.run("check", "p", *arguments)
        assert (result.exit_code, words in result.stderr) == (2, True)
