"""`map: order`"""

from collections.abc import Sequence

from lineagec.macroedges.matching import Matching


def match_by_order(sources: Sequence[str], targets: Sequence[str]) -> Matching:
    """First to first, as far as the shorter list goes."""
    return Matching([(position, position) for position in range(min(len(sources), len(targets)))])
