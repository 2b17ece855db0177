"""Gets the bytes of Manta's files, from inside a ZIP too. Nothing is unpacked to disk."""

import io
import zlib
from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import NamedTuple
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo, is_zipfile

from lineagec.errors import UsageError
from lineagec.model.limits import FILE_BYTES
from lineagec.project.input_files import InputFile, InputFiles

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


def read_files(found: InputFiles) -> list[MantaFile]:
    return [file for each in found.files for file in _unpacked(each)]


def _unpacked(file: InputFile) -> list[MantaFile]:
    data, path = file.read(), file.shown_as
    if file.suffix != ".zip" and not is_zipfile(io.BytesIO(data)):
        return [MantaFile(PurePosixPath(path), data, file.named or file.suffix == ".json")]
    try:
        files = list(_from_zip(path, data))
    except (OSError, BadZipFile, zlib.error, EOFError, RuntimeError, ValueError) as error:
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


def _from_zip(path: str, packed: bytes) -> Iterator[MantaFile]:
    with ZipFile(io.BytesIO(packed)) as archive:
        members = [member for member in archive.infolist() if _is_csv(_name(member))]
        size = sum(member.file_size for member in members)
        if size > FILE_BYTES:
            raise UsageError(f"{path} unpacks to more than the limit of {_LIMIT}")
        if size > max(_ANY_RATIO_BYTES, PACKING_RATIO * len(packed)):
            raise UsageError(f"{path} unpacks to more than the limit of {PACKING_RATIO} times its size")
        for member in sorted(members, key=_name):
            # The other methods are unpacked whole, whatever size the archive states.
            if member.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
                raise UsageError(f"{path} is not packed with Deflate; unpack it, and give its folder")
            with archive.open(member) as file:
                data = file.read(member.file_size + 1)
            yield MantaFile(PurePosixPath(f"{path}/{_name(member)}"), data)


def _name(member: ZipInfo) -> str:
    return member.filename.replace("\\", "/")
