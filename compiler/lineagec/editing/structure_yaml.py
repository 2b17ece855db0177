"""Finding and adding entries in YAML."""

from __future__ import annotations

import re
import sys
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from textwrap import dedent
from typing import Any

import yaml

from lineagec.diagnostics.sources import line_end
from lineagec.editing.edits import CannotEditError, Edit, column_of, edited, insertion, shifted
from lineagec.editing.repair import Additions
from lineagec.editing.spelling import Scalar, Spelling
from lineagec.editing.structure import Extent, list_item, with_comments
from lineagec.editing.structure_grammar import comments_in, flow_edits
from lineagec.model.origin import offset
from lineagec.syntax.document import (
    Document,
    FlowDeclaration,
    NodeBody,
    NodeDeclaration,
    ResourceDeclaration,
    Text,
)
from lineagec.syntax.grammar.printer import print_grammar
from lineagec.syntax.yaml.printer import print_yaml, yaml_scalar


@dataclass(eq=False)
class _Item:
    """A scalar, an alias, a list or a map. Unlike PyYAML's nodes, it ends with its last character."""

    event: Any
    parent: _Item | None
    start: int
    end: int
    position: int = 0
    items: list[_Item] = field(default_factory=list)
    """Of a map, its keys and values in turn."""

    @property
    def is_map(self) -> bool:
        return isinstance(self.event, yaml.MappingStartEvent)

    @property
    def in_brackets(self) -> bool:
        return bool(getattr(self.event, "flow_style", False))

    def get(self, key: str) -> _Item | None:
        pairs = zip(self.items[::2], self.items[1::2], strict=True)
        return next((value for name, value in pairs if getattr(name.event, "value", None) == key), None)


