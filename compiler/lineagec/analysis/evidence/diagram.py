"""A small picture of a trail that fits across a printed page: its nearest tables, from left to right."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from statistics import fmean
from typing import NamedTuple, TypeAlias
from unicodedata import east_asian_width

from lineagec.analysis.evidence.gather import Element
from lineagec.analysis.short_names import ShortNames
from lineagec.diagnostics.wording import printable
from lineagec.model.graph import Node
from lineagec.queries.ordering import needs_first
from lineagec.queries.walk import breadth_first

_WIDTH, _WIDEST_BOX, _GAP, _PADDING, _LINE, _SPACING = 700, 190, 30, 6, 12, 10
_CHARACTER = 5.75
"""The width of one character in the font that evidence.css.j2 gives to boxes."""
_MOST_TABLES, _MOST_LAYERS, _MOST_COLUMNS, _MOST_LINES = 12, 6, 3, 3

_Link: TypeAlias = tuple[Node, Node]
"""From one table to another."""
_Slot: TypeAlias = Node | tuple[_Link, int]
"""A box, or the room that a link needs to pass through a layer."""


class Box(NamedTuple):
    x: float
    y: float
    width: float
    height: float
    lines: Sequence[tuple[str, str, float]]
    """Each has a class, a text and a height on the page."""
    classes: str


class Arrow(NamedTuple):
    path: str
    is_filter: bool


class Diagram(NamedTuple):
    width: float
    height: float
    boxes: Sequence[Box]
    arrows: Sequence[Arrow]
    left_out: int
    """How many tables that carry the value, or filter those, are not drawn."""


def draw(element: Element, names: ShortNames) -> Diagram:
    end = element.column.table
    columns, links = _tables_and_links(element)
    layers = _layers(end, columns, links)
    drawn = [link for link in links if link[0] in layers and link[1] in layers]
    routes = {link: _route(link, layers) for link in drawn if layers[link[0]] > layers[link[1]]}
    stacks = _stacks(end, list(routes.values()))
    width = min(_WIDEST_BOX, (_WIDTH - _GAP * (len(stacks) - 1)) // len(stacks))
    room = int((width - 2 * _PADDING) / _CHARACTER)
    labels = {table: list(_label(names[table], list(columns[table]), room)) for table in layers}
    heights: dict[_Slot, int] = {table: len(lines) * _LINE + 2 * _PADDING for table, lines in labels.items()}
    totals = [sum(heights.get(slot, 0) + _SPACING for slot in stack) - _SPACING for stack in stacks]
    middles: dict[_Slot, tuple[float, float]] = {}
    for layer, stack in enumerate(stacks):
        y = (max(totals) - totals[layer]) / 2
        for slot in stack:
            middles[slot] = (len(stacks) - 1 - layer) * (width + _GAP), y + heights.get(slot, 0) / 2
            y += heights.get(slot, 0) + _SPACING
    marks = {
        "element": {end},
        "source": {node.table for node in element.trail.sources},
        "gap": {gap.node.table for gap in element.trail.gaps if gap.node},
        "chooser": layers.keys() - {end} - {link[0] for link, is_filter in links.items() if not is_filter},
    }
    boxes = []
    for table, label in labels.items():
        (x, middle), height = middles[table], heights[table]
        top = middle - height / 2
        lines = [(*line, top + _PADDING + _LINE * number - 3) for number, line in enumerate(label, 1)]
        boxes.append(Box(x, top, width, height, lines, " ".join(k for k in marks if table in marks[k])))
    arrows = [
        Arrow(_curve([middles[s] for s in route], width), links[link]) for link, route in routes.items()
    ]
    arrows += [
        Arrow(_back(*((*middles[table], heights[table]) for table in link), width=width), links[link])
        for link in drawn
        if link not in routes
    ]
    height = max(totals) + (2 * _SPACING if len(routes) < len(drawn) else 0)
    return Diagram(len(stacks) * (width + _GAP) - _GAP, height, boxes, arrows, len(columns) - len(layers))


def _tables_and_links(element: Element) -> tuple[dict[Node, dict[Node, None]], dict[_Link, bool]]:
    """Return the columns of each table, and for each link whether it only filters. Values come first."""
    trail = element.trail
    columns: dict[Node, dict[Node, None]] = {element.column.table: {element.column: None}}
    links: dict[_Link, bool] = {}
    for step in trail.values:
        for node in (step.target, *step.sources):
            columns.setdefault(node.table, {})[node] = None
        links |= {(source.table, step.target.table): False for source in step.sources}
    carrying = {node for nodes in columns.values() for node in nodes}
    carriers = set(columns)
    for step in (step for step in trail.filters if step.is_filter and step.target in carrying):
        for source in (source for source in step.sources if source.table not in carriers):
            columns.setdefault(source.table, {})[source] = None
            links[source.table, step.target.table] = True
    return columns, {link: is_filter for link, is_filter in links.items() if link[0] is not link[1]}


def _layers(end: Node, tables: Mapping[Node, object], links: Mapping[_Link, bool]) -> dict[Node, int]:
    """Return the tables that fit, each with the length of its longest route to the end."""
    nearest = list(tables)[:_MOST_TABLES]
    while True:
        sources = {table: [each for each in nearest if (each, table) in links] for table in nearest}
        sources = {table: sources[table] for table in breadth_first([end], sources.__getitem__)}
        layers: dict[Node, int] = {}
        for table in reversed(list(needs_first(sources))):
            layers[table] = max((layers[each] + 1 for each in layers if (table, each) in links), default=0)
        if max(layers.values()) < _MOST_LAYERS:
            return layers
        nearest.remove(max(layers, key=layers.__getitem__))


def _route(link: _Link, layers: Mapping[Node, int]) -> list[_Slot]:
    source, target = link
    return [source, *((link, layer) for layer in range(layers[source] - 1, layers[target], -1)), target]


def _stacks(end: Node, routes: Sequence[Sequence[_Slot]]) -> list[list[_Slot]]:
    """Order each layer by where its links go in the next, so that few of them cross."""
    onward: dict[_Slot, list[_Slot]] = {}
    for before, after in (pair for route in routes for pair in pairwise(route)):
        onward.setdefault(before, []).append(after)
    stacks: list[list[_Slot]] = [[end]]
    while True:
        places = {slot: place for place, slot in enumerate(stacks[-1])}
        pulls = {slot: fmean(map(places.__getitem__, to)) for slot, to in onward.items() if to[0] in places}
        if not pulls:
            return stacks
        stacks.append(sorted(pulls, key=pulls.__getitem__))


def _curve(points: Sequence[tuple[float, float]], width: float) -> str:
    """Each point is the middle of a slot's left side."""
    curves = []
    for (x, y), (next_x, next_y) in pairwise(points):
        bend = x + width + _GAP / 2 - 3
        curves.append(f"{x + width},{y} C{bend},{y} {bend},{next_y} {next_x - 6},{next_y} H{next_x}")
    return "M" + " L".join(curves)


