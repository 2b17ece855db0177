"""Finding and adding entries in a YAML text."""

import sys
from collections.abc import Iterator, Mapping, Sequence
from textwrap import dedent

import yaml

from lineagec.diagnostics.sources import line_end
from lineagec.editing.edits import (
    CannotEditError,
    Edit,
    Extent,
    column_of,
    edited,
    insertion,
    shifted,
    with_comma,
    with_comments,
)
from lineagec.editing.move.grammar_editor import GrammarEditor
from lineagec.editing.move.repair_flows import Additions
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
from lineagec.syntax.grammar.tree import GrammarTree
from lineagec.syntax.yaml.printer import print_yaml, yaml_scalar
from lineagec.syntax.yaml.tree import YamlNode, YamlTree


class YamlEditor:
    """The methods are those of `GrammarEditor`, which describes them."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._tree = YamlTree(text)

    def declaration(self, start: int) -> Extent | None:
        key = self._tree.nodes_at(start)[-1]
        if key.parent is None or key.in_brackets:
            return None
        return with_comments(self._text, self._entry(key))

    def inline_declaration(self, start: int) -> tuple[Extent, Extent, str]:
        key = self._tree.nodes_at(start)[-1]
        entry = self._entry(key)
        return entry, with_comma(self._text, entry), "" if ":" in self._text[key.end : entry.end] else ":"

    def column(self, start: int) -> tuple[Extent, Extent]:
        name = self._tree.nodes_at(start)[-1]
        entry = self._entry(name)
        if name.in_brackets:
            return entry, with_comma(self._text, entry)
        return entry, Extent(self._text.rfind("\n", 0, start), entry.end)

    def table(self, path: str, column: str, start: int) -> str:
        holder = self._tree.nodes_at(start)[-1].parent
        if holder and holder.is_map and holder.has_brackets:
            return f"{yaml_scalar(path)}: {{columns: {{{column}}}}}"
        dash = "" if holder and holder.is_map else "- "
        return (
            f"{yaml_scalar(path)}:\n  columns:\n    {dash}{shifted(column, 4 - column_of(self._text, start))}"
        )

    def add_column(self, after: int, column: str, start: int) -> Edit | None:
        old, new = self._tree.nodes_at(start)[-1].parent, self._tree.nodes_at(after)[-1].parent
        if old is None or new is None:
            return None
        if not old.is_map:  # A name and no more fits any list.
            name = yaml.load(column, yaml.CBaseLoader)
            return (
                self._extend_map(new, {_scalar(name): "{}"}) if new.is_map else self._extend_list(new, [name])
            )
        if not new.is_map or (new.has_brackets and not old.has_brackets):
            return None
        if new.has_brackets:
            return insertion(new.children[-1].end, f", {column}")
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
        item = self._flow_item(flow)
        if item.is_map:
            yield from self._amend_map(item, flow, additions)
        else:
            yield self._amend_text(item, flow, additions)
        if split_flows and item.in_brackets:
            yield insertion(item.end, "".join(f", {_flow_in_braces(each)}" for each in split_flows))
        elif split_flows:
            yield self._after(item, _dashed(split_flows, as_text=not item.is_map), self._dash_column(item))

    def replace(self, flow: FlowDeclaration, flows: Sequence[FlowDeclaration]) -> Edit:
        item = self._flow_item(flow)
        in_map = (comment for comment in self._tree.comments if item.start <= comment.start < item.end)
        comments = [each.text for each in (in_map if item.is_map else GrammarTree(item.value).comments)]
        if item.in_brackets:
            start, new = item.start, ", ".join(map(_flow_in_braces, flows))
        else:
            start, new = self._text.rfind("-", 0, item.start), _dashed(flows, as_text=not item.is_map)
        return Edit(start, item.end, shifted("\n".join([*comments, new]), column_of(self._text, start)))

    def _flow_item(self, flow: FlowDeclaration) -> YamlNode:
        """Return the flow's map, or its scalar if it is written as text."""
        start = offset(flow.origin)
        maps = (each for each in self._tree.nodes_at(start) if each.is_map)
        if item := next(maps, None) or self._tree.scalar_around(start):
            return item
        raise CannotEditError("a flow that must change is shared by a YAML anchor")

    def _amend_map(self, item: YamlNode, flow: FlowDeclaration, additions: Additions) -> Iterator[Edit]:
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

    def _amend_text(self, item: YamlNode, flow: FlowDeclaration, additions: Additions) -> Edit:
        value = edited(item.value, GrammarEditor(item.value).add_to_flow(0, flow, additions))
        new = _scalar(value) if item.in_brackets else shifted(_as_text(value), self._dash_column(item))
        return Edit(item.value_extent[0], item.end, new)

    def _extend_map(self, item: YamlNode, entries: Mapping[str, str | dict[str, str]]) -> Edit:
        _refuse_alias(item)
        if not item.children:
            return Edit(item.start, item.end, " " * (item.start == item.end) + _in_braces(entries))
        if item.has_brackets:
            return insertion(item.children[-1].end, f", {_in_braces(entries)[1:-1]}")
        lines = [
            f"{key}: {value}"
            if isinstance(value, str)
            else f"{key}:" + "".join(f"\n  {k}: {v}" for k, v in value.items())
            for key, value in entries.items()
        ]
        return self._after(item, "\n".join(lines), column_of(self._text, item.children[0].start))

    def _extend_list(self, item: YamlNode, names: Sequence[str]) -> Edit:
        _refuse_alias(item)
        if not item.children:
            values = [item.value, *names] if item.value else names
            return Edit(
                item.start, item.end, " " * (item.start == item.end) + f"[{', '.join(map(_scalar, values))}]"
            )
        if item.has_brackets:
            return insertion(item.children[-1].end, "".join(f", {_scalar(name)}" for name in names))
        lines = "\n".join(f"- {_scalar(name)}" for name in names)
        return self._after(item, lines, self._dash_column(item.children[-1]))

    def _after(self, item: YamlNode, lines: str, column: int) -> Edit:
        return insertion(line_end(self._text, item.end), shifted(f"\n{lines}", column))

    def _dash_column(self, item: YamlNode) -> int:
        return column_of(self._text, self._text.rfind("-", 0, item.start))

    def _entry(self, key: YamlNode) -> Extent:
        holder = key.parent
        last = holder.children[holder.children.index(key) + 1] if holder and holder.is_map else key
        return Extent(key.start, last.end)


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
    """Return a flow in the grammar as the YAML text that follows a dash at the margin."""
    flow = flow.strip()
    return shifted(f"|\n{flow}", 2) if "\n" in flow else yaml_scalar(flow)


def _refuse_alias(item: YamlNode) -> None:
    if item.alias_of:
        raise CannotEditError(f"a flow needs an addition to `*{item.alias_of}`, which others may share")
