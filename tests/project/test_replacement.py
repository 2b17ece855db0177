"""Every command that replaces files is stopped at each of its renames, and must leave all or nothing."""

import errno
import json
import os
import shutil
import signal
from itertools import count
from pathlib import Path

import pytest

from lineagec.editing.format import run as formatting
from lineagec.editing.move import run as moving
from lineagec.project.replacement import Change, apply_changes, open_stage, recover, replace_files

TABLES = "resource  PostgreSQL {\n h/d/s as s {\n a (x)\n b (x)\n }\n}\n"
PROJECT = {"tables.lineage": TABLES, "flows/f.lineage": "s/a  ->  s/b\n"}
EXPORT = """layer,1,Physical,Physical
resource,1,Oracle,Oracle,,1
node,1,,{0},Database,1
"""
KAFKA = "resource,2,Kafka,Kafka,,1\nnode,2,,cluster,Cluster,2\n"
BUILD = "build --target ome --target openlineage --target omd"
IMPORT = "import manta links.csv -o flows/made --force"
COMMANDS = {
    "mv s/a c": ({}, None, {}),
    "fmt": ({}, None, {}),
    BUILD: ({}, "build --target ome --target openlineage", {"flows/f.lineage": "s/b -> s/a"}),
    IMPORT: ({"links.csv": "/one/a/x,/two/b/x"}, IMPORT, {"links.csv": "/one/c/x,/two/d/x"}),
    "drift e.csv --update": (
        {"e.csv": EXPORT.format("OLD") + KAFKA},
        "import manta e.csv --external -o pulled",
        {"e.csv": EXPORT.format("NEW")},
    ),
}
"""Each has the files that it starts with, an earlier command, and the edits that were made after that."""


def contents():
    return {str(path): path.is_file() and path.read_bytes() for path in Path().rglob("*")}


def at_rename(monkeypatch, number, action, *, after=False):
    renames, replace = count(), os.replace

    def interrupted(*paths):
        is_due = next(renames) == number
        if is_due and not after:
            action()
        replace(*paths)
        if is_due and after:
            action()

    monkeypatch.setattr(os, "replace", interrupted)


def run_until(stop, workspace, command, number, *, after=False):
    """Return True if the command got as far as that rename."""

    def fail():
        reached.append(number)
        raise stop

    reached = []
    if stop is not signal.SIGKILL:
        with pytest.MonkeyPatch.context() as patch:
            at_rename(patch, number, fail, after=after)
            status = workspace.run(*command.split()).exit_code
        assert not reached or status == (2 if isinstance(stop, OSError) else 130)
        return bool(reached)
    if (child := os.fork()) == 0:
        try:
            at_rename(pytest.MonkeyPatch(), number, lambda: os.kill(os.getpid(), stop), after=after)
            workspace.run(*command.split())
        finally:
            os._exit(0)
    return os.WIFSIGNALED(os.waitpid(child, 0)[1])


@pytest.mark.parametrize("after", [False, True])
@pytest.mark.parametrize(
    "stop", [OSError(errno.EIO, "I/O error"), KeyboardInterrupt(), signal.SIGKILL], ids=repr
)
@pytest.mark.parametrize("command", COMMANDS)
def test_a_command_that_is_stopped_at_any_rename_changes_nothing(workspace, command, stop, after):
    files, earlier, edits = COMMANDS[command]
    workspace.write(PROJECT | files)
    if earlier:
        assert workspace.run(*earlier.split()).exit_code == 0
    workspace.write(edits)
    before, number = contents(), 0
    while run_until(stop, workspace, command, number, after=after):
        if stop is signal.SIGKILL:
            assert workspace.run("check").exit_code == 0
        assert contents() == before
        number += 1
    assert number >= 2
    assert contents() != before
    assert not list(Path().rglob(".*"))


@pytest.fixture
def half_moved(workspace):
    """The first of two files has its new text, and the command is dead."""
    before = workspace.write(PROJECT) and contents()
    assert run_until(signal.SIGKILL, workspace, "mv s/a c", 1)
    assert Path("flows/f.lineage").read_text() == "s/c  ->  s/b\n"
    return before


