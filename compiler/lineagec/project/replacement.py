"""Several files and folders are replaced or deleted together: all of them, or none.

New content is written to a stage, which is a hidden folder beside it. A journal there lists the changes, and
each old file is kept there until the last change is made. Deleting the journal is what makes them final.
While there is a journal the changes can be undone, by this command or, if it was killed, by the next.
"""

import json
import os
import shutil
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from stat import S_ISDIR
from typing import IO, NamedTuple

from lineagec.errors import UsageError

STAGE_PREFIX = ".staging-"
_JOURNAL, _LOCK, _IGNORE = "journal.json", "lock", ".gitignore"


class Change(NamedTuple):
    place: Path
    new: Path | None
    """A file or folder in the stage. None deletes what is at the place."""
    expected: bytes | None = None
    """What the place held when it was read. Anything else there is someone's edit, and stops all changes."""


class EditedError(UsageError):
    def __init__(self, file: str | Path) -> None:
        super().__init__(f"{file} was edited while this ran. Nothing was changed; run the command again.")


class _Entry(NamedTuple):
    """The journal's record of one change."""

    place: str
    """Relative to the folder that holds the stage."""
    new: str | None
    """Relative to the stage."""
    identity: str | None
    """That of the new file, by which it is known in its place."""


def replace_files(contents: Mapping[Path, bytes | None], expected: Mapping[Path, bytes] = {}) -> None:
    """Write each file, or delete it if its content is None. A file that exists keeps its permissions."""
    if not contents:
        return
    places = {path: path.parent.resolve() / path.name for path in contents}
    folder = Path(os.path.commonpath([place.parent for place in places.values()]))
    try:
        with open_stage(folder) as stage:
            changes = []
            for number, (path, data) in enumerate(contents.items()):
                new = None
                if data is not None:
                    (new := stage / f"new-{number}").write_bytes(data)
                    with suppress(FileNotFoundError):
                        shutil.copymode(path, new)
                changes.append(Change(places[path], new, expected.get(path)))
            apply_changes(stage, changes)
    except OSError as error:
        where = os.path.relpath(folder)
        raise UsageError(f"cannot write to {where}: {error.strerror}. Nothing was changed.") from error


@contextmanager
def open_stage(folder: Path) -> Iterator[Path]:
    """Yield a new stage in the folder. Its lock tells other commands that this one is still running."""
    from tempfile import mkdtemp  # A command that only reads does not pay for loading this.

    recover(folder)
    stage = Path(mkdtemp(prefix=STAGE_PREFIX, dir=folder.resolve()))
    try:
        (stage / _IGNORE).write_bytes(b"*\n")
        with (stage / _LOCK).open("wb", buffering=0) as lock:
            with suppress(OSError):  # Where locks do not work, no other command can take this one either.
                _take(lock, wait=True)
            lock.write(_seal(stage))
            yield stage
    finally:
        if not (stage / _JOURNAL).exists():
            shutil.rmtree(stage, ignore_errors=True)


def apply_changes(stage: Path, changes: Sequence[Change]) -> None:
    """Every place must be in or below the folder that holds the stage."""
    for change in changes:
        _require_unedited(change, change.place)
    entries = [_entry(stage, change) for change in changes]
    try:
        (stage / _JOURNAL).write_text(json.dumps(entries), encoding="ascii")
        for number, change in enumerate(changes):
            _make(change, _old(stage, number))
        for number, change in enumerate(changes):  # An editor may have had the old file open all along.
            _require_unedited(change, _old(stage, number))
        (stage / _JOURNAL).unlink()
    except BaseException:
        if (stage / _JOURNAL).exists():
            _undo(stage, entries)
        raise


def recover(folder: Path, names: Iterable[str] | None = None) -> bool:
    """Undo what killed commands left half done. Return True if there was any. `names` lists the folder."""
    if names is None:
        stages = list(folder.glob(f"{STAGE_PREFIX}*"))
    else:
        stages = [folder / name for name in names if name.startswith(STAGE_PREFIX)]
    undone = False
    for stage in stages:
        if lock := _claim(stage):
            with lock:
                if entries := _read_journal(stage):
                    _undo(stage, entries)
                    undone = True
            shutil.rmtree(stage, ignore_errors=True)
    return undone


def _entry(stage: Path, change: Change) -> _Entry:
    place, new = str(change.place.relative_to(stage.parent)), change.new
    return _Entry(place, str(new.relative_to(stage)), _identity(new)) if new else _Entry(place, None, None)


def _make(change: Change, old: Path) -> None:
    place, new, _ = change
    if os.path.lexists(place):
        if new is None or new.is_dir():  # A rename replaces a file, but not a folder that holds anything.
            place.replace(old)
        else:
            _keep(place, old)
    if new:
        new.replace(place)


