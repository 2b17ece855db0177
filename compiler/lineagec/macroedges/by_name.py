"""`map: name`"""

from collections.abc import Container, Sequence
from itertools import count
from unicodedata import category

from lineagec.macroedges.affixes import strip_affixes
from lineagec.macroedges.matching import Matching, MatchOptions


def match_by_name(
    sources: Sequence[str],
    targets: Sequence[str],
    options: MatchOptions,
    barred: Container[tuple[int, int]] = (),
) -> Matching:
    """Each target takes the one source of its name. `barred` holds the pairs that are a single node."""
    source_names = _comparable(sources, options.strip_source_prefix, options.strip_source_suffix, options)
    target_names = _comparable(targets, options.strip_target_prefix, options.strip_target_suffix, options)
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
