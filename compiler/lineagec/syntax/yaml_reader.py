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
from lineagec.model.span import Span
from lineagec.syntax.reading import Reading
from lineagec.syntax.values import Map, Seq
from lineagec.syntax.yaml_anchors import Anchors, RefusedError
from lineagec.syntax.yaml_commas import rejoin_cut_items
from lineagec.syntax.yaml_errors import report_yaml_error
from lineagec.syntax.yaml_maps import irregular_map

_HARMLESS_TAGS = {f"tag:yaml.org,2002:{name}" for name in ("str", "seq", "map")}


def read_yaml(reading: Reading) -> list[tuple[Any, Span]]:
    """The value of each document in the file, with its span; none if the file is not YAML."""
    try:
        return _read_events(reading)
    except yaml.YAMLError as error:
        report_yaml_error(error, reading)
    except RefusedError as refusal:
        reading.problems.extend([refusal.problem])
    reading.set_aside(reading.file.text)
    return []


def _read_events(reading: Reading) -> list[tuple[Any, Span]]:
    parser = yaml.CBaseLoader(reading.file.text)
    events: Iterator[Any] = iter(parser.get_event, None)
    base = reading.file.start
    anchors = Anchors()
    items: list[Any] = []
    spans: list[Span] = []
    open_containers: list[tuple[list[Any], list[Span], Any]] = []
    value: Any

    for event in events:
        kind = type(event)
        if kind is ScalarEvent:
            value = intern(event.value) or ("" if event.style else None)
            start = base + event.start_mark.index
        elif kind is MappingStartEvent or kind is SequenceStartEvent:
            open_containers.append((items, spans, event))
            items, spans = [], []
            if len(open_containers) > limits.NESTING:
                raise RefusedError.too_deep(base + event.start_mark.index)
            if event.anchor:
                anchors.open(event.anchor)
            continue
        elif kind is MappingEndEvent or kind is SequenceEndEvent:
            closing = event
            outer_items, outer_spans, event = open_containers.pop()
            start = base + event.start_mark.index
            if kind is SequenceEndEvent:
                value = _seq(items, spans, reading, event, closing)
            else:
                value = _map(items, spans, reading, in_braces=event.flow_style)
            value.start = start
            items, spans = outer_items, outer_spans
        elif kind is AliasEvent:
            spans.append(base + event.start_mark.index)
            items.append(anchors.use(event.anchor, spans[-1], len(open_containers)))
            continue
        else:
            if kind is DocumentEndEvent:
                anchors.forget()
            continue
        items.append(value)
        spans.append(start)
        if event.anchor:
            anchors.close(event.anchor, value)
        if event.tag and event.tag not in _HARMLESS_TAGS:
            raise RefusedError.tagged(start)
    return list(zip(items, spans, strict=True))


def _seq(items: list[Any], spans: list[Span], reading: Reading, opening: Any, closing: Any) -> Seq:
    seq = Seq(items)
    seq.spans = spans
    text = reading.file.text
    if opening.flow_style and text.find("(", opening.start_mark.index, closing.end_mark.index) >= 0:
        return rejoin_cut_items(seq, reading)
    return seq


def _map(items: list[Any], spans: list[Span], reading: Reading, *, in_braces: bool) -> Map:
    pairs = iter(items)
    try:
        mapping = Map(zip(pairs, pairs))  # noqa: B905 - the keyword would cost as much as the rest
    except TypeError:  # A list or a map as a key.
        return irregular_map(items, spans, reading, in_braces=in_braces)
    if 2 * len(mapping) != len(items) or None in items or "<<" in mapping:
        return irregular_map(items, spans, reading, in_braces=in_braces)
    mapping.spans, mapping.damaged = spans, False
    return mapping
