"""Output is written aside and then put in place, so a failed or killed command leaves the last good files."""

import os
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from lineagec.errors import UsageError
from lineagec.project.replacement import Change, apply_changes, open_stage


@contextmanager
def staged(folder: Path) -> Iterator[Path]:
    """Yield an empty folder, whose entries replace their namesakes in `folder` if the block succeeds."""
    with staged_together([folder]) as new:
        yield new[folder]


@contextmanager
def staged_together(folders: Collection[Path]) -> Iterator[Mapping[Path, Path]]:
    """Yield an empty folder for each of these. All of them take their new entries, or none does."""
    places = {folder: Path(os.path.realpath(folder)) for folder in folders}
    common = Path(os.path.commonpath(places.values()))
    at_fault = next(iter(places)) if len(places) == 1 else Path(os.path.relpath(common))
    try:
        common.mkdir(parents=True, exist_ok=True)
        with open_stage(common) as stage:
            new = {folder: stage / f"new-{number}" for number, folder in enumerate(places)}
            for each in new.values():
                each.mkdir()
            yield new
            for place in places.values():
                place.mkdir(exist_ok=True)
            changes = [
                Change(place / each.name, each)
                for folder, place in places.items()
                for each in sorted(new[folder].iterdir())
            ]
            apply_changes(stage, changes)
    except OSError as error:
        named = (
            folder for folder, place in places.items() if str(place) in f"{error.filename} {error.filename2}"
        )
        raise UsageError(f"cannot write to {next(named, at_fault)}: {error.strerror}") from error
