"""Gets the bytes of a ZIP, a folder or one file. No other part of the reader touches the disk."""

import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path, PurePosixPath
from typing import NamedTuple
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo, is_zipfile

from lineagec.errors import UsageError
from lineagec.model.limits import FILE_BYTES

PACKING_RATIO = 200
"""Manta's files pack to a tenth or a fiftieth of their size. What packs far better holds no lineage."""

_ANY_RATIO_BYTES = 4 * 2**20
_LIMIT = f"{FILE_BYTES // 2**20} MB"


class MantaFile(NamedTuple):
    name: PurePosixPath
    """Messages show it, and its folder tells which files belong together."""
    data: bytes
    named: bool = False
    """It was given outright, so it is read whatever its name."""


def read_files(paths: Iterable[Path]) -> list[MantaFile]:
    return [file for path in dict.fromkeys(paths) for file in _files_in(path)]


def _files_in(path: Path) -> list[MantaFile]:
    try:
        if path.is_dir():
            inside = sorted(each for each in path.rglob("*") if _is_csv(each.relative_to(path).as_posix()))
            files = [_from_disk(each) for each in inside if each.is_file()]
        elif path.suffix.lower() == ".zip" or is_zipfile(path):
            files = list(_from_zip(path))
        else:
            files = [_from_disk(path)._replace(named=True)]
    except OSError as error:
        raise UsageError(f"cannot read {error.filename or path}: {error.strerror or error}") from error
    except (BadZipFile, zlib.error, EOFError, RuntimeError, ValueError) as error:
        raise UsageError(f"{path} cannot be read as a ZIP file: {error}") from error
    if not files:
        raise UsageError(
            f"{path} holds no CSV file; expected layer.csv, resource.csv and node.csv, or links.csv"
        )
    return files


def _is_csv(name: str) -> bool:
    parts = PurePosixPath(name).parts
    hidden = any(part == "__MACOSX" or (part.startswith(".") and part != "..") for part in parts)
    return name.lower().endswith(".csv") and not hidden


def _from_disk(path: Path) -> MantaFile:
    with path.open("rb") as file:
        too_large = path.stat().st_size > FILE_BYTES or len(data := file.read(FILE_BYTES + 1)) > FILE_BYTES
    if too_large:
        raise UsageError(f"{path} is larger than the limit of {_LIMIT}")
    return MantaFile(PurePosixPath(path.as_posix()), data)


def _from_zip(path: Path) -> Iterator[MantaFile]:
    with ZipFile(path) as archive:
        members = [member for member in archive.infolist() if _is_csv(_name(member))]
        size = sum(member.file_size for member in members)
        if size > FILE_BYTES:
            raise UsageError(f"{path} unpacks to more than the limit of {_LIMIT}")
        if size > max(_ANY_RATIO_BYTES, PACKING_RATIO * path.stat().st_size):
            raise UsageError(f"{path} unpacks to more than the limit of {PACKING_RATIO} times its size")
        for member in sorted(members, key=_name):
            # The other methods are unpacked whole, whatever size the archive states.
            if member.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
                raise UsageError(f"{path} is not packed with Deflate; unpack it, and give its folder")
            with archive.open(member) as file:
                data = file.read(member.file_size + 1)
            yield MantaFile(PurePosixPath(f"{path.as_posix()}/{_name(member)}"), data)


def _name(member: ZipInfo) -> str:
    return member.filename.replace("\\", "/")
