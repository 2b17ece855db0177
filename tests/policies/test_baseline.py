import json

import pytest

SOURCE = """
resource Filesystem {
  ${host}/a.csv as a (x, y, z)
  ${host}/b.csv as b (x, old, older)
  ${host}/c.csv as c (x)
}
a -> b
"""
SETTINGS = "vars: {host: dev}\nenvironments: {prod: {host: live}}\n"
SQL = {"lineagec.yaml": "inputs: [{sql: v.sql, dialect: postgres, into: /PostgreSQL/h/d/s}]"}


def accept(workspace, files=()):
    workspace.write({"lineagec.yaml": SETTINGS, "m.lineage": SOURCE, **dict(files)})
    assert workspace.run("check", "--strict").exit_code == 1
    assert workspace.run("check", "--update-baseline").exit_code == 0
    return (workspace.root / "lineagec.baseline").read_text(encoding="utf-8")


def codes(workspace, *arguments):
    result = workspace.run("check", "--format", "json", *arguments)
    return [each["code"] for each in json.loads(result.stdout)["findings"]]


def test_it_holds_in_another_file_line_and_environment(workspace):
    assert accept(workspace).splitlines()[1:] == [
        f"unmapped-column: nothing feeds `{name}` in `/Filesystem/${{host}}/b.csv`"
        for name in ("old", "older")
    ]
    (workspace.root / "m.lineage").unlink()
    workspace.write({"n.lineage": f"# A comment.\n{SOURCE}"})

    result = workspace.run("check", "--strict", "--env", "prod")

    assert (result.exit_code, result.stdout) == (
        0,
        "Checked 1 file: no findings.\nThe baseline holds 1 known finding.\n",
    )
    assert workspace.run("build", "--strict").exit_code == 0


MANY = ", ".join(f"c{number}" for number in range(30))


@pytest.mark.parametrize(
    ("before", "after", "is_new"),
    [
        ("p, q", "p", False),
        ("p, q", "q, p", False),
        ("p", "p, q", True),
        ("p, q", "p, r", True),
        (f"{MANY}, p", f"{MANY}, q", True),
        (f"{MANY}, p", MANY, False),
    ],
)
@pytest.mark.parametrize("code", ["unmapped-column", "missing-attribute"])
def test_a_list_is_new_only_if_it_has_grown(workspace, code, before, after, is_new):
    policy = "rules: {unmapped-column: off}\npolicies: {require: [{attribute: O, under: b, each: column}]}"
    settings = SETTINGS + (policy if code == "missing-attribute" else "")
    accept(workspace, {"lineagec.yaml": settings, "m.lineage": SOURCE.replace("old, older", before)})

    assert codes(workspace.write({"m.lineage": SOURCE.replace("old, older", after)})) == [code] * is_new


def test_more_forbidden_data_on_an_accepted_route_is_new(workspace):
    source = SOURCE + "b -> c\n"
    accept(
        workspace, {"lineagec.yaml": SETTINGS + "policies: {forbid: [{from: a, to: c}]}", "m.lineage": source}
    )

    assert codes(workspace) == []
    assert codes(workspace.write({"m.lineage": source + "a/y -> b/x"})) == ["forbidden-flow"]


def test_one_more_warning_in_the_same_words_is_new(workspace):
    script = "create table t (id int);\n" + "insert into t select nope from t;\n"
    accept(workspace, SQL | {"v.sql": script, "m.lineage": ""})

    assert codes(workspace.write({"v.sql": f"\n\n{script}"})) == []
    assert codes(workspace.write({"v.sql": script + script.splitlines()[1]})) == ["unresolved-lineage"] * 2


