"""What `init --ci` writes."""

import json
import shutil
import subprocess
from importlib import metadata
from pathlib import Path

import pytest
import yaml

from tests.support.ci import installs, run_script
from tests.support.git import commit_all, git
from tests.support.workspace import REPOSITORY

WORKFLOW = Path(".github/workflows/lineage.yml")


@pytest.fixture(autouse=True)
def installed_from(workspace, monkeypatch, tmp_path):
    """The file in which pip records it. The working folder is a repository."""
    git("init", "--quiet", cwd=workspace.root)
    monkeypatch.setattr(metadata, "distribution", lambda _: metadata.PathDistribution(tmp_path))
    return tmp_path / "direct_url.json"


def github_steps():
    return yaml.safe_load(WORKFLOW.read_text())["jobs"]["lineage"]["steps"]


def gitlab_job():
    return yaml.safe_load(Path(".gitlab-ci.yml").read_text())["lineage"]


@pytest.mark.skipif(not shutil.which("actionlint"), reason="actionlint is not on PATH")
@pytest.mark.parametrize("address", [None, "https://github.com/acme/tool@v1", "https://example.com/tool.git"])
def test_the_workflow_and_its_use_of_the_action_pass_actionlint(workspace, address):
    workspace.write({".lineagec/action.yml": (REPOSITORY / "action.yml").read_bytes()})
    workspace.run("init", "lineage", "--ci", "github", *(["--install-from", address] if address else []))
    done = subprocess.run(["actionlint", WORKFLOW], capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (0, "")


def test_the_default_is_the_commit_that_was_installed(workspace, installed_from):
    record = {"url": "ssh://git@github.com/acme/tool.git", "vcs_info": {"vcs": "git", "commit_id": "0a1b"}}
    installed_from.write_text(json.dumps(record))
    workspace.run("init", "data/yes: #1", "--ci", "github")
    step = github_steps()[1]
    assert (step["uses"], step["with"]) == ("acme/tool@0a1b", {"path": "data/yes: #1"})


def test_without_an_address_it_asks_for_a_variable(workspace):
    assert "Set the CI variable LINEAGEC_REPOSITORY" in workspace.run("init", "--ci", "github").stdout
    assert github_steps()[1]["env"]["LINEAGEC_REPOSITORY"] == "${{ vars.LINEAGEC_REPOSITORY }}"


def test_the_workflow_fetches_the_action_from_any_git_address(workspace, tmp_path):
    tool = tmp_path / "tool"
    tool.mkdir()
    shutil.copy(REPOSITORY / "action.yml", tool)
    workspace.run("init", "--ci", "github", "--install-from", f"{tool.as_uri()}@{commit_all(tool)}")
    _, fetch, action, _ = github_steps()
    assert run_script(fetch["run"], workspace.root, fetch["env"]).returncode == 0
    assert Path(action["uses"], "action.yml").is_file()


def test_the_gitlab_job_builds_diffs_and_reports(workspace):
    workspace.run("init", "my lineage", "--ci", "gitlab")
    job = gitlab_job()
    variables = job["variables"] | {"CI_MERGE_REQUEST_DIFF_BASE_SHA": commit_all(workspace.root)}

    def run_with(flow):
        workspace.write({"my lineage/more.lineage": flow})
        done = run_script("\n".join(job["script"]), workspace.root, variables)
        report = json.loads(Path(job["artifacts"]["reports"]["codequality"]).read_text())
        return done, [issue["check_name"] for issue in report]

    good, issues = run_with("export/status -> customer/id")
    assert (good.returncode, issues) == (0, [])
    assert "status" in good.stdout
    assert Path(job["artifacts"]["paths"][0], "my lineage.zip").is_file()
    bad, issues = run_with("export -> nowhere")
    assert (bad.returncode, issues) == (1, ["unknown-node"])


@installs
def test_the_gitlab_job_installs_from_its_address(workspace):
    address = f"{REPOSITORY.as_uri()}@{git('rev-parse', 'HEAD', cwd=REPOSITORY)}"
    workspace.write({"t.sql": "create table t (x int)"})
    workspace.run("init", "--dialect", "postgres", "--ci", "gitlab", "--install-from", address)
    job = gitlab_job()
    script = [
        "python -m venv .image",
        ". .image/bin/activate",
        *job["before_script"],
        ".image/bin/lineagec check",
    ]
    done = run_script("\n".join(script), workspace.root, job["variables"])
    assert done.returncode == 0, done.stdout


def test_a_project_and_a_pipeline_that_exist_are_kept(workspace):
    workspace.write({"lineagec.yaml": "# mine", ".gitlab-ci.yml": "# mine"})
    result = workspace.run("init", "--ci", "gitlab")
    assert [line for line in result.stdout.splitlines() if "Wrote" in line] == ["Wrote .gitlab/lineage.yml"]
    assert "include:" in result.stdout
    assert workspace.run("init", "--ci", "gitlab").exit_code == 2


@pytest.mark.parametrize(
    "arguments",
    [
        ["--ci", "github", "--install-from", "https://me:password@example.com/tool"],
        ["--ci", "gitlab", "--install-from", "https://example.com/$(tool)"],
        ["--ci", "github", "${{ github.token }}"],
        ["--install-from", "https://example.com/tool"],
    ],
)
def test_a_refusal_writes_nothing(workspace, arguments):
    assert workspace.run("init", *arguments).exit_code == 2
    assert [path.name for path in Path().iterdir()] == [".git"]
