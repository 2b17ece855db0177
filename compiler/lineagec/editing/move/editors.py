"""What a move asks of a file's syntax: where a declaration or a flow stands, and how to add to it."""

import sys
from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence
from itertools import takewhile
from operator import attrgetter
from textwrap import dedent

import yaml

from lineagec.diagnostics.sources import SourceFile, line_end, line_start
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
from lineagec.syntax.grammar.printer import grammar_name, grammar_path, print_grammar
from lineagec.syntax.grammar.tree import GrammarToken, GrammarTree
from lineagec.syntax.yaml.printer import print_yaml, yaml_scalar
from lineagec.syntax.yaml.tree import YamlComment, YamlNode, YamlTree


class GrammarEditor:
    """`YamlEditor` has the same methods. Positions are in the old text, and new text is not indented."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._tree = GrammarTree(text)

    def declaration(self, start: int) -> Extent | None:
        """Return the lines of the node or resource declared here, or None if it has no lines of its own."""
        return with_comments(self._text, Extent(start, self._end_of(start)))

    def inline_declaration(self, start: int) -> tuple[Extent, Extent, str]:
        """Return a declaration that shares a line, what goes with it, and what it lacks to stand alone."""
        end = self._end_of(start)
        return Extent(start, end), Extent(len(self._text[:start].rstrip(" \t")), end), ""

    def column(self, start: int) -> tuple[Extent, Extent]:
        """Return the column declared here, and all that goes when it is taken from its list."""
        *_, last = takewhile(lambda token: token.text != ",", self._tree.statement_at(start))
        item = Extent(start, last.end)
        return item, with_comma(self._text, item)

    def table(self, path: str, column: str, start: int) -> str:
        """Return a table's declaration that holds `column`, the text of the column declared at `start`."""
        return f"{grammar_path(path)} ({column})"

    def add_column(self, after: int, column: str, start: int) -> Edit | None:
        """Add such a column to the list whose last is at `after`. Return None if it does not fit the list."""
        return insertion(self.column(after)[0].end, f", {column}")

    def node(self, path: str, body: NodeBody) -> str:
        return dedent("\n".join(print_grammar(_only_node(path, body)).split("\n")[1:-2]))

    def resource(self, name: str, nodes: str, after: Extent | None) -> Edit:
        """Declare a resource anew. `after` is another's declaration, if it may stand beside that."""
        block = f"resource {grammar_path(name)} {{\n  {shifted(nodes, 2)}\n}}"
        return insertion(len(self._text.rstrip()), f"\n\n{block}")

    def amend(
        self, flow: FlowDeclaration, additions: Additions, split_flows: Sequence[FlowDeclaration]
    ) -> Iterator[Edit]:
        """Make the additions to a flow, and put the split flows after it."""
        start = offset(flow.origin)
        yield from self.add_to_flow(start, flow, additions)
        if split_flows:
            yield insertion(line_end(self._text, self._end_of(start)), f"\n{_printed(split_flows)}")

    def replace(self, flow: FlowDeclaration, flows: Sequence[FlowDeclaration]) -> Edit:
        """Put other flows in the place of one. The comments inside it go above them."""
        start = offset(flow.origin)
        end = self._end_of(start)
        comments = _texts_between(self._tree.comments, start, end)
        return Edit(start, end, "\n".join([*comments, _printed(flows)]))

    def add_to_flow(self, start: int, flow: FlowDeclaration, additions: Additions) -> Iterator[Edit]:
        tokens = self._tree.statement_at(start)
        options, block = (next((token for token in tokens if token.text == sign), None) for sign in "({")
        *_, head = (token for token in tokens if token not in (options, block))
        if additions.columns and flow.options.strategy is None:
            yield insertion(head.end, " by name")

        settings = []
        for key, names in additions.lists.items():
            items = ", ".join(map(grammar_name, names))
            if (value := options and _value_of(key, options)) is None:
                settings.append(f"{key} = [{items}]")
            elif value.text == "[":
                yield _appended(value, items)
            else:
                yield Edit(value.start, value.end, f"[{value.text}, {items}]")
        if new := ", ".join(settings):
            yield _appended(options, new) if options else insertion(head.end, f" ({new})")

        lines = (
            f"  {grammar_name(name)} <- {grammar_path(path)}\n" for name, path in additions.columns.items()
        )
        if entries := "".join(lines):
            yield self._in_block(block, entries) if block else insertion(tokens[-1].end, f" {{\n{entries}}}")

    def _in_block(self, block: GrammarToken, entries: str) -> Edit:
        closing = block.end - 1
        start = line_start(self._text, closing)
        if before := self._text[start:closing].rstrip():
            return Edit(start + len(before), closing, f"\n{entries}")
        return insertion(start, entries)

    def _end_of(self, statement: int) -> int:
        return self._tree.statement_at(statement)[-1].end


def _texts_between(comments: Sequence[GrammarToken | YamlComment], start: int, end: int) -> list[str]:
    first, past = (bisect_left(comments, position, key=attrgetter("start")) for position in (start, end))
    return [comment.text for comment in comments[first:past]]


def _only_node(path: str, body: NodeBody) -> Document:
    """The printers take whole Documents, so the node gets a resource, whose lines are cut off again."""
    return Document(resources=[ResourceDeclaration(Text("_"), nodes=[NodeDeclaration(Text(path), body)])])


def _printed(flows: Sequence[FlowDeclaration]) -> str:
    return print_grammar(Document(flows=flows)).rstrip("\n")


def _value_of(key: str, options: GrammarToken) -> GrammarToken | None:
    tokens = options.children
    settings = zip(tokens, tokens[1:], tokens[2:], strict=False)
    return next(
        (value for name, sign, value in settings if name.text.strip('"') == key and sign.text == "="), None
    )


def _appended(bracket: GrammarToken, items: str) -> Edit:
    last = next((token for token in reversed(bracket.children) if token.text not in (",", "\n")), None)
    return insertion(last.end, f", {items}") if last else insertion(bracket.start + 1, items)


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
        return dedent(print_yaml(_only_node(path, body)).split("\n", 3)[3]).rstrip("\n")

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
        if item.is_map:
            comments = _texts_between(self._tree.comments, item.start, item.end)
        else:
            comments = [each.text for each in GrammarTree(item.value).comments]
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
        last = holder.children[key.position + 1] if holder and holder.is_map else key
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


def editor_of(file: SourceFile) -> GrammarEditor | YamlEditor:
    return GrammarEditor(file.text) if file.is_grammar else YamlEditor(file.text)