def _back(*ends: tuple[float, float, float], width: float) -> str:
    """A link that closes a circle runs under its boxes."""
    (x, y), (to_x, to_y) = ((left + width / 2, middle + height / 2) for left, middle, height in ends)
    below = max(y, to_y) + 2 * _SPACING
    return f"M{x},{y} C{x},{below} {to_x},{below} {to_x},{to_y}"


def _label(name: str, nodes: Sequence[Node], room: int) -> Iterator[tuple[str, str]]:
    columns = [node.name for node in nodes if node.leaf]
    yield from (("table", line) for line in _wrapped(name, room))
    shown = columns if len(columns) <= _MOST_COLUMNS + 1 else columns[:_MOST_COLUMNS]
    for column in shown:
        yield from (
            ("column" if i == 0 else "column rest", t) for i, t in enumerate(_wrapped(column, room - 1))
        )
    if len(shown) < len(columns):
        yield "more", f"and {len(columns) - len(shown):,} more"


def _wrapped(name: str, room: int) -> list[str]:
    """Break after a mark such as `_` where one is near enough, and anywhere else if not."""
    text = printable(name)
    if any(east_asian_width(each) in "WF" for each in text):
        room //= 2
    lines = re.findall(rf".{{1,{room}}}$|.{{{room // 3},{room - 1}}}[\W_]|.{{{room}}}", text)
    return lines if len(lines) <= _MOST_LINES else [*lines[: _MOST_LINES - 1], f"…{text[1 - room :]}"]
