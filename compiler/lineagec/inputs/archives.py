"""The files inside a ZIP, within limits. Nothing is unpacked to disk."""

import io
import zlib
from collections.abc import Iterator
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from lineagec.errors import UsageError
from lineagec.model.limits import FILE_BYTES
from lineagec.project.input_files import is_hidden

PACKING_RATIO = 200
"""Lineage packs to a tenth or a fiftieth of its size. What packs far better holds none."""

_ANY_RATIO_BYTES = 4 * 2**20
_LIMIT = f"{FILE_BYTES // 2**20} MB"


def unzip(path: str, packed: bytes, endings: tuple[str, ...]) -> list[tuple[str, bytes]]:
    """Return each file that has one of the endings and is not hidden, named by a path below the ZIP's."""
    try:
        return list(_members(path, packed, endings))
    except (OSError, BadZipFile, zlib.error, EOFError, RuntimeError, ValueError) as error:
        raise UsageError(f"{path} cannot be read as a ZIP file: {error}") from error


def _members(path: str, packed: bytes, endings: tuple[str, ...]) -> Iterator[tuple[str, bytes]]:
    with ZipFile(io.BytesIO(packed)) as archive:
        members = [member for member in archive.infolist() if _is_wanted(_name(member), endings)]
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
                yield f"{path}/{_name(member)}", file.read(member.file_size + 1)


def _is_wanted(name: str, endings: tuple[str, ...]) -> bool:
    return name.lower().endswith(endings) and not is_hidden(name)


def _name(member: ZipInfo) -> str:
    return member.filename.replace("\\", "/")
