import pytest

from lineagec.errors import UsageError
from lineagec.model import limits
from lineagec.project.git_tree import Repository, open_commit
from lineagec.project.tree import DiskTree, TooLargeError
from tests.support.diffs import commit


def test_a_commit_reads_as_the_same_folder_on_disk_does(workspace):
    names = ["a", "d/b", "d/.dotted", "d/.hidden/c", ".hidden/e", "d/new\nline", "d/ü 'x'", "-rf", "d2/f"]
    workspace.write(
        {f"p/{name}": name.encode() + b"\0\r\n" for name in names} | {"beside": "x", "p/empty": ""}
    )
    root = workspace.root / "p"
    (root / "to_folder").symlink_to("d")
    (root / "d/to_file").symlink_to("../to_folder/./b")
    disk = DiskTree(root)

    with open_commit(Repository(root), commit(workspace)) as tree:
        for folder in ("", ".", "d", "d/", "./d", "to_folder", ".hidden"):
            assert sorted(tree.files(folder)) == sorted(disk.files(folder))
        for path in [*disk.files(), "to_folder/b"]:
            assert (tree.read(path), tree.shown_as(path)) == (disk.read(path), disk.shown_as(path))
        for path in ("", "d", "d/b", "to_folder/b", "missing", "beside"):
            assert tree.exists(path) == disk.exists(path)


def test_files_that_an_archive_would_drop_are_read(workspace):
    made = commit(workspace, {".gitattributes": "a export-ignore\n", "a": "then"})
    workspace.write({"a": "now"})

    with open_commit(Repository(workspace.root), made) as tree:
        assert tree.read("a") == b"then"


@pytest.mark.parametrize("target", ["../beside", "{root}/beside", "up/beside", "link"])
def test_a_link_never_leads_outside_the_project(workspace, target):
    workspace.write({"beside": "x", "p/a": "x"})
    (workspace.root / "p/up").symlink_to("..")
    (workspace.root / "p/link").symlink_to(target.format(root=workspace.root))

    with open_commit(Repository(workspace.root / "p"), commit(workspace)) as tree:
        for path in ("link", "../beside", "/a"):
            with pytest.raises(UsageError, match="leads outside the project"):
                tree.read(path)


def test_a_file_past_the_limit_is_refused_and_the_next_is_read(workspace, monkeypatch):
    monkeypatch.setattr(limits, "FILE_BYTES", 5)

    with open_commit(Repository(workspace.root), commit(workspace, {"big": "123456", "small": "1"})) as tree:
        with pytest.raises(TooLargeError):
            tree.read("big")
        assert tree.read("small") == b"1"


def test_a_hook_that_sets_git_dir_still_reads_the_subfolder(workspace, monkeypatch):
    made = commit(workspace, {"p/a": "x", "beside": "x"})
    monkeypatch.setenv("GIT_DIR", str(workspace.root / ".git"))

    with open_commit(Repository(workspace.root / "p"), made) as tree:
        assert tree.files() == ["a"]
