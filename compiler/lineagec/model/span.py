"""A place in a file, packed into one integer so that a million nodes can each keep theirs.

The high bits number the file and the low bits count characters. Files are numbered in reading order, so of
two spans the greater is the later.
"""

from typing import TypeAlias

Span: TypeAlias = int

_OFFSET_BITS = 29


def start_of_file(number: int) -> Span:
    return number << _OFFSET_BITS


def file_number(span: Span) -> int:
    return span >> _OFFSET_BITS


def offset(span: Span) -> int:
    return span & ((1 << _OFFSET_BITS) - 1)
