"""Output is written aside and then put in place, so a failed or killed command leaves the last good files."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from lineagec.errors import UsageError
from lineagec.project.replacement import Change, apply_changes, open_stage


@contextmanager
def staged(folder: Path) -> Iterator[Path]:
    """Yield an empty folder, whose entries replace their namesakes in `folder` if the block succeeds."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with open_stage(folder) as stage:
            (new := stage / "new").mkdir()
            yield new
            apply_changes(stage, [Change(stage.parent / each.name, each) for each in sorted(new.iterdir())])
    except OSError as error:
        raise UsageError(f"cannot write to {folder}: {error.strerror}") from error
