"""Output is written aside and then renamed, so a failed or killed build leaves the last good files."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import mkdtemp

from lineagec.errors import UsageError


@contextmanager
def staged(folder: Path) -> Iterator[Path]:
    """Yield an empty folder, whose entries replace their namesakes in `folder` if the block succeeds."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        stage = Path(mkdtemp(prefix=".staging-", dir=folder))
        try:
            (new := stage / "new").mkdir()
            yield new
            for entry in sorted(new.iterdir()):
                _replace(entry, folder / entry.name, stage)
        finally:
            shutil.rmtree(stage, ignore_errors=True)
    except OSError as error:
        raise UsageError(f"cannot write to {folder}: {error.strerror}") from error


def _replace(new: Path, place: Path, stage: Path) -> None:
    if new.is_dir() and place.exists():  # A rename replaces a file, but not a folder that holds anything.
        place.rename(stage / f"old-{place.name}")
    new.replace(place)
