import json

import pytest

from tests.support.diffs import SHOP, S, commit, diff, paths, report
from tests.support.git import git

WIDER = SHOP.replace("name, status", "name, status, extra")


def against(workspace, ref, *arguments):
    result = workspace.run("diff", *arguments, "--against", ref, "--format", "json")
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout)


def test_a_ref_means_its_merge_base_and_nothing_is_checked_out(workspace):
    fork = commit(workspace, {"a.lineage": SHOP})
    commit(workspace, {"a.lineage": SHOP.replace("status", "later_on_main")})
    git("switch", "-c", "topic", fork)
    workspace.write({"a.lineage": WIDER})

    found = against(workspace, "main")

    assert found["base"]["commit"] == fork
    assert (paths(found["nodes"]["added"]), found["nodes"]["removed"]) == ([f"{S}/raw/extra"], [])
    assert git("status", "--porcelain") == "M a.lineage"


@pytest.mark.parametrize("path", ["data/lineage", "data/lineage/a.lineage"])
def test_a_project_in_a_subfolder_is_read_alone(workspace, path):
    commit(workspace, {"data/lineage/a.lineage": SHOP, "other/b.lineage": "not a source"})
    workspace.write({"data/lineage/a.lineage": WIDER})

    found = against(workspace, "main", path)

    assert not found["partial"]
    assert [(each["file"], each["line"]) for each in found["nodes"]["added"]] == [
        ("data/lineage/a.lineage", 3)
    ]


def test_each_side_has_its_own_settings(workspace):
    source = SHOP.replace("host/", "${host}/")
    commit(workspace, {"a.lineage": source, "lineagec.yaml": "vars: {host: old}"})
    workspace.write({"lineagec.yaml": "vars: {host: new}"})

    assert against(workspace, "main")["renames"] == [{"from": "/DB/old", "to": "/DB/new"}]
    assert against(workspace, "main", "--var", "host=same")["nodes"]["added"] == []


def test_each_side_has_its_own_templates(workspace):
    template = "type: Own\ntop: [T]\nnodes:\n  T: {role: dataset, children: [C]}\n  C: {role: field}\n"
    files = {
        "lineagec.yaml": "templates: own",
        "own/t.yaml": template,
        "a.lineage": "resource Own {\nt (c)\n}",
    }
    commit(workspace, files)
    workspace.write({"own/t.yaml": template.replace("C", "Cell")})

    (changed,) = against(workspace, "main")["nodes"]["changed"]

    assert (changed["differences"][0]["before"], changed["type"]) == (["C"], "Cell")


def test_a_project_that_is_new_on_the_branch_is_all_additions(workspace):
    commit(workspace, {"README": "x"})
    workspace.write({"p/a.lineage": SHOP, "p/lineagec.yaml": "environments: {prod: {}}"})

    found = against(workspace, "main", "p", "--env", "prod")

    assert (len(found["edges"]["added"]), found["nodes"]["removed"], found["partial"]) == (3, [], False)


@pytest.mark.parametrize("ref", ["origin/main", "origin/topic~1"])
def test_a_shallow_clone_is_told_a_fetch_that_works(workspace, monkeypatch, ref):
    commit(workspace, {"a.lineage": SHOP})
    git("switch", "-c", "topic")
    commit(workspace, {"a.lineage": WIDER})
    git("clone", "--depth", "1", workspace.root.as_uri(), "../clone")
    monkeypatch.chdir("../clone")

    refused = workspace.run("diff", "--against", ref)

    assert (refused.exit_code, refused.stdout) == (2, "")
    advice = refused.stderr.partition("run `git ")[2].partition("`")[0]
    git(*advice.replace("'", "").split())
    assert paths(against(workspace, ref)["nodes"]["added"]) == [f"{S}/raw/extra"]


