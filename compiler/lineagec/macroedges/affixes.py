"""Stripping prefixes and suffixes before names are compared."""

from collections.abc import Sequence


def strip_affixes(
    names: Sequence[str], prefixes: Sequence[str], suffixes: Sequence[str], *, case_sensitive: bool
) -> Sequence[str]:
    """Each name less the longest prefix, then the longest suffix, that fit and leave something."""
    if not prefixes and not suffixes:
        return names
    fold = str if case_sensitive else str.casefold
    heads, tails = set(map(fold, prefixes)), set(map(fold, suffixes))
    # Folding can lengthen text (ß is ss) but never shortens it, so cuts are tried on the name itself.
    reach = max(map(len, heads | tails))

    def longest_first(name: str) -> range:
        return range(min(reach, len(name) - 1), 0, -1)

    def strip(name: str) -> str:
        name = next((name[cut:] for cut in longest_first(name) if fold(name[:cut]) in heads), name)
        return next((name[:-cut] for cut in longest_first(name) if fold(name[-cut:]) in tails), name)

    return [strip(name) for name in names]
