"""The lossless tree of a YAML text: where each value, token and comment stands, and how it is written.

The compiler's reader keeps only values and their origins, for speed. All editing reads this tree instead.
"""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from typing import Any, NamedTuple

import yaml

_ANCHORS_AND_TAGS = re.compile(r"(?:[&!]\S*\s+(?:#.*\s+)*)*")
_COMMENT = re.compile("#.*")


class YamlComment(NamedTuple):
    text: str
    start: int


class YamlNode:
    """A scalar, an alias, a list or a map. Unlike PyYAML's nodes, it ends with its last character."""

    def __init__(self, event: Any, parent: YamlNode | None, text: str) -> None:
        self.parent = parent
        self.position = len(parent.children) if parent else 0
        """Its place among the parent's children."""
        self.children: list[YamlNode] = []
        """A map's children are its keys and values in turn."""
        self.start: int = event.start_mark.index
        written = text[self.start : event.end_mark.index]
        self.end = self.start + len(written.rstrip())
        self.is_map = isinstance(event, yaml.MappingStartEvent)
        self.has_brackets = bool(getattr(event, "flow_style", False))
        self.alias_of: str | None = event.anchor if isinstance(event, yaml.AliasEvent) else None
        self.value: str = getattr(event, "value", "")
        self.style: str = getattr(event, "style", None) or ""
        """A scalar's quote, `|` or `>`. It is empty for plain text."""
        before = _ANCHORS_AND_TAGS.match(written)
        self.value_extent = self.start + (before.end() if before else 0), self.start + len(written)
        """The characters that spell a scalar: without its anchor, and with a block's last line end."""

    @property
    def in_brackets(self) -> bool:
        return self.parent is not None and self.parent.has_brackets

    def get(self, key: str) -> YamlNode | None:
        entries = zip(self.children[::2], self.children[1::2], strict=True)
        return next((value for name, value in entries if name.value == key), None)


class YamlTree:
    def __init__(self, text: str) -> None:
        self._text = text

    @cached_property
    def tokens(self) -> list[Any]:
        """libyaml's tokens. Only spaces, line ends and comments lie between them."""
        return list(iter(yaml.CBaseLoader(self._text).get_token, None))

    @cached_property
    def comments(self) -> list[YamlComment]:
        comments, position = [], 0
        for token in self.tokens:
            gap = _COMMENT.finditer(self._text, position, token.start_mark.index)
            comments += [YamlComment(found[0], found.start()) for found in gap]
            position = max(position, token.end_mark.index)
        return comments

    def nodes_at(self, start: int) -> list[YamlNode]:
        """Return the nodes that start here, outermost first. A map in a block starts with its first key."""
        return self._nodes_and_scalars[0].get(start, [])

    def scalar_around(self, position: int) -> YamlNode | None:
        """Return the last scalar that starts here or before. An alias stands for the scalar that it names."""
        scalars = self._nodes_and_scalars[1]
        found = bisect_right(scalars, position, key=lambda entry: entry[0])
        return scalars[found - 1][1] if found else None

    @cached_property
    def _nodes_and_scalars(self) -> tuple[dict[int, list[YamlNode]], list[tuple[int, YamlNode]]]:
        """Build the nodes. Return all of them by their start, and the scalars in the order of the text."""
        nodes: dict[int, list[YamlNode]] = {}
        scalars: list[tuple[int, YamlNode]] = []
        anchored: dict[str | None, YamlNode] = {}
        parent: YamlNode | None = None
        events: Iterator[Any] = iter(yaml.CBaseLoader(self._text).get_event, None)
        with suppress(yaml.YAMLError):  # An editor's buffer is often half written.
            for event in events:
                end = event.end_mark.index
                if isinstance(event, yaml.CollectionEndEvent) and parent:
                    parent.end = end if parent.has_brackets else parent.children[-1].end
                    parent = parent.parent
                elif isinstance(event, yaml.NodeEvent):
                    node = YamlNode(event, parent, self._text)
                    nodes.setdefault(node.start, []).append(node)
                    if parent:
                        parent.children.append(node)
                    if isinstance(event, yaml.CollectionStartEvent):
                        parent = node
                    elif isinstance(event, yaml.ScalarEvent):
                        anchored[event.anchor] = node
                        scalars.append((node.start, node))
                    elif node.alias_of in anchored:
                        scalars.append((node.start, anchored[node.alias_of]))
        return nodes, scalars
