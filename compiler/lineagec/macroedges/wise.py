"""`map: wise`"""

from collections.abc import Container, Sequence

from lineagec.macroedges.by_name import match_by_name
from lineagec.macroedges.matching import Matching, MatchOptions


def match_wisely(
    sources: Sequence[str],
    targets: Sequence[str],
    options: MatchOptions,
    barred: Container[tuple[int, int]] = (),
    used: Container[int] = (),
) -> Matching:
    """By name, then what is left each to each. `used` holds the sources that count as matched already."""
    named = match_by_name(sources, targets, options, barred)
    matched_sources = {source for source, _ in named.pairs}.union(*named.ambiguous.values())
    matched_targets = {target for _, target in named.pairs}.union(named.ambiguous)
    left_sources = [i for i in range(len(sources)) if i not in matched_sources and i not in used]
    left_targets = [i for i in range(len(targets)) if i not in matched_targets]
    return named._replace(crossed=(left_sources, left_targets))
