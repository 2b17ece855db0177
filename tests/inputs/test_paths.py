"""Which files an input reads. CI runs us on strangers' pull requests, and leaves credentials in checkouts."""

import os
from pathlib import Path

import pytest

from tests.support.git import commit_all, git

SECRET = "s3cret"
SQL = f"create table {SECRET} (x int); select from from {SECRET};"


def settings(path):
    return {"p/lineagec.yaml": f"inputs: [{{sql: {path}, dialect: postgres, into: /PostgreSQL/h/d/s}}]"}


def tables(workspace):
    result = workspace.run("tree", "--project", "p")
    assert result.exit_code == 0, result.output
    return "".join(name for name in "abcd" if f"table_{name}" in result.stdout)


@pytest.mark.parametrize(
    ("path", "read"),
    [
        ("../sql", "abc"),
        ("../sql/", "abc"),
        ("./../sql/a.sql", "a"),
        ("../sql/*.sql", "a"),
        ("../sql/**/*.sql", "ac"),
        ("../sql/*", "abc"),
        ("[../sql, ../sql/a.sql]", "abc"),
        ("..", "abc"),
        ("../sql/*.txt", "d"),
    ],
)
def test_files_folders_and_patterns(workspace, path, read):
    files = {"a": "a.sql", "b": "b.DDL", "c": "deep/c.sql", "d": "d.txt"}
    workspace.write({f"sql/{file}": f"create table table_{name} (x int)" for name, file in files.items()})
    workspace.write({"sql/.hidden.sql": SQL, "sql/.old/a.sql": SQL, **settings(path)})
    commit_all(workspace.root)
    assert tables(workspace) == read
    assert SECRET not in workspace.run("check", "p").output
    assert workspace.run("diff", "p", "--against", "main", "--fail-on", "change").exit_code == 0


@pytest.fixture
def repository(workspace):
    workspace.write(
        {"p/a.lineage": "", "p/sql/a.sql": "create table table_a (x int)", ".gitignore": "*.json"}
    )
    commit_all(workspace.root)
    names = ["../outside/a.sql", ".git/a.sql", ".env", ".hidden/a.sql", "p/.a.sql", "token.json"]
    return workspace.write(dict.fromkeys(names, SQL))


FORBIDDEN = ["../../outside/a.sql", "../.git/a.sql", "../.env", "../.hidden/a.sql", ".a.sql", "../token.json"]


def assert_refused_on_disk_and_in_a_commit(workspace):
    on_disk = workspace.run("check", "p")
    assert on_disk.exit_code == 1
    assert "p/lineagec.yaml:1" in on_disk.output
    commit_all(workspace.root)
    workspace.write({"p/lineagec.yaml": ""})
    in_commit = workspace.run("diff", "p", "--against", "main")
    assert "(partial)" in in_commit.output
    assert SECRET not in on_disk.output + in_commit.output


@pytest.mark.parametrize(
    "path", [*FORBIDDEN, "../../outside", "../../*/a.sql", "../.git", "../.*/a.sql", "../*.json", "absolute"]
)
def test_a_forbidden_path_is_refused(repository, path):
    absolute = repository.root.parent / "outside/a.sql"
    assert_refused_on_disk_and_in_a_commit(
        repository.write(settings(absolute if path == "absolute" else path))
    )


@pytest.mark.parametrize("target", FORBIDDEN)
@pytest.mark.parametrize("path", ["sql", "sql/link.sql"])
def test_a_link_to_one_is_refused(repository, path, target):
    Path("p/sql/link.sql").symlink_to(f"../{target}")
    assert_refused_on_disk_and_in_a_commit(repository.write(settings(path)))


@pytest.mark.parametrize("path", ["link", "link/a.sql", "link/*.sql"])
@pytest.mark.parametrize("target", ["../../outside", "../.git"])
def test_a_link_to_a_forbidden_folder_is_refused(repository, path, target):
    Path("p/link").symlink_to(target)
    assert_refused_on_disk_and_in_a_commit(repository.write(settings(path)))


def test_a_file_of_another_kind_beside_the_project_is_read_once_git_tracks_it(repository):
    repository.write({"b.txt": "create table table_b (x int)", **settings("../b.txt")})
    assert "may not be read" in repository.run("check", "p").output
    git("add", "b.txt", cwd=repository.root)
    assert tables(repository) == "b"


def test_with_no_git_an_input_stays_in_the_project(workspace):
    result = workspace.write({"a.sql": SQL, **settings("../a.sql")}).run("check", "p")
    assert result.exit_code == 1
    assert "there is no git work tree" in result.output
    assert SECRET not in result.output


@pytest.mark.parametrize(
    "make", [os.mkfifo, lambda path: Path(path).symlink_to("gone")], ids=["pipe", "link"]
)
def test_what_is_no_regular_file_is_reported_and_not_waited_for(repository, make):
    make("p/sql/odd.sql")
    assert "unreadable-input" in repository.write(settings("sql")).run("check", "p").output
    assert tables(repository) == "a"


@pytest.mark.parametrize(
    ("path", "leads_to", "is_reported"),
    [
        ("../sql", "../shared", True),
        ("../sql/**/*.sql", "../shared", True),
        ("../sql", "../../outside", True),
        ("../sql", "../notes", False),
        ("../sql/*.sql", "../shared", False),
        ("[../sql, ../shared]", "../shared", False),
        ("[../sql, ../sql/link]", "../shared", False),
    ],
)
def test_a_linked_folder_that_is_not_followed_is_reported(workspace, path, leads_to, is_reported):
    workspace.write({"sql/a.sql": "", "shared/b.sql": "", "notes/a.txt": "", **settings(path)})
    workspace.write({"../outside/a.sql": SQL})
    Path("sql/link").symlink_to(leads_to)
    commit_all(workspace.root)
    output = workspace.run("check", "p").output
    assert ("`../sql/link` is a link to a folder" in output) is is_reported
    assert SECRET not in output
