"""YAML to plain values, straight from libyaml's events.

PyYAML's own loaders would turn `no` into False and `010` into 8, hide repeated keys, lose positions, and take
five times as long.
"""

from collections.abc import Iterator
from sys import intern
from typing import Any

import yaml
from yaml.events import (
    AliasEvent,
    DocumentEndEvent,
    MappingEndEvent,
    MappingStartEvent,
    ScalarEvent,
    SequenceEndEvent,
    SequenceStartEvent,
)

from lineagec.model import limits
from lineagec.model.origin import Origin
from lineagec.syntax.values import Map, Reading, Seq
from lineagec.syntax.yaml.anchors import Anchors, RefusedError
from lineagec.syntax.yaml.errors import report_yaml_error
from lineagec.syntax.yaml.irregular import irregular_map, rejoin_cut_items

_HARMLESS_TAGS = {f"tag:yaml.org,2002:{name}" for name in ("str", "seq", "map")}


def read_yaml(reading: Reading) -> list[tuple[Any, Origin]]:
    """The value of each document in the file, with its origin; none if the file is not YAML."""
    try:
        return _read_events(reading)
    except yaml.YAMLError as error:
        report_yaml_error(error, reading)
    except RefusedError as refusal:
        reading.problems.extend([refusal.problem])
    reading.set_aside(reading.file.text)
    return []


def _read_events(reading: Reading) -> list[tuple[Any, Origin]]:
    parser = yaml.CBaseLoader(reading.file.text)
    events: Iterator[Any] = iter(parser.get_event, None)
    base = reading.file.start  # `|` adds an offset to it in less memory than `+` does.
    anchors = Anchors()
    items: list[Any] = []
    origins: list[Origin] = []
    open_containers: list[tuple[list[Any], list[Origin], Any]] = []
    value: Any

    for event in events:
        kind = type(event)
        if kind is ScalarEvent:
            value = intern(event.value) or ("" if event.style else None)
            start = base | event.start_mark.index
        elif kind is MappingStartEvent or kind is SequenceStartEvent:
            open_containers.append((items, origins, event))
            items, origins = [], []
            if len(open_containers) > limits.NESTING:
                raise RefusedError.too_deep(base | event.start_mark.index)
            if event.anchor:
                anchors.open(event.anchor)
            continue
        elif kind is MappingEndEvent or kind is SequenceEndEvent:
            closing = event
            outer_items, outer_origins, event = open_containers.pop()
            start = base | event.start_mark.index
            if kind is SequenceEndEvent:
                value = _seq(items, origins, reading, event, closing)
            else:
                value = _map(items, origins, reading, in_braces=event.flow_style)
            value.start = start
            items, origins = outer_items, outer_origins
        elif kind is AliasEvent:
            origins.append(base | event.start_mark.index)
            items.append(anchors.use(event.anchor, origins[-1], len(open_containers)))
            continue
        else:
            if kind is DocumentEndEvent:
                anchors.forget()
            continue
        items.append(value)
        origins.append(start)
        if event.anchor:
            anchors.close(event.anchor, value)
        if event.tag and event.tag not in _HARMLESS_TAGS:
            raise RefusedError.tagged(start)
    return list(zip(items, origins, strict=True))


def _seq(items: list[Any], origins: list[Origin], reading: Reading, opening: Any, closing: Any) -> Seq:
    seq = Seq(items)
    seq.origins = origins
    text = reading.file.text
    if opening.flow_style and text.find("(", opening.start_mark.index, closing.end_mark.index) >= 0:
        return rejoin_cut_items(seq, reading)
    return seq


def _map(items: list[Any], origins: list[Origin], reading: Reading, *, in_braces: bool) -> Map:
    pairs = iter(items)
    try:
        mapping = Map(zip(pairs, pairs))  # noqa: B905 - the keyword would cost as much as the rest
    except TypeError:  # A list or a map as a key.
        return irregular_map(items, origins, reading, in_braces=in_braces)
    if 2 * len(mapping) != len(items) or None in items or "<<" in mapping:
        return irregular_map(items, origins, reading, in_braces=in_braces)
    mapping.origins, mapping.damaged = origins, False
    return mapping