def test_a_shallow_clone_with_both_tips_lacks_the_merge_base(workspace, monkeypatch):
    commit(workspace, {"a.lineage": SHOP})
    git("switch", "-c", "topic")
    commit(workspace, {"a.lineage": WIDER})
    git("clone", "--depth", "1", "--no-single-branch", workspace.root.as_uri(), "../clone")
    monkeypatch.chdir("../clone")

    refused = workspace.run("diff", "--against", "origin/main")

    assert refused.exit_code == 2
    assert "git fetch --unshallow origin" in refused.stderr
    assert "Did you mean `origin/main`?" in workspace.run("diff", "--against", "main").stderr


@pytest.mark.parametrize("ref", ["nothing", "--help", "^main", "main..main", ""])
def test_what_names_no_commit_is_refused(workspace, ref):
    commit(workspace, {"a.lineage": SHOP})

    result = workspace.run("diff", f"--against={ref}")

    assert result.exit_code == 2
    assert "is no folder, and no commit" in result.stderr


def test_a_ref_needs_a_repository(workspace, monkeypatch):
    monkeypatch.setenv("GIT_CEILING_DIRECTORIES", str(workspace.root.parent))

    result = workspace.write({"a.lineage": SHOP}).run("diff", "--against", "main")

    assert result.exit_code == 2
    assert "`main` is no folder" in result.stderr


def test_a_name_that_is_a_folder_and_a_branch_is_not_guessed(workspace):
    commit(workspace, {"main/a.lineage": SHOP, "lineagec.yaml": ""})

    assert "both a path and a git ref" in workspace.run("diff", "--against", "main").stderr
    assert "part of the project itself" in workspace.run("diff", "--against", "./main").stderr
    assert against(workspace, "main~0")["nodes"]["added"] == []


def test_sources_in_a_submodule_make_the_diff_partial(workspace):
    workspace.write({"inner/a.lineage": SHOP})
    commit(type(workspace)(workspace.root / "inner"))
    commit(workspace)

    assert "inner is a submodule" in against(workspace, "main")["base"]["errors"][0]


@pytest.mark.parametrize(
    "base",
    [
        SHOP + "s/nothing -> s/clean\n",
        "resource {{",
        {"a.lineage": b"\xff"},
        {"lineagec.yaml": "nonsense: 1"},
    ],
)
@pytest.mark.parametrize("format_name", ["text", "markdown"])
def test_a_base_that_does_not_compile_gives_a_partial_diff(workspace, base, format_name):
    assert report(workspace, base, WIDER)["partial"]
    assert "(partial)" in diff(workspace, base, WIDER, "--format", format_name).stdout


def test_the_branch_may_bring_in_a_variable_or_an_environment(workspace):
    head = {
        "a.lineage": SHOP.replace("host/", "${host}/"),
        "lineagec.yaml": "vars: {host: host}\nenvironments: {prod: {}}",
    }

    with_variable = report(workspace, SHOP, head, "--var", "host=host")
    with_environment = report(workspace, SHOP, head, "--env", "prod")

    assert (with_variable["partial"], with_variable["nodes"]["added"]) == (False, [])
    assert (with_environment["partial"], with_environment["nodes"]["added"]) == (True, [])


def test_a_head_that_does_not_compile_gives_errors_and_no_report(workspace):
    result = diff(workspace, SHOP, SHOP + "s/nothing -> s/clean\n")

    assert (result.exit_code, result.stdout) == (1, "")
    assert "unknown-node" in result.stderr


def test_a_warning_that_counts_as_an_error_does_not_stop_the_diff(workspace):
    head = {
        "a.lineage": SHOP.replace("clean (id,", "clean (unfed, id,"),
        "lineagec.yaml": "rules: {unmapped-column: error}",
    }

    assert paths(report(workspace, SHOP, head)["nodes"]["added"]) == [f"{S}/clean/unfed"]


@pytest.mark.parametrize(
    "policy", ["require: [{attribute: Owner, under: s/gone}]", "propagate: [{attribute: PII}]"]
)
def test_a_policy_that_has_lost_its_subject_spoils_neither_side(workspace, policy):
    base = {"lineagec.yaml": f"policies:\n  {policy}", "a.lineage": SHOP}

    found = report(workspace, base, base | {"a.lineage": SHOP.replace(", status", "")})

    assert (paths(found["nodes"]["removed"]), found["partial"]) == ([f"{S}/raw/status"], False)
