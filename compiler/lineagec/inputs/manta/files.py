"""Gets the bytes of Manta's files, from inside a ZIP too. Nothing is unpacked to disk."""

import io
import re
from collections.abc import Sequence
from pathlib import PurePosixPath
from typing import NamedTuple
from zipfile import is_zipfile

from lineagec.errors import UsageError
from lineagec.inputs.archives import unzip
from lineagec.inputs.manta.batches import COLUMNS, kind_by_name
from lineagec.project.input_files import ENDINGS, InputFile, InputFiles

NO_CSV = "holds no CSV file; expected layer.csv, resource.csv and node.csv, or links.csv"

_BUILT = (".omd.json", ".zip", ".input.zip")
"""What the targets `omd`, `ome` and `manta` write, the fullest first."""
_OMD_MARK = b'"lineagec-omd/'
_EXPORT_START = re.compile(rf'(?:\xef\xbb\xbf)?\s*(?:sep=.\s+)?"?(?:{"|".join(COLUMNS)})"?[,;\t]'.encode())


class MantaFile(NamedTuple):
    name: PurePosixPath
    """Messages show it, and its folder tells which files belong together."""
    data: bytes
    named: bool = False
    """It was given outright, so it is read whatever its name."""


class MantaFiles(NamedTuple):
    files: Sequence[MantaFile]
    others: Sequence[str]
    """What the folders hold besides, as it is shown."""


def read_files(found: InputFiles) -> MantaFiles:
    """A file that was only found in a folder is read if its name or its first row shows it to be Manta's."""
    builds = _builds(found.files)
    files, others = [], list(found.others)
    for file in found.files:
        stem = next((each for each in builds if not file.named and file.path.startswith(f"{each}.")), None)
        if stem is None or file is builds[stem]:
            own = (
                _unpacked(file)
                if file.named or file.path.lower().endswith(ENDINGS["manta"])
                else _by_content(file)
            )
        elif file.path.removeprefix(stem) in _BUILT:
            continue
        else:
            own = _by_content(file)
        files += own
        if not own:
            others.append(file.shown_as)
    return MantaFiles(files, others)


def _builds(files: Sequence[InputFile]) -> dict[str, InputFile]:
    """A build writes one lineage up to three times. Return the fullest file of each, by its path's stem."""
    by_path = {file.path: file for file in files if not file.named}
    builds = {}
    marks = (".omd.json", ".input.zip")  # A plain `.zip` alone is no sign of a build.
    stems = {path.removesuffix(end) for path in by_path for end in marks if path.endswith(end)}
    for stem in sorted(stems, reverse=True):  # `shop.eu` comes first, lest `shop` claim its files.
        written = [by_path[stem + end] for end in _BUILT if stem + end in by_path]
        # A project's own template may give the JSON any shape.
        if ours := [each for each in written if each.suffix == ".zip" or _OMD_MARK in each.read()]:
            builds[stem] = ours[0]
    return builds


def _by_content(file: InputFile) -> list[MantaFile]:
    try:
        data = file.read()
    except UsageError:  # It is too large, and is named among the others.
        return []
    is_ome = file.suffix in ("", ".txt") and kind_by_name(PurePosixPath(file.path))
    if is_ome or _EXPORT_START.match(data) or (data.lstrip().startswith(b"{") and _OMD_MARK in data[:100]):
        return [MantaFile(PurePosixPath(file.shown_as), data, named=True)]
    return _unpacked(file) if not file.suffix and is_zipfile(io.BytesIO(data)) else []


def _unpacked(file: InputFile) -> list[MantaFile]:
    data, path = file.read(), file.shown_as
    if file.suffix != ".zip" and not is_zipfile(io.BytesIO(data)):
        return [MantaFile(PurePosixPath(path), data, file.named or file.suffix == ".json")]
    files = [MantaFile(PurePosixPath(name), content) for name, content in unzip(path, data, (".csv",))]
    if not files and file.named:
        raise UsageError(f"{path} {NO_CSV}")
    return files
