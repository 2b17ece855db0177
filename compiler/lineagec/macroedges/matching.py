"""What a strategy is given, and what it returns."""

from collections.abc import Mapping, Sequence
from enum import StrEnum
from typing import NamedTuple


class Strategy(StrEnum):
    NAME = "name"
    WISE = "wise"
    ORDER = "order"
    COPY = "copy"
    NONE = "none"
    WHOLE = "whole"


class MatchOptions(NamedTuple):
    case_sensitive: bool = False
    ignore_special: bool = False
    strip_source_prefix: tuple[str, ...] = ()
    strip_source_suffix: tuple[str, ...] = ()
    strip_target_prefix: tuple[str, ...] = ()
    strip_target_suffix: tuple[str, ...] = ()
    case: str | None = None
    add_prefix: str = ""
    add_suffix: str = ""


DEFAULT_MATCH = MatchOptions()

_SHARED_KEYS = ("case_sensitive", "strip_source_prefix", "strip_source_suffix")
NAME_KEYS = (*_SHARED_KEYS, "strip_target_prefix", "strip_target_suffix", "ignore_special")
COPY_KEYS = (*_SHARED_KEYS, "case", "add_prefix", "add_suffix")


class Matching(NamedTuple):
    """Positions in the list of sources and in the list of targets."""

    pairs: Sequence[tuple[int, int]] = ()
    ambiguous: Mapping[int, Sequence[int]] = {}
    """Targets that several sources fit equally well."""
    crossed: tuple[Sequence[int], Sequence[int]] = ((), ())
    """Each of these sources joins each of these targets. Left unexpanded, so that limits can count it."""
