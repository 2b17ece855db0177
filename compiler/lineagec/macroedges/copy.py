"""`map: copy`"""

from collections.abc import Container, Sequence

from lineagec.macroedges.affixes import strip_affixes
from lineagec.macroedges.by_name import match_by_name
from lineagec.macroedges.matching import Matching, MatchOptions

_CASES = {"upper": str.upper, "lower": str.lower}
_EXACT = MatchOptions(case_sensitive=True)


def copied_names(sources: Sequence[str], options: MatchOptions) -> list[str]:
    """The name that each source has in the copy."""
    prefixes, suffixes = options.strip_source_prefix, options.strip_source_suffix
    names = strip_affixes(sources, prefixes, suffixes, case_sensitive=options.case_sensitive)
    if options.case:
        names = list(map(_CASES[options.case], names))
    return [f"{options.add_prefix}{name}{options.add_suffix}" for name in names]


def match_copies(
    sources: Sequence[str],
    targets: Sequence[str],
    options: MatchOptions,
    barred: Container[tuple[int, int]] = (),
) -> Matching:
    """Each source to the target that has exactly its copied name."""
    return match_by_name(copied_names(sources, options), targets, _EXACT, barred)