@pytest.mark.parametrize("after", [False, True])
def test_recovery_can_be_killed_too(workspace, half_moved, after):
    assert run_until(signal.SIGKILL, workspace, "check", 0, after=after)
    assert workspace.run("check").exit_code == 0
    assert contents() == half_moved


def test_an_edit_after_the_kill_is_kept_and_so_is_the_old_text(workspace, half_moved):
    result = workspace.write({"flows/f.lineage": "# mine"}).run("check")
    assert result.exit_code == 2
    assert "edited since: flows/f.lineage" in result.stderr
    assert workspace.run("check").exit_code == 0
    assert Path("flows/f.lineage").read_text() == "# mine"
    assert [each.read_text() for each in Path().glob(".before-*/old-0")] == [PROJECT["flows/f.lineage"]]


def test_a_stage_that_came_with_a_checkout_is_not_obeyed(workspace, half_moved, monkeypatch):
    monkeypatch.chdir(shutil.copytree(workspace.root, workspace.root.parent / "clone"))
    before = contents()
    workspace.run("check")
    assert contents() == before


@pytest.mark.parametrize("place", ["../outside/f", "link/f", "link/../outside/f", "{root}/../outside/f"])
def test_recovery_stays_in_its_folder(workspace, half_moved, place):
    (outside := workspace.root.parent / "outside").mkdir()
    Path("link").symlink_to(outside)
    (journal,) = Path().glob(".staging-*/journal.json")
    journal.write_text(json.dumps([[place.format(root=workspace.root), None, None]]))
    assert "cannot be undone" in workspace.run("check").stderr
    assert list(outside.iterdir()) == []


def test_a_command_that_is_still_running_is_not_disturbed(tmp_path, monkeypatch):
    at_rename(monkeypatch, 1, lambda: recovered.append(recover(tmp_path)))
    recovered = []
    replace_files({tmp_path / "a": b"1", tmp_path / "b": b"2"})
    assert recovered == [False]
    assert {each.name: each.read_text() for each in tmp_path.iterdir()} == {"a": "1", "b": "2"}


def test_without_hard_links_the_old_file_is_still_put_back(tmp_path, monkeypatch):
    def refuse(*_, **__):
        raise OSError(errno.EPERM, "not permitted")

    (tmp_path / "a").write_text("old")
    monkeypatch.setattr(os, "link", refuse)
    at_rename(monkeypatch, 0, refuse, after=True)
    with open_stage(tmp_path) as stage:
        (stage / "a").write_text("new")
        with pytest.raises(PermissionError):
            apply_changes(stage, [Change(stage.parent / "a", stage / "a")])
    assert (tmp_path / "a").read_text() == "old"


@pytest.mark.parametrize("moment", ["working", 0, 1])
@pytest.mark.parametrize("command", ["mv s/a c", "fmt"])
def test_an_edit_that_is_saved_meanwhile_stops_the_command(workspace, monkeypatch, command, moment):
    def edit():
        Path("tables.lineage").write_text(TABLES + "# mine\n")

    before = workspace.write(PROJECT) and contents()
    if moment == "working":
        module = formatting if command == "fmt" else moving
        monkeypatch.setattr(module, "save", lambda *all, save=module.save: edit() or save(*all))
    else:
        at_rename(monkeypatch, moment, edit)
    result = workspace.run(*command.split())
    assert result.exit_code == 2
    assert "tables.lineage was edited while this ran" in result.stderr
    assert contents() == before | {"tables.lineage": f"{TABLES}# mine\n".encode()}


def test_mv_notices_an_edit_to_a_source_that_it_would_not_have_changed(workspace, monkeypatch):
    def edit_and_save(*arguments, save=moving.save):
        Path("other.lineage").write_text("s/b -> s/a")
        save(*arguments)

    monkeypatch.setattr(moving, "save", edit_and_save)
    result = workspace.write(PROJECT | {"other.lineage": ""}).run("mv", "s/a", "c")
    assert "other.lineage was edited" in result.stderr
    assert Path("tables.lineage").read_text() == TABLES
