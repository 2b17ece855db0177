"""A left-to-right layered layout: ranks by longest path, then order by barycentre to keep crossings few."""

from collections.abc import Hashable, Iterable, Mapping
from itertools import pairwise
from typing import NamedTuple, TypeVar

from lineagec.queries.ordering import needs_first

T = TypeVar("T", bound=Hashable)

MARGIN = 40
COLUMN_GAP = 120
ROW_GAP = 40
_SWEEPS = 4


class Box(NamedTuple):
    x: int
    y: int
    width: int
    height: int


def lay_out(sizes: Mapping[T, tuple[int, int]], arrows: Iterable[tuple[T, T]]) -> dict[T, Box]:
    """Give each item a box of its width and height. No two overlap, and only a cycle points leftwards."""
    after: dict[T, list[T]] = {item: [] for item in sizes}
    for source, target in dict.fromkeys(arrows):
        after[source].append(target)
    # With sources taken first, only an arrow that closes a cycle points backwards in this order.
    targets = {target for each in after.values() for target in each}
    order = list(needs_first({item: after[item] for item in sorted(after, key=targets.__contains__)}))[::-1]
    position = {item: index for index, item in enumerate(order)}
    before: dict[T, list[T]] = {item: [] for item in sizes}
    for source in sizes:
        after[source] = [target for target in after[source] if position[target] > position[source]]
        for target in after[source]:
            before[target].append(source)

    rank = _ranks(order, before, after)
    columns: list[list[T]] = [[] for _ in range(max(rank.values(), default=-1) + 1)]
    for item in sizes:
        columns[rank[item]].append(item)
    return _boxes(columns, sizes, _tops(columns, sizes, before, after))


def _ranks(order: list[T], before: Mapping[T, list[T]], after: Mapping[T, list[T]]) -> dict[T, int]:
    rank: dict[T, int] = {}
    for item in order:
        rank[item] = max((rank[source] + 1 for source in before[item]), default=0)
    for item in order:
        if after[item] and not before[item]:  # A source stands next to what it feeds, not at the far left.
            rank[item] = min(rank[target] for target in after[item]) - 1
    return rank


def _tops(
    columns: list[list[T]],
    sizes: Mapping[T, tuple[int, int]],
    before: Mapping[T, list[T]],
    after: Mapping[T, list[T]],
) -> dict[T, int]:
    """Sweep back and forth, moving each item towards the middle of its neighbours in the columns passed."""
    heights = {item: height for item, (_, height) in sizes.items()}
    middles = {item: height // 2 for item, height in heights.items()}
    for sweep in range(_SWEEPS + 1):
        neighbours, passed = (after, columns[::-1]) if sweep % 2 else (before, columns)
        for column in passed:
            for item in column:
                if near := neighbours[item]:
                    middles[item] = sum(map(middles.__getitem__, near)) // len(near)
            if len(column) > 1:
                _spread(column, heights, middles)
    return {item: middles[item] - height // 2 for item, height in heights.items()}


def _spread(column: list[T], heights: Mapping[T, int], middles: dict[T, int]) -> None:
    """Move a column's items apart until none overlap, and keep them where they were on average."""
    column.sort(key=middles.__getitem__)
    pushed_down = 0
    for above, item in pairwise(column):
        floor = middles[above] - heights[above] // 2 + heights[above] + ROW_GAP
        overlap = max(0, floor - (middles[item] - heights[item] // 2))
        middles[item] += overlap
        pushed_down += overlap
    for item in column:
        middles[item] -= pushed_down // len(column)


def _boxes(columns: list[list[T]], sizes: Mapping[T, tuple[int, int]], top: Mapping[T, int]) -> dict[T, Box]:
    boxes = {}
    x, shift = MARGIN, MARGIN - min(top.values(), default=0)
    for column in filter(None, columns):
        boxes.update({item: Box(x, top[item] + shift, *sizes[item]) for item in column})
        x += max(sizes[item][0] for item in column) + COLUMN_GAP
    return boxes
