"""A project as it was in a git commit, read without a checkout."""

import os
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from posixpath import normpath

from lineagec.errors import UsageError
from lineagec.model import limits
from lineagec.project.location import is_within, relative_to
from lineagec.project.tree import DiskTree, TooLargeError, folder_above

_LINK, _SUBMODULE = b"120000", b"160000"
_MOST_LINKS = 40
"""On the way to one file, as in Linux."""


def work_tree_above(folder: Path) -> Path | None:
    return next((each for each in (folder, *folder.parents) if (each / ".git").exists()), None)


class Repository:
    """The repository that holds a folder."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def commit(self, ref: str) -> str | None:
        done = self._run("rev-parse", "--verify", "--quiet", "--end-of-options", f"{ref}^{{commit}}")
        found = done.stdout.decode().strip()
        return found if done.returncode == 0 and found.isalnum() else None  # `^main` verifies too

    def named_commit(self, ref: str) -> str:
        """The commit that `ref` names. Raises UsageError if there is none."""
        shallow = self._is_shallow()
        if (commit := self.commit(ref)) is None:
            raise UsageError(f"`{ref}` is no commit in this clone. {self._fetch(ref, shallow)}")
        return commit

    def merge_base(self, ref: str, head: str = "HEAD") -> str:
        """The commit at which `head` left `ref`."""
        try:
            shallow = self._is_shallow()
        except UsageError as error:
            raise UsageError(f"`{ref}` is no folder, and {error}") from error
        if (commit := self.commit(ref)) is None:
            raise UsageError(
                f"`{ref}` is no folder, and no commit in this clone. {self._fetch(ref, shallow)}"
            )
        if self.commit(head) is None:
            raise UsageError("this branch has no commit yet, so it has no merge base")
        if base := self._run("merge-base", "--end-of-options", commit, head).stdout.strip():
            return base.decode()
        if shallow:
            raise UsageError(f"the merge base of `{ref}` and {head} is missing. {self._fetch(ref, shallow)}")
        raise UsageError(f"`{ref}` and {head} have no commit in common")

    def tracked(self) -> set[str]:
        return set(map(os.fsdecode, self.output("ls-files", "-z").split(b"\0")))

    def unignored(self) -> set[str]:
        """The files that git tracks, or would."""
        listed = self.output("ls-files", "-z", "--cached", "--others", "--exclude-standard")
        return set(map(os.fsdecode, listed.split(b"\0")[:-1]))

    def ignored(self, paths: Sequence[str]) -> set[str]:
        given = b"".join(os.fsencode(f"./{path}") + b"\0" for path in paths)
        said = self._run("check-ignore", "-z", "--stdin", stdin=given).stdout if paths else b""
        return {os.fsdecode(path).removeprefix("./") for path in said.split(b"\0")[:-1]}

    def output(self, *arguments: str) -> bytes:
        done = self._run(*arguments)
        if done.returncode:
            reason = os.fsdecode(done.stderr).strip().partition("\n")[0].removeprefix("fatal: ")
            raise UsageError(f"git cannot read the history of {os.path.relpath(self.folder)}: {reason}")
        return done.stdout

    def start(self, *arguments: str) -> "subprocess.Popen[bytes]":
        environment = dict(os.environ)
        if "GIT_WORK_TREE" not in environment:
            # Hooks set it, and git would then take the project's folder for the top of the repository.
            environment.pop("GIT_DIR", None)
        # Committed files can pose as a bare repository, whose configuration could name programs to run.
        command = ["git", "-c", "safe.bareRepository=explicit", *arguments]
        pipe = subprocess.PIPE
        try:
            return subprocess.Popen(
                command, cwd=self.folder, env=environment, stdin=pipe, stdout=pipe, stderr=pipe
            )
        except OSError as error:
            raise UsageError(f"cannot run git, which reads a ref: {error.strerror}") from error

    def _is_shallow(self) -> bool:
        return self.output("rev-parse", "--is-shallow-repository").strip() == b"true"

    def _run(self, *arguments: str, stdin: bytes = b"") -> "subprocess.CompletedProcess[bytes]":
        with self.start(*arguments) as process:
            stdout, stderr = process.communicate(stdin)
        return subprocess.CompletedProcess(arguments, process.returncode, stdout, stderr)

    def _fetch(self, ref: str, shallow: bool) -> str:
        """What to fetch, as a sentence."""
        remotes = os.fsdecode(self.output("remote")).split()
        if not remotes:
            return "`git branch --all` lists the branches."
        if self.commit(f"{remotes[0]}/{ref}") and not self.commit(ref):
            return f"Did you mean `{remotes[0]}/{ref}`?"
        named, _, branch = ref.removeprefix("refs/remotes/").partition("/")
        remote = named if named in remotes else remotes[0]
        # A clone of one branch fetches no other unless it is told where to keep it.
        refspec = f" +refs/heads/{branch}:refs/remotes/{remote}/{branch}" if named in remotes else ""
        if not refspec or not {"~", "^"}.isdisjoint(branch):
            refspec = f" '+refs/heads/*:refs/remotes/{remote}/*'"
        if not shallow:
            return f"Run `git fetch {remote}{refspec}`."
        return (
            f"The clone is shallow: run `git fetch --unshallow {remote}{refspec}`, "
            "or set `fetch-depth: 0` in actions/checkout, or `GIT_DEPTH: 0` in GitLab."
        )


@contextmanager
def open_commit(repository: Repository, commit: str, folder: str = "") -> Iterator["GitTree"]:
    """The repository's folder as it was in the commit, or a `folder` below the top, which may be gone."""
    tree = GitTree(repository, commit, folder)
    try:
        yield tree
    finally:
        tree.close()


