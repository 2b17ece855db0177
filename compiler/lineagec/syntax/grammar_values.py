"""Lark's callbacks: each rule of the grammar to the plain values that the same thing is in YAML."""

import re
from collections.abc import Callable, Iterable
from sys import intern
from typing import Any, NamedTuple

from lark import Token, Transformer, v_args

from lineagec.diagnostics.wording import character_name
from lineagec.macroedges.matching import MatchOptions
from lineagec.model.paths import Typed, join_path, name_and_type
from lineagec.model.span import Span
from lineagec.syntax.declarations import report_repeated_column
from lineagec.syntax.grammar_text import long_text, segments_of, stray_character
from lineagec.syntax.reading import Reading
from lineagec.syntax.values import Map, Seq, make_map, make_seq
from lineagec.syntax.yaml_maps import report_repeated_key

_PLAIN_COLUMN = re.compile(r"\w+")


class NameSyntaxError(Exception):
    """A name that the lexer let through and the language does not allow."""

    def __init__(self, position: int, message: str, hint: str) -> None:
        self.position, self.message, self.hint = position, message, hint


class Value(NamedTuple):
    value: Any
    span: Span


class Entry(NamedTuple):
    key: str
    value: Any
    key_span: Span
    value_span: Span


@v_args(inline=True)
class ValueBuilder(Transformer[Token, Any]):
    """One method for each rule of `lineage.lark`. Its two attributes are set anew for each text."""

    reading: Reading
    span_at: Callable[[int], Span]

    def file(self, *statements: Entry | Map) -> list[tuple[Any, Span]]:
        """Each declaration is a document of its own, so that two of one resource merge."""
        flows = make_seq(0, [(flow, flow.start) for flow in statements if isinstance(flow, Map)])
        entries = [entry for entry in statements if isinstance(entry, Entry)] + [Entry("flows", flows, 0, 0)]
        return [(make_map(entry.key_span, [entry]), entry.key_span) for entry in entries]

    def embedded_flow(self, flow: Map) -> Map:
        return flow

    def resource(self, name: Token, external: Token | None, block: list[Entry] | None) -> Entry:
        span = self._span(name)
        body = self._map(span, [*self._flag(external), *(block or ())])
        return _at("resources", make_map(span, [_at(self._path(name), body, span)]), span)

    def alias(self, name: Token, path: Token) -> Entry:
        span = self._span(name)
        entry = Entry(self._name(name), self._path(path), span, self._span(path))
        return _at("aliases", make_map(span, [entry]), span)

    def node(
        self,
        path: Token,
        alias: Token | None,
        external: Token | None,
        columns: Entry | None,
        block: list[Entry] | None,
    ) -> Map:
        span = self._span(path)
        entries = [
            *self._alias(alias),
            *self._flag(external),
            *([columns] if columns else ()),
            *(block or ()),
        ]
        return make_map(span, [_at(self._path(path), self._map(span, entries), span)])

    def node_block(self, brace: Token, *items: Entry | Map) -> list[Entry]:
        span = self._span(brace)
        nodes = make_seq(span, [(item, item.start) for item in items if isinstance(item, Map)])
        return [item for item in items if isinstance(item, Entry)] + (
            [_at("nodes", nodes, span)] if nodes else []
        )

    def columns(self, bracket: Token, *items: Token | Entry) -> Entry:
        if len(items) == 1 and isinstance(items[0], Token):
            return _at("columns", self._plain_columns(items[0]), self._span(bracket))
        columns = make_map(self._span(bracket), ())
        for item in items:
            entries = (
                [item]
                if isinstance(item, Entry)
                else [_at(name, None, span) for name, span in self._plain_columns(item).entries()]
            )
            for name, body, span, body_span in entries:
                if name in columns:
                    report_repeated_column(name, span, columns.key_span(name), self.reading.problems)
                else:
                    columns[name] = body
                    columns.spans += (span, body_span)
        return _at("columns", columns, columns.start)

    def column(self, name: Token, datatype: Value | None, alias: Token | None, more: Value | None) -> Entry:
        span = self._span(name)
        plain, type_name = name_and_type(self._segment(name))
        entries = [
            *([_at("type", type_name, span)] if type_name else ()),
            *([_at("datatype", *datatype)] if datatype else ()),
            *self._alias(alias),
            *(more.value.entries() if more else ()),
        ]
        return _at(intern(plain), self._map(span, entries) if entries else None, span)

    def flow(
        self,
        sources: Value,
        arrow: Token,
        targets: Value,
        job: Token | None,
        strategy: Token | None,
        options: list[Entry] | None,
        block: list[Entry] | None,
    ) -> Map:
        entries = [_at("from", *sources), _at("to", *targets)]
        if arrow != "->":
            entries.append(_at("type", arrow[1:-2], self._span(arrow)))
        if job:
            entries.append(_at("via", self._path(job), self._span(job)))
        if strategy:
            entries.append(_at("map", self._name(strategy), self._span(strategy)))
        return self._map(sources.span, [*entries, *(options or ()), *(block or ())])

    def options(self, _: Token, *settings: Entry) -> list[Entry]:
        """The keys of `match` stand among the flow's own: `by copy (add_prefix = "src_")`."""
        match = [setting for setting in settings if setting.key in MatchOptions._fields]
        own = [setting for setting in settings if setting.key not in MatchOptions._fields]
        return own + self._section("match", match)

    def flow_block(self, _: Token, *items: Entry | Value) -> list[Entry]:
        entries = self._section("columns", [item for item in items if isinstance(item, Entry)])
        if filters := [entry for item in items if isinstance(item, Value) for entry in item.value.entries()]:
            entries.append(_at("filter", make_seq(filters[0][1], filters), filters[0][1]))
        return entries

    def fed_column(
        self, name: Token, sources: Value | None, logic: Value | None, more: Value | None
    ) -> Entry:
        span = self._span(name)
        entries = [
            *([_at("from", *sources)] if sources else ()),
            *([_at("logic", *logic)] if logic else ()),
            *(more.value.entries() if more else ()),
        ]
        return _at(self._name(name), self._map(span, entries), span)

    def generated_column(self, name: Token, logic: Value, more: Value | None) -> Entry:
        return self.fed_column(name, None, logic, more)

    def generated_column_without_logic(self, name: Token, more: Value) -> Entry:
        return self.fed_column(name, None, None, more)

    def filters(self, columns: Value) -> Value:
        return columns

    def references(self, *paths: Token) -> Value:
        start = self._span(paths[0])
        return Value(make_seq(start, [(self._path(path), self._span(path)) for path in paths]), start)

    def setting(self, key: Token, value: Value) -> Entry:
        return Entry(self._name(key), value.value, self._span(key), value.span)

    def text(self, token: Token) -> Value:
        """One name or one quoted text is itself. Anything longer is a path."""
        if token.type == "LONG_TEXT":
            return Value(long_text(token), self._span(token))
        segments = self._segments(token)
        is_text = len(segments) == 1 and not isinstance(segments[0], Typed) and not token.startswith("/")
        return Value(segments[0] if is_text else self._path(token), self._span(token))

    def values(self, bracket: Token, *items: Value) -> Value:
        return Value(make_seq(self._span(bracket), items), self._span(bracket))

    def settings(self, brace: Token, *settings: Entry) -> Value:
        return Value(self._map(self._span(brace), settings), self._span(brace))

    def _span(self, token: Token) -> Span:
        return self.span_at(token.start_pos or 0)

    def _segments(self, token: Token) -> list[str]:
        if not token.isascii() and (stray := stray_character(token)) is not None:
            message = f"a name that holds {character_name(token[stray])} needs quotes"
            hint = (
                'use straight double quotes: "..."'
                if token[stray].isprintable()
                else "it is invisible; delete it"
            )
            raise NameSyntaxError((token.start_pos or 0) + stray, message, hint)
        return segments_of(token)

    def _path(self, token: Token) -> str:
        """The path as YAML would hold it."""
        if token.isascii() and '"' not in token:
            return str(token)
        return ("/" if token.startswith("/") else "") + join_path(self._segments(token))

    def _segment(self, token: Token) -> str:
        segments = self._segments(token)
        if len(segments) > 1 or token.startswith("/"):
            raise self._not_a_name(token)
        return segments[0]

    def _name(self, token: Token) -> str:
        """A literal name, in which `Sales[Amount]` has no type."""
        segment = self._segment(token)
        if isinstance(segment, Typed) and segment.quoted:
            raise self._not_a_name(token)
        return str(segment)

    @staticmethod
    def _not_a_name(token: Token) -> NameSyntaxError:
        hint = "put a name that holds `/` in double quotes"
        return NameSyntaxError(token.start_pos or 0, f"expected one name, not the path `{token}`", hint)

    def _plain_columns(self, run: Token) -> Seq:
        start = self._span(run)
        names = Seq(map(intern, _PLAIN_COLUMN.findall(run)))
        names.start, names.spans = start, [start + name.start() for name in _PLAIN_COLUMN.finditer(run)]
        return names

    def _alias(self, name: Token | None) -> list[Entry]:
        return [_at("as", self._name(name), self._span(name))] if name else []

    def _flag(self, keyword: Token | None) -> list[Entry]:
        return [_at(str(keyword), "true", self._span(keyword))] if keyword else []

    def _section(self, key: str, entries: list[Entry]) -> list[Entry]:
        return [_at(key, self._map(entries[0].key_span, entries), entries[0].key_span)] if entries else []

    def _map(self, start: Span, entries: Iterable[tuple[str, Any, Span, Span]]) -> Map:
        mapping = make_map(start, ())
        for key, value, key_span, value_span in entries:
            if key in mapping:
                report_repeated_key(key, key_span, mapping.key_span(key), self.reading)
                self.reading.set_aside([key, value])
                mapping.damaged = True
            else:
                mapping[key] = value
                mapping.spans += (key_span, value_span)
        return mapping


def _at(key: str, value: Any, span: Span) -> Entry:
    return Entry(key, value, span, span)
