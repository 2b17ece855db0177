"""An origin says where something was written: the id of a file, and an offset into its text.

The two are packed into one integer, so that a million nodes can each keep theirs. A file's id comes from its
name, so no other file changes it. Ids have no order: ask the SourceMap which of two origins comes first.
"""

from typing import TypeAlias
from zlib import crc32

Origin: TypeAlias = int
FileId: TypeAlias = int

_OFFSET_BITS = 29
_FILE_IDS = 2**31 - 1
"""With this many, an origin fits 60 bits, which CPython keeps in 32 bytes."""

NOWHERE: Origin = 0
"""The origin of what no file holds, such as an argument of the command line."""


def id_of_file(name: str) -> FileId:
    return crc32(name.encode(errors="surrogatepass")) % _FILE_IDS + 1


def start_of_file(file: FileId) -> Origin:
    return file << _OFFSET_BITS


def file_id(origin: Origin) -> FileId:
    return origin >> _OFFSET_BITS


def offset(origin: Origin) -> int:
    return origin & ((1 << _OFFSET_BITS) - 1)