class YamlStructure:
    def __init__(self, text: str, spelling: Spelling) -> None:
        self._text = text
        self._spelling = spelling
        self._items = list(_items(text))
        self._innermost = {item.start: item for item in self._items}

    def declaration(self, start: int) -> Extent | None:
        key = self._innermost[start]
        if key.parent is None or key.parent.in_brackets:
            return None
        return with_comments(self._text, self._entry(key))

    def inline_declaration(self, start: int) -> tuple[Extent, Extent, str]:
        key = self._innermost[start]
        entry = self._entry(key)
        return entry, list_item(self._text, entry), "" if ":" in self._text[key.end : entry.end] else ":"

    def column(self, start: int) -> tuple[Extent, Extent]:
        name = self._innermost[start]
        entry = self._entry(name)
        if name.parent and name.parent.in_brackets:
            return entry, list_item(self._text, entry)
        return entry, Extent(self._text.rfind("\n", 0, start), entry.end)

    def table(self, path: str, column: str, start: int) -> str:
        holder = self._innermost[start].parent
        if holder and holder.is_map and holder.in_brackets:
            return f"{yaml_scalar(path)}: {{columns: {{{column}}}}}"
        dash = "" if holder and holder.is_map else "- "
        return (
            f"{yaml_scalar(path)}:\n  columns:\n    {dash}{shifted(column, 4 - column_of(self._text, start))}"
        )

    def add_column(self, after: int, column: str, start: int) -> Edit | None:
        old, new = self._innermost[start].parent, self._innermost[after].parent
        if old is None or new is None:
            return None
        if not old.is_map:  # A name and no more fits any list.
            name = yaml.load(column, yaml.CBaseLoader)
            return (
                self._extend_map(new, {_scalar(name): "{}"}) if new.is_map else self._extend_list(new, [name])
            )
        if not new.is_map or (new.in_brackets and not old.in_brackets):
            return None
        if new.in_brackets:
            return insertion(new.items[-1].end, f", {column}")
        return self._after(new, shifted(column, -column_of(self._text, start)), column_of(self._text, after))

    def node(self, path: str, body: NodeBody) -> str:
        resource = ResourceDeclaration(Text("_"), nodes=[NodeDeclaration(Text(path), body)])
        return dedent(print_yaml(Document(resources=[resource])).split("\n", 3)[3]).rstrip("\n")

    def resource(self, name: str, nodes: str, after: Extent | None) -> Edit:
        entry = f"{yaml_scalar(name)}:\n  nodes:\n    {shifted(nodes, 4)}"
        if after:  # In the same document, where the anchors are.
            first = self._text[after.start : after.end]
            return insertion(after.end, shifted(f"\n{entry}", len(first) - len(first.lstrip())))
        ending = "" if self._text.endswith("\n") else "\n"
        return insertion(len(self._text), f"{ending}---\nresources:\n  {shifted(entry, 2)}\n")

    def amend(
        self, flow: FlowDeclaration, additions: Additions, split_flows: Sequence[FlowDeclaration]
    ) -> Iterator[Edit]:
        item, scalar = self._flow_item(flow)
        if scalar:
            yield self._amend_text(item, scalar, flow, additions)
        else:
            yield from self._amend_map(item, flow, additions)
        if split_flows and item.parent and item.parent.in_brackets:
            yield insertion(item.end, "".join(f", {_flow_in_braces(each)}" for each in split_flows))
        elif split_flows:
            yield self._after(item, _dashed(split_flows, as_text=bool(scalar)), self._dash_column(item))

    def replace(self, flow: FlowDeclaration, flows: Sequence[FlowDeclaration]) -> Edit:
        item, scalar = self._flow_item(flow)
        comments = comments_in(scalar.value) if scalar else self._comments_in(item)
        if item.parent and item.parent.in_brackets:
            start, new = item.start, ", ".join(map(_flow_in_braces, flows))
        else:
            start, new = self._text.rfind("-", 0, item.start), _dashed(flows, as_text=bool(scalar))
        return Edit(start, item.end, shifted("\n".join([*comments, new]), column_of(self._text, start)))

    def _flow_item(self, flow: FlowDeclaration) -> tuple[_Item, Scalar | None]:
        """With its scalar, if the flow is written as text."""
        start = offset(flow.origin)
        if item := next((each for each in self._items if each.start == start and each.is_map), None):
            return item, None
        if scalar := self._spelling.scalar_around(start):
            for each in self._items:
                if each.start <= scalar.start < each.end and each.parent and not each.items:
                    return each, scalar
        raise CannotEditError("a flow that must change is shared by a YAML anchor")

    def _comments_in(self, item: _Item) -> list[str]:
        inside = [each for each in self._items if item.start <= each.start < item.end and not each.items]
        starts = [*(each.start for each in inside), item.end]
        gaps = zip([item.start, *(each.end for each in inside)], starts, strict=True)
        return [comment for start, end in gaps for comment in re.findall("#.*", self._text[start:end])]

    def _amend_map(self, item: _Item, flow: FlowDeclaration, additions: Additions) -> Iterator[Edit]:
        keys: dict[str, str | dict[str, str]] = {}
        if additions.columns and flow.options.strategy is None:
            keys["map"] = "name"
        for key, names in additions.lists.items():
            if value := item.get(key):
                yield self._extend_list(value, names)
            else:
                keys[key] = f"[{', '.join(map(_scalar, names))}]"
        if entries := {_scalar(name): _scalar(source) for name, source in additions.columns.items()}:
            if columns := item.get("columns"):
                yield self._extend_map(columns, entries)
            else:
                keys["columns"] = entries
        if keys:
            yield self._extend_map(item, keys)

    def _amend_text(self, item: _Item, scalar: Scalar, flow: FlowDeclaration, additions: Additions) -> Edit:
        start = len(scalar.value) - len(scalar.value.lstrip())
        value = edited(scalar.value, flow_edits(scalar.value, start, flow, additions))
        if item.parent and item.parent.in_brackets:
            return Edit(scalar.start, item.end, _scalar(value))
        return Edit(scalar.start, item.end, shifted(_as_text(value), self._dash_column(item)))

    def _extend_map(self, item: _Item, entries: Mapping[str, str | dict[str, str]]) -> Edit:
        _refuse_alias(item)
        if not item.items:
            return Edit(item.start, item.end, " " * (item.start == item.end) + _in_braces(entries))
        if item.in_brackets:
            return insertion(item.items[-1].end, f", {_in_braces(entries)[1:-1]}")
        lines = [
            f"{key}: {value}"
            if isinstance(value, str)
            else f"{key}:" + "".join(f"\n  {k}: {v}" for k, v in value.items())
            for key, value in entries.items()
        ]
        return self._after(item, "\n".join(lines), column_of(self._text, item.items[0].start))

    def _extend_list(self, item: _Item, names: Sequence[str]) -> Edit:
        _refuse_alias(item)
        if not item.items:
            values = [*filter(None, [getattr(item.event, "value", None)]), *names]
            return Edit(
                item.start, item.end, " " * (item.start == item.end) + f"[{', '.join(map(_scalar, values))}]"
            )
        if item.in_brackets:
            return insertion(item.items[-1].end, "".join(f", {_scalar(name)}" for name in names))
        lines = "\n".join(f"- {_scalar(name)}" for name in names)
        return self._after(item, lines, self._dash_column(item.items[-1]))

    def _after(self, item: _Item, lines: str, column: int) -> Edit:
        return insertion(line_end(self._text, item.end), shifted(f"\n{lines}", column))

    def _dash_column(self, item: _Item) -> int:
        return column_of(self._text, self._text.rfind("-", 0, item.start))

    def _entry(self, key: _Item) -> Extent:
        last = key.parent.items[key.position + 1] if key.parent and key.parent.is_map else key
        return Extent(key.start, last.end)


