"""CI runs us on strangers' pull requests: nothing in a project reads or writes outside it."""

import json
import subprocess
from pathlib import Path

import pytest

from lineagec.backends.target import TARGETS
from tests.support.diffs import SHOP, commit

SECRET = "s3cret"
UNTIDY = f"resource Kafka {{\n      {SECRET}\n}}\n"
BUILD = ["build", *(f"--target={name}" for name in TARGETS)]
CATALOGUES = """
collibra: {community: ../../outside/x}
alation:
  sources: {/DB/host: {data_source: 1}, /Jobs: {data_source: 2}, /Reports/bi: {bi_server: 3}}
"""
DIFF = ["diff", "--against", "../base", "--format", "markdown"]
COMMANDS = [["check"], BUILD, DIFF, ["fmt"], ["mv", "s/raw", "new"], ["drift", "../links.csv", "--update"]]
LINKS = {"b.lineage": "a.lineage", "lineagec.yaml": "t.yaml", "own": "", "own/t.yaml": "t.yaml"}


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


@pytest.fixture
def outside(workspace):
    """A folder beside the project, which no test may change."""
    files = {"a.lineage": UNTIDY, "t.yaml": f"{SECRET}: 1\n", "t.j2": f'"{SECRET}"'}
    workspace.write({f"../outside/{name}": text for name, text in files.items()})
    workspace.write({"a.lineage": SHOP, "../base/a.lineage": SHOP})
    folder = workspace.root.parent / "outside"
    before = contents(folder)
    yield folder
    assert contents(folder) == before


def refusal(workspace, command):
    result = workspace.run(*command)
    assert result.exit_code == 2, result.output
    assert SECRET not in result.output
    return result.stderr


def name_template(workspace, setting, path):
    """Returns the command that reads it."""
    value = path if setting == "templates" else {"template": path}
    workspace.write({"lineagec.yaml": json.dumps({setting: value})})
    return DIFF if setting == "diff" else ["build"]


@pytest.mark.parametrize(
    ("command", "link", "target"),
    [
        pytest.param(command, link, target, id=f"{command[0]}-{link}")
        for command in COMMANDS
        for link, target in LINKS.items()
        if not (command == ["fmt"] and link.startswith("own"))  # It reads no templates.
    ],
)
def test_a_link_out_of_the_project_is_refused(workspace, outside, command, link, target):
    if link != "lineagec.yaml":
        workspace.write({"lineagec.yaml": "templates: own" if link.startswith("own") else ""})
    Path(link).parent.mkdir(exist_ok=True)
    Path(link).symlink_to(outside / target)
    assert "leads outside the project" in refusal(workspace, command)


@pytest.mark.parametrize("setting", ["templates", "omd", "diff"])
@pytest.mark.parametrize("folder", ["../outside", "{outside}", "link", "../missing", "circle/../link", "a\0"])
def test_a_setting_neither_reads_outside_nor_tells_what_is_there(workspace, outside, setting, folder):
    Path("link").symlink_to(outside)
    Path("circle").symlink_to("circle")
    path = folder.format(outside=outside) + ("" if setting == "templates" else "/t.j2")
    result = workspace.run(*name_template(workspace, setting, path))
    assert result.exit_code != 0
    assert SECRET not in result.output
    assert folder in ("circle/../link", "a\0") or "leads outside the project" in result.stderr


@pytest.mark.parametrize("setting", ["omd", "diff"])
def test_a_link_through_a_circle_is_not_read(workspace, outside, setting):
    Path("circle").symlink_to("circle")
    Path("out").symlink_to(outside / "t.j2")
    Path("t.j2").symlink_to("circle/../out")
    assert "t.j2" in refusal(workspace, name_template(workspace, setting, "t.j2"))


@pytest.mark.parametrize("setting", ["omd", "diff"])
@pytest.mark.parametrize("path", [".git/config", "link"])
def test_the_folder_where_ci_keeps_its_token_is_not_the_project(workspace, outside, setting, path):
    workspace.write({".git/config": f'"{SECRET}"'})
    Path("link").symlink_to(".git/config")
    assert "leads outside the project" in refusal(workspace, name_template(workspace, setting, path))


@pytest.mark.parametrize("setting", ["omd", "diff"])
@pytest.mark.parametrize("text", ["{% include '../outside/t.j2' %}", "{{ lipsum.__globals__.os }}"])
def test_a_template_reaches_no_file_and_no_module(workspace, outside, setting, text):
    workspace.write({"t.j2": text})
    assert "the template failed" in refusal(workspace, name_template(workspace, setting, "t.j2"))


@pytest.mark.parametrize("pattern", ["../outside/a.lineage", "{outside}/*", "link/*"])
def test_sources_match_only_files_of_the_project(workspace, outside, pattern):
    Path("link").symlink_to(outside)
    workspace.write({"lineagec.yaml": json.dumps({"sources": [pattern.format(outside=outside)]})})
    assert "matches no source file" in workspace.run("fmt").output


@pytest.mark.parametrize("name", ["../../outside/x", "..", "a\\b"])
def test_a_connection_names_no_folder(workspace, outside, name):
    assert "cannot name a connection" in refusal(workspace, ["build", "--connection", name])
    workspace.write({"lineagec.yaml": json.dumps({"connection": name})})
    assert "cannot name a connection" in workspace.run("build").output
    assert not Path("build").exists()


def test_no_target_writes_by_a_node_s_name_or_through_a_link_in_the_output(workspace, outside):
    up = '"../../../../../outside/x"'
    source = f"resource Jobs[Oracle] {{\n  {up}/{up}/{up} as t (name)\n}}\ns/clean -> t by name\n"
    workspace.write({"lineagec.yaml": CATALOGUES, "b.lineage": source})
    result = workspace.run(*BUILD)
    assert result.exit_code == 0, result.output
    entries = sorted(Path("build").iterdir())
    assert len(entries) == len(TARGETS)
    for entry in entries:
        target = outside if entry.is_dir() else outside / "t.j2"
        entry.rename(f"../{entry.name}")
        entry.symlink_to(target)

    assert workspace.run(*BUILD).exit_code == 0
    assert not any(entry.is_symlink() for entry in entries)


def test_a_link_in_the_base_commit_is_not_followed_out(workspace, outside):
    Path("b.lineage").symlink_to(outside / "a.lineage")
    base = commit(workspace)
    Path("b.lineage").unlink()
    result = workspace.run("diff", "--against", base)
    assert "leads outside the project" in result.output
    assert SECRET not in result.output


def test_files_that_pose_as_a_repository_do_not_configure_git(workspace):
    commit(workspace, {"p/a.lineage": SHOP})
    subprocess.run(["git", "clone", "--quiet", "--bare", ".", "../bare"], check=True)
    for entry in Path("../bare").iterdir():
        entry.rename(Path("p", entry.name))
    assert "bare repository" in refusal(workspace, ["diff", "p", "--against", "HEAD~0"])


@pytest.mark.parametrize("link", ["lineagec.yaml", ".github", ".github/workflows"])
def test_init_writes_through_no_link(workspace, outside, link):
    Path(link).parent.mkdir(exist_ok=True)
    Path(link).symlink_to(outside / "new" if link.endswith(".yaml") else outside)
    ci = ["--ci", "github"] if link.startswith(".") else []
    assert "nothing was written" in refusal(workspace, ["init", *ci])
