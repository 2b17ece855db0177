"""The strategies behind `map: name`, `wise`, `order` and `copy`."""

from collections.abc import Container, Sequence
from itertools import count
from unicodedata import category

from lineagec.macroedges.matching import Matching, MatchOptions

_CASES = {"upper": str.upper, "lower": str.lower}
_EXACT = MatchOptions(case_sensitive=True)


def match_by_name(
    sources: Sequence[str],
    targets: Sequence[str],
    options: MatchOptions,
    barred: Container[tuple[int, int]] = (),
) -> Matching:
    """Each target takes the one source of its name. `barred` holds the pairs that are a single node."""
    source_names = _comparable(sources, options.strip_source_prefix, options.strip_source_suffix, options)
    target_names = _comparable(targets, options.strip_target_prefix, options.strip_target_suffix, options)
    if source_names == target_names and not barred and len(set(source_names) - {""}) == len(sources):
        # Tables often repeat the columns that feed them. An exact namesake wins over any rival.
        return Matching(list(enumerate(range(len(sources)))))
    fold = str if options.case_sensitive else str.casefold
    positions = dict(zip(map(fold, source_names), count()))
    positions.pop("", None)
    if len(positions) == len(sources) and not barred:  # No rivals, so there is nothing to choose between.
        found = enumerate(map(positions.get, map(fold, target_names)))
        return Matching([(source, target) for target, source in found if source is not None])

    namesakes: dict[str, list[int]] = {}
    for position, key in enumerate(map(fold, source_names)):
        namesakes.setdefault(key, []).append(position)
    namesakes.pop("", None)  # Names made only of special characters have nothing left to be equal in.

    pairs, ambiguous = [], {}
    for target, name in enumerate(target_names):
        candidates = namesakes.get(fold(name), [])
        if barred:
            candidates = [source for source in candidates if (source, target) not in barred]
        if len(candidates) > 1:
            candidates = [source for source in candidates if source_names[source] == name] or candidates
        if len(candidates) == 1:
            pairs.append((candidates[0], target))
        elif candidates:
            ambiguous[target] = candidates
    return Matching(pairs, ambiguous)


def _comparable(
    names: Sequence[str], prefixes: Sequence[str], suffixes: Sequence[str], options: MatchOptions
) -> Sequence[str]:
    if prefixes or suffixes:
        names = strip_affixes(names, prefixes, suffixes, case_sensitive=options.case_sensitive)
    if not options.ignore_special:
        return names
    # Marks stay: in many scripts they are the vowels that tell two words apart.
    return ["".join(char for char in name if category(char)[0] in "LMN") for name in names]


def match_wisely(
    sources: Sequence[str],
    targets: Sequence[str],
    options: MatchOptions,
    barred: Container[tuple[int, int]] = (),
    used: Container[int] = (),
) -> Matching:
    """Match by name, then join all that is left, each to each. Sources in `used` count as matched."""
    named = match_by_name(sources, targets, options, barred)
    matched_sources = {source for source, _ in named.pairs}.union(*named.ambiguous.values())
    matched_targets = {target for _, target in named.pairs}.union(named.ambiguous)
    left_sources = [i for i in range(len(sources)) if i not in matched_sources and i not in used]
    left_targets = [i for i in range(len(targets)) if i not in matched_targets]
    return named._replace(crossed=(left_sources, left_targets))


def match_by_order(sources: Sequence[str], targets: Sequence[str]) -> Matching:
    """Match the first to the first, as far as the shorter list goes."""
    return Matching([(position, position) for position in range(min(len(sources), len(targets)))])


def copied_names(sources: Sequence[str], options: MatchOptions) -> list[str]:
    """Return the name that each source has in the copy."""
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
    """Match each source to the target that has exactly its copied name."""
    return match_by_name(copied_names(sources, options), targets, _EXACT, barred)


def strip_affixes(
    names: Sequence[str], prefixes: Sequence[str], suffixes: Sequence[str], *, case_sensitive: bool
) -> Sequence[str]:
    """Strip from each name the longest prefix, then the longest suffix, that fit and leave something."""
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