def _keep(place: Path, old: Path) -> None:
    """The file stays in its place as well, so that there is no moment at which it is missing."""
    try:
        os.link(place, old, follow_symlinks=False)
    except (OSError, NotImplementedError):  # Not every file system has hard links.
        shutil.copy2(place, old, follow_symlinks=False)


def _require_unedited(change: Change, file: Path) -> None:
    if change.expected is not None and not (file.is_file() and file.read_bytes() == change.expected):
        raise EditedError(os.path.relpath(change.place))


def _undo(stage: Path, entries: Sequence[_Entry]) -> None:
    """Any step of this may be repeated, since it can be killed too."""
    shown = os.path.relpath(stage)
    try:
        edited = {
            os.path.relpath(stage.parent / entry.place): _old(stage, number)
            for number, entry in enumerate(entries)
            if not _restore(stage, number, entry)
        }
        (stage / _JOURNAL).unlink()
    except OSError as error:
        raise UsageError(
            f"files are half replaced, and cannot be put back: {error.strerror}. "
            f"The old ones are in {shown}, and the next command will try again."
        ) from error
    if edited:
        kept = Path(shown).with_name(stage.name.replace(STAGE_PREFIX, ".before-", 1))
        stage.rename(kept)  # Under this name, no command clears it away.
        files = ", ".join(f"{place} (its old text is {kept / old.name})" for place, old in edited.items())
        raise UsageError(f"an interrupted command was undone, except in what has been edited since: {files}")


def _restore(stage: Path, number: int, entry: _Entry) -> bool:
    """Return False if the new file has been edited in its place. It is then left there."""
    place, old = stage.parent / entry.place, _old(stage, number)
    is_new = entry.identity is not None and _identity(place) == entry.identity
    if is_new and (place.is_dir() or not os.path.lexists(old)):
        place.replace(stage / f"undone-{number}")
    if not os.path.lexists(old):
        return True
    if is_new or not os.path.lexists(place):
        old.replace(place)
        return True
    return entry.new is None or os.path.lexists(stage / entry.new)


def _claim(stage: Path) -> IO[bytes] | None:
    """Return the stage's lock, if a command made the stage in this very place and is no longer running."""
    with suppress(OSError):
        if stage.is_symlink() or (stage / _LOCK).is_symlink() or not (stage / _LOCK).is_file():
            return None
        lock = (stage / _LOCK).open("r+b")
        with suppress(OSError):
            _take(lock, wait=False)
            if lock.read(len(seal := _seal(stage))) == seal:
                return lock
        lock.close()
    return None


def _read_journal(stage: Path) -> list[_Entry]:
    """A journal that is missing or cut short lists no change, since none is made until it is whole."""
    try:
        entries = [_Entry(*entry) for entry in json.loads((stage / _JOURNAL).read_bytes())]
    except (FileNotFoundError, ValueError):
        return []
    folder = stage.parent.resolve()
    for entry in entries:  # A checkout since then may have put a link where a folder was.
        place = Path(os.path.normpath(folder / entry.place))
        is_direct = place == folder / entry.place and os.path.realpath(place.parent) == str(place.parent)
        if not is_direct or folder not in place.parents:
            shown = os.path.relpath(stage)
            raise UsageError(
                f"an interrupted command cannot be undone, since {entry.place} is now behind a link or "
                f"outside its folder. Take the old files that you need from {shown}, and delete that."
            )
    return entries


def _seal(stage: Path) -> bytes:
    """A pull request cannot forge this, since git chooses neither the inode nor the time of a file."""
    return f"{_identity(stage)} {_identity(stage / _IGNORE)}\n".encode()


def _identity(path: Path) -> str | None:
    """Return what a rename keeps and an edit changes, or None if there is nothing at the path."""
    if not os.path.lexists(path):
        return None
    status = path.lstat()
    return (
        f"{status.st_ino}"
        if S_ISDIR(status.st_mode)
        else f"{status.st_ino}:{status.st_size}:{status.st_mtime_ns}"
    )


def _old(stage: Path, number: int) -> Path:
    return stage / f"old-{number}"


def _take(lock: IO[bytes], *, wait: bool) -> None:
    """The system frees the lock when its process ends, however it ends."""
    if sys.platform == "win32":
        import msvcrt

        msvcrt.locking(lock.fileno(), msvcrt.LK_LOCK if wait else msvcrt.LK_NBLCK, 1)
    else:
        import fcntl

        fcntl.flock(lock, fcntl.LOCK_EX if wait else fcntl.LOCK_EX | fcntl.LOCK_NB)