def _items(text: str) -> Iterator[_Item]:
    """Each before those inside it."""
    parent: _Item | None = None
    events: Iterator[Any] = iter(yaml.CBaseLoader(text).get_event, None)
    for event in events:
        start, end = event.start_mark.index, event.end_mark.index
        if isinstance(event, yaml.CollectionEndEvent) and parent:
            parent.end = end if parent.in_brackets else parent.items[-1].end
            parent = parent.parent
        elif isinstance(event, yaml.NodeEvent):
            item = _Item(event, parent, start, start + len(text[start:end].rstrip()))
            if parent:
                item.position = len(parent.items)
                parent.items.append(item)
            yield item
            parent = item if isinstance(event, yaml.CollectionStartEvent) else parent


def _scalar(text: str) -> str:
    return yaml_scalar(text, in_brackets=True)


def _in_braces(entries: Mapping[str, str | dict[str, str]]) -> str:
    pairs = (
        f"{key}: {value if isinstance(value, str) else _in_braces(value)}" for key, value in entries.items()
    )
    return f"{{{', '.join(pairs)}}}"


def _dashed(flows: Sequence[FlowDeclaration], *, as_text: bool) -> str:
    if as_text:
        return "\n".join(f"- {_as_text(print_grammar(Document(flows=[each])))}" for each in flows)
    return dedent(print_yaml(Document(flows=flows)).removeprefix("flows:\n")).rstrip("\n")


def _flow_in_braces(flow: FlowDeclaration) -> str:
    value = yaml.load(_dashed([flow], as_text=False), yaml.CBaseLoader)
    text = yaml.safe_dump(
        value, default_flow_style=True, sort_keys=False, allow_unicode=True, width=sys.maxsize
    )
    return text.strip()[1:-1]


def _as_text(flow: str) -> str:
    """A flow in the grammar, as it follows a dash at the margin."""
    flow = flow.strip()
    return shifted(f"|\n{flow}", 2) if "\n" in flow else yaml_scalar(flow)


def _refuse_alias(item: _Item) -> None:
    if isinstance(item.event, yaml.AliasEvent):
        raise CannotEditError(f"a flow needs an addition to `*{item.event.anchor}`, which others may share")
