"""ZIP files whose bytes depend on their contents alone."""

from collections.abc import Iterable, Mapping
from itertools import islice
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

_LINES_AT_ONCE = 512  # A chunk this small stays in the processor's cache.
_UNIX = 3
_NAME_IN_UTF_8 = 1 << 11
# A member past 2 GiB needs ZIP64, which must be chosen before its size is known, and which old tools lack.
_ROWS_WITHOUT_ZIP64 = 1_000_000
# Rows that repeat long paths compress well at the fastest level, in a third of the default level's time.
_COMPRESSION_LEVEL = 1


def write_zip(path: Path, members: Mapping[str, Iterable[str]], rows: int) -> None:
    """Its members come as about `rows` lines in all. They are added to any that the file has."""
    with ZipFile(path, "a") as archive:
        for name, lines in members.items():
            with archive.open(_entry(name), "w", force_zip64=rows > _ROWS_WITHOUT_ZIP64) as member:
                remaining = iter(lines)
                while chunk := "".join(islice(remaining, _LINES_AT_ONCE)):
                    member.write(chunk.encode())


def copy_zip(original: Path, path: Path, folder: str, rows: int) -> None:
    """Copy what `write_zip` wrote, with its members in a folder.

    `zipfile` has no call that copies a member without compressing it again, which is most of a ZIP's cost.
    """
    zip64 = rows > _ROWS_WITHOUT_ZIP64
    with (
        ZipFile(original) as listing,
        original.open("rb") as source,
        path.open("wb") as copy,
        ZipFile(copy, "w") as archive,
    ):
        for member in listing.infolist():
            entry = _entry(member.filename)
            entry.CRC, entry.file_size = member.CRC, member.file_size
            entry.compress_size = member.compress_size
            source.seek(member.header_offset + len(entry.FileHeader(zip64)))
            entry.filename, entry.header_offset = folder + member.filename, copy.tell()
            if not entry.filename.isascii():
                entry.flag_bits = _NAME_IN_UTF_8  # Python 3.15 would otherwise write it in code page 437.
            copy.write(entry.FileHeader(zip64) + source.read(member.compress_size))
            archive.filelist.append(entry)
        archive.start_dir = copy.tell()


def _entry(name: str) -> ZipInfo:
    entry = ZipInfo(name)  # Dated 1980-01-01.
    entry.compress_type, entry.create_system, entry.external_attr = ZIP_DEFLATED, _UNIX, 0o100644 << 16
    entry._compresslevel = _COMPRESSION_LEVEL  # type: ignore[attr-defined]  # Public from Python 3.13 on.
    return entry