class GitTree:
    """A SourceTree that treats links and hidden folders as DiskTree does."""

    def __init__(self, repository: Repository, commit: str, folder: str = "") -> None:
        self._repository, self._commit = repository, commit
        self._root = repository.folder / folder
        self._wider: list[GitTree] = []
        self._batch: subprocess.Popen[bytes] | None = None
        self._blobs: dict[str, bytes] = {}
        self._links: set[str] = set()
        self._folders = {""}
        self.submodules: list[str] = []
        """Their files are in other repositories, so here they are empty folders."""
        # Run in a subfolder, ls-tree lists that folder alone, with paths relative to it.
        listed = repository.output("ls-tree", "-r", "-t", "-z", "--end-of-options", f"{commit}:{folder}")
        for entry in listed.split(b"\0")[:-1]:
            header, _, name = entry.partition(b"\t")
            (mode, kind, object_id), path = header.split(), os.fsdecode(name)
            if kind == b"blob":
                self._blobs[path] = object_id
            else:
                self._folders.add(path)
            if mode == _LINK:
                self._links.add(path)
            elif mode == _SUBMODULE:
                self.submodules.append(path)

    def files(self, folder: str = "") -> list[str]:
        real = self._inside(folder)
        below = [path[len(real) :].lstrip("/") for path in self._blobs if is_within(path, real)]
        visible = (path for path in below if "/." not in "/" + path.rpartition("/")[0])
        found = (normpath(f"{folder or '.'}/{path}") for path in visible)
        return [
            path for path in found if path not in self._links or self.real_path(path) not in self._folders
        ]

    def linked_folders(self) -> list[str]:
        visible = (path for path in sorted(self._links) if "/." not in f"/{path}")
        return list(filter(self.is_folder, visible))

    def exists(self, path: str) -> bool:
        real = self.real_path(path)
        return normpath(path) in self._links or real in self._blobs or real in self._folders

    def is_folder(self, path: str) -> bool:
        return self.real_path(path) in self._folders

    def widened(self, prefix: str) -> "GitTree":
        if not prefix:
            return self
        above = folder_above(self._root, prefix)
        if above.is_dir():
            self._wider.append(GitTree(Repository(above), self._commit))
        else:  # The folder is gone, so git is run at the top, where `open_commit` was given it.
            top = self._repository
            self._wider.append(GitTree(top, self._commit, relative_to(top.folder, above)))
        return self._wider[-1]

    def read(self, path: str) -> bytes:
        if (real := self._inside(path)) not in self._blobs:
            raise UsageError(f"cannot read {self.shown_as(path)}: the commit has no such file")
        return self._blob(real)

    def shown_as(self, path: str) -> str:
        return DiskTree(self._root).shown_as(path)

    def close(self) -> None:
        for tree in self._wider:
            tree.close()
        if self._batch:
            with self._batch:
                self._batch.kill()
            self._batch = None

    def _blob(self, path: str) -> bytes:
        batch = self._batch = self._batch or self._repository.start("cat-file", "--batch")
        assert batch.stdin is not None
        assert batch.stdout is not None
        batch.stdin.write(self._blobs[path] + b"\n")
        batch.stdin.flush()
        match batch.stdout.readline().split():
            case [_, b"blob", size] if int(size) > limits.FILE_BYTES:
                self.close()
                raise TooLargeError
            case [_, b"blob", size] if len(content := batch.stdout.read(int(size) + 1)) > int(size):
                return content[:-1]
        self.close()
        raise UsageError(f"cannot read {self.shown_as(path)}: this clone lacks its content in that commit")

    def _inside(self, path: str) -> str:
        if (real := self.real_path(path)) is None:
            raise UsageError(
                f"{self.shown_as(path)} leads outside the project or in a circle, so it is not read"
            )
        return real

    def real_path(self, path: str) -> str | None:
        """The path with no links in it. None if it leaves the project, or never ends."""
        reached: list[str] = []
        pending = path.split("/")[::-1]
        followed = 0
        while pending and not path.startswith("/") and followed <= _MOST_LINKS:
            name = pending.pop()
            if name == "..":
                if not reached:
                    return None
                reached.pop()
            elif (here := "/".join([*reached, name])) in self._links:
                path = os.fsdecode(self._blob(here))
                pending += reversed(path.split("/"))
                followed += 1
            elif name not in ("", "."):
                reached.append(name)
        return None if pending else "/".join(reached)