@pytest.mark.parametrize(
    "line", ["<<<<<<< HEAD", "unknown-node: anything", "stale-approval: a", "unmapped-column"]
)
def test_a_damaged_line_is_an_error_there_until_the_file_is_written_again(workspace, line):
    text = accept(workspace)
    workspace.write({"lineagec.baseline": f"\ufeff{text}{line}\n".replace("\n", "\r\n").encode()})

    (finding,) = json.loads(workspace.run("check", "--format", "json").stdout)["findings"]

    assert (finding["severity"], finding["file"], finding["line"]) == ("error", "lineagec.baseline", 4)
    assert workspace.run("check", "--update-baseline").exit_code == 0


def test_sources_that_do_not_compile_leave_it_alone(workspace):
    text = accept(workspace)

    result = workspace.write({"m.lineage": "a -> nowhere"}).run("check", "--update-baseline")

    assert result.exit_code == 1
    assert (workspace.root / "lineagec.baseline").read_text(encoding="utf-8") == text


def test_each_member_has_its_own(workspace):
    workspace.write({"lineagec.yaml": SETTINGS + "members: [one, two]"})
    for name, source in (("one", SOURCE), ("two", SOURCE.replace(".csv", ".txt"))):
        workspace.write({f"{name}/lineagec.yaml": "{}", f"{name}/m.lineage": source})

    assert workspace.run("check", "one", "--update-baseline").exit_code == 0
    assert (codes(workspace, "one"), codes(workspace)) == ([], ["unmapped-column"])
    assert workspace.run("check", "--update-baseline", "--strict").exit_code == 0
    assert sorted(path.parent.name for path in workspace.root.rglob("*.baseline")) == ["one", "two"]
    assert "b.txt" not in (workspace.root / "one/lineagec.baseline").read_text(encoding="utf-8")
    workspace.write({"two/lineagec.baseline": "damaged"})
    assert (codes(workspace, "one"), sorted(codes(workspace, "two"))) == ([], ["syntax", "unmapped-column"])


@pytest.mark.parametrize("root", ["", "team/"])
def test_the_longest_pattern_of_files_sets_a_warning_s_level(workspace, root):
    rules = "rules: {old/kept: {CODE: warning}, old/**: {CODE: off}, CODE: error}".replace(
        "CODE", "unmapped-column"
    )
    workspace.write({"lineagec.yaml": "members: [team]", f"{root}lineagec.yaml": SETTINGS + rules})
    for number, folder in enumerate(["new", "old", "old/kept"]):
        workspace.write({f"{root}{folder}/m.lineage": SOURCE.replace(".csv", f"{number}.csv")})

    findings = json.loads(workspace.run("check", "--format", "json").stdout)["findings"]

    assert {each["file"]: each["severity"] for each in findings} == {
        f"{root}new/m.lineage": "error",
        f"{root}old/kept/m.lineage": "warning",
    }


@pytest.mark.parametrize(
    "rules", ["{old: {unmaped-column: off}}", "{old: {syntax: off}}", "{old: {no-template: no}}"]
)
def test_a_mistake_under_a_pattern_is_an_error(workspace, rules):
    workspace.write({"lineagec.yaml": f"{SETTINGS}rules: {rules}", "m.lineage": SOURCE})

    assert "lineagec.yaml:3" in workspace.run("check").stdout


def test_text_counts_the_warnings_past_the_twentieth_and_an_import_points_to_the_baseline(workspace):
    script = "create table t (id int);\n" + "insert into t select nope from t;\n" * 23
    workspace.write(SQL | {"v.sql": script})
    importing = (
        "import",
        "sql",
        "v.sql",
        "--dialect",
        "postgres",
        "--into",
        "/PostgreSQL/h/d/s",
        "-o",
        "out",
    )

    printed = workspace.run("check").stdout

    assert printed.count("warning[") == 20
    assert "Not shown: 3 more `unresolved-lineage` warnings" in printed
    assert workspace.run("check", "--all-warnings").stdout.count("warning[") == 23
    printed = workspace.run(*importing, "--all-warnings").stdout
    assert (printed.count("warning["), "--update-baseline" in printed) == (23, True)
