"""Lark's callbacks: each rule of the grammar to the plain values that the same thing is in YAML."""

import re
from collections.abc import Callable, Iterable
from contextvars import ContextVar
from itertools import accumulate
from sys import intern
from textwrap import dedent
from typing import Any, NamedTuple
from unicodedata import category

from lark import Token, Transformer, v_args

from lineagec.diagnostics.wording import character_name
from lineagec.macroedges.matching import MatchOptions
from lineagec.model.origin import Origin
from lineagec.model.paths import Typed, join_path, name_and_type
from lineagec.syntax.declarations import report_repeated_column
from lineagec.syntax.values import Map, Reading, Seq, make_map, make_seq
from lineagec.syntax.yaml.irregular import report_repeated_key

_QUOTED = r'"(?:[^"\\]|\\.)*+"'
_SEGMENT = re.compile(rf'({_QUOTED}|[^/"\[]+)(?:\[({_QUOTED}|[^\]]+)\])?')
_ESCAPE = re.compile(r'\\(["\\])|\\u\{(10[0-9a-fA-F]{4}|(?!0*[dD][89a-fA-F]..\})[0-9a-fA-F]{1,5})\}')
_NAME_AND_COMMA = re.compile(r"[^,]++, *+")


class Parsing(NamedTuple):
    """The file that a text belongs to, and the origin there of each position in the text."""

    reading: Reading
    origin_at: Callable[[int], Origin]


PARSING: ContextVar[Parsing] = ContextVar("parsing")
"""Lark binds its callbacks once and all threads share them, so each thread keeps its own state here."""


class NameSyntaxError(Exception):
    """A name that the lexer let through and the language does not allow."""

    def __init__(self, position: int, message: str, hint: str) -> None:
        self.position, self.message, self.hint = position, message, hint


class Value(NamedTuple):
    value: Any
    origin: Origin


class Entry(NamedTuple):
    key: str
    value: Any
    key_origin: Origin
    value_origin: Origin


@v_args(inline=True)
class ValueBuilder(Transformer[Token, Any]):
    """One method for each rule of `lineage.lark`. It has no state of its own."""

    def file(self, *statements: Entry | Map) -> list[tuple[Any, Origin]]:
        """Each declaration is a document of its own, so that two of one resource merge."""
        flows = make_seq(0, [(flow, flow.start) for flow in statements if isinstance(flow, Map)])
        entries = [entry for entry in statements if isinstance(entry, Entry)] + [Entry("flows", flows, 0, 0)]
        return [(make_map(entry.key_origin, [entry]), entry.key_origin) for entry in entries]

    def embedded_flow(self, flow: Map) -> Map:
        return flow

    def resource(self, name: Token, external: Token | None, block: list[Entry] | None) -> Entry:
        origin = self._origin(name)
        body = self._map(origin, [*self._flag(external), *(block or ())])
        return _at("resources", make_map(origin, [_at(self._path(name), body, origin)]), origin)

    def alias(self, name: Token, path: Token) -> Entry:
        origin = self._origin(name)
        entry = Entry(self._name(name), self._path(path), origin, self._origin(path))
        return _at("aliases", make_map(origin, [entry]), origin)

    def annotation(self, path: Token, settings: Value) -> Entry:
        origin = self._origin(path)
        return _at("annotate", make_map(origin, [_at(self._path(path), settings.value, origin)]), origin)

    def node(
        self,
        path: Token,
        alias: Token | None,
        external: Token | None,
        columns: Entry | None,
        block: list[Entry] | None,
    ) -> Map:
        origin = self._origin(path)
        entries = [
            *self._alias(alias),
            *self._flag(external),
            *([columns] if columns else ()),
            *(block or ()),
        ]
        return make_map(origin, [_at(self._path(path), self._map(origin, entries), origin)])

    def node_block(self, brace: Token, *items: Entry | Map) -> list[Entry]:
        origin = self._origin(brace)
        nodes = make_seq(origin, [(item, item.start) for item in items if isinstance(item, Map)])
        return [item for item in items if isinstance(item, Entry)] + (
            [_at("nodes", nodes, origin)] if nodes else []
        )

    def columns(self, bracket: Token, *items: Token | Entry) -> Entry:
        if len(items) == 1 and isinstance(items[0], Token):
            return _at("columns", self._plain_columns(items[0]), self._origin(bracket))
        columns = make_map(self._origin(bracket), ())
        for item in items:
            entries = (
                [item]
                if isinstance(item, Entry)
                else [_at(name, None, origin) for name, origin in self._plain_columns(item).entries()]
            )
            for name, body, origin, body_origin in entries:
                if name in columns:
                    report_repeated_column(
                        name, origin, columns.key_origin(name), PARSING.get().reading.problems
                    )
                else:
                    columns[name] = body
                    columns.origins += (origin, body_origin)
        return _at("columns", columns, columns.start)

    def column(self, name: Token, datatype: Value | None, alias: Token | None, more: Value | None) -> Entry:
        origin = self._origin(name)
        plain, type_name = name_and_type(self._segment(name))
        entries = [
            *([_at("type", type_name, origin)] if type_name else ()),
            *([_at("datatype", *datatype)] if datatype else ()),
            *self._alias(alias),
            *(more.value.entries() if more else ()),
        ]
        return _at(intern(plain), self._map(origin, entries) if entries else None, origin)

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
            entries.append(_at("type", arrow[1:-2], self._origin(arrow)))
        if job:
            entries.append(_at("via", self._path(job), self._origin(job)))
        if strategy:
            entries.append(_at("map", self._name(strategy), self._origin(strategy)))
        return self._map(sources.origin, [*entries, *(options or ()), *(block or ())])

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
        origin = self._origin(name)
        entries = [
            *([_at("from", *sources)] if sources else ()),
            *([_at("logic", *logic)] if logic else ()),
            *(more.value.entries() if more else ()),
        ]
        return _at(self._name(name), self._map(origin, entries), origin)

    def generated_column(self, name: Token, logic: Value, more: Value | None) -> Entry:
        return self.fed_column(name, None, logic, more)

    def generated_column_without_logic(self, name: Token, more: Value) -> Entry:
        return self.fed_column(name, None, None, more)

    def filters(self, columns: Value) -> Value:
        is_list = isinstance(columns.value, Seq)
        return columns if is_list else Value(make_seq(columns.origin, [columns]), columns.origin)

    def references(self, *paths: Token) -> Value:
        start = self._origin(paths[0])
        if len(paths) == 1:
            return Value(self._path(paths[0]), start)
        return Value(make_seq(start, [(self._path(path), self._origin(path)) for path in paths]), start)

    def setting(self, key: Token, value: Value) -> Entry:
        return Entry(self._name(key), value.value, self._origin(key), value.origin)

    def text(self, token: Token) -> Value:
        """One name or one quoted text is itself. Anything longer is a path."""
        if token.type == "LONG_TEXT":
            return Value(_long_text(token), self._origin(token))
        segments = self._segments(token)
        is_text = len(segments) == 1 and not isinstance(segments[0], Typed) and not token.startswith("/")
        return Value(segments[0] if is_text else self._path(token), self._origin(token))

    def values(self, bracket: Token, *items: Value) -> Value:
        return Value(make_seq(self._origin(bracket), items), self._origin(bracket))

    def settings(self, brace: Token, *settings: Entry) -> Value:
        return Value(self._map(self._origin(brace), settings), self._origin(brace))

    def _origin(self, token: Token) -> Origin:
        return PARSING.get().origin_at(token.start_pos or 0)

    def _segments(self, token: Token) -> list[str]:
        if not token.isascii() and (stray := _stray_character(token)) is not None:
            message = f"a name that holds {character_name(token[stray])} needs quotes"
            hint = (
                'use straight double quotes: "..."'
                if token[stray].isprintable()
                else "it is invisible; delete it"
            )
            raise NameSyntaxError((token.start_pos or 0) + stray, message, hint)
        return _segments_of(token)

    def _path(self, token: Token) -> str:
        """Return the path as YAML would hold it."""
        if token.isascii() and '"' not in token:
            return str(token)
        return ("/" if token.startswith("/") else "") + join_path(self._segments(token))

    def _segment(self, token: Token) -> str:
        segments = self._segments(token)
        if len(segments) > 1 or token.startswith("/"):
            raise self._not_a_name(token)
        return segments[0]

    def _name(self, token: Token) -> str:
        """Return a literal name, in which `Sales[Amount]` has no type."""
        if token.isascii() and token.isidentifier():
            return str(token)
        segment = self._segment(token)
        if isinstance(segment, Typed) and segment.quoted:
            raise self._not_a_name(token)
        return str(segment)

    @staticmethod
    def _not_a_name(token: Token) -> NameSyntaxError:
        hint = "put a name that holds `/` in double quotes"
        return NameSyntaxError(token.start_pos or 0, f"expected one name, not the path `{token}`", hint)

    def _plain_columns(self, run: Token) -> Seq:
        start = self._origin(run)
        names = Seq(map(intern, run.replace(",", " ").split()))
        widths = map(len, _NAME_AND_COMMA.findall(run)[: len(names) - 1])
        names.start, names.origins = start, list(accumulate(widths, initial=start))
        return names

    def _alias(self, name: Token | None) -> list[Entry]:
        return [_at("as", self._name(name), self._origin(name))] if name else []

    def _flag(self, keyword: Token | None) -> list[Entry]:
        return [_at(str(keyword), "true", self._origin(keyword))] if keyword else []

    def _section(self, key: str, entries: list[Entry]) -> list[Entry]:
        return [_at(key, self._map(entries[0].key_origin, entries), entries[0].key_origin)] if entries else []

    def _map(self, start: Origin, entries: Iterable[tuple[str, Any, Origin, Origin]]) -> Map:
        mapping = make_map(start, ())
        for key, value, key_origin, value_origin in entries:
            if key in mapping:
                report_repeated_key(key, key_origin, mapping.key_origin(key), PARSING.get().reading)
                PARSING.get().reading.set_aside([key, value])
                mapping.damaged = True
            else:
                mapping[key] = value
                mapping.origins += (key_origin, value_origin)
        return mapping


def _at(key: str, value: Any, origin: Origin) -> Entry:
    return Entry(key, value, origin, origin)


def _unescape(text: str) -> str:
    r"""`\"`, `\\` and `\u{a}` are the escapes. Any other backslash is itself, as in `HOST\new`."""
    return _ESCAPE.sub(lambda found: found[1] or chr(int(found[2], 16)), text)


def _long_text(token: str) -> str:
    """Return the text in triple quotes, without its shared indentation and its outer line breaks."""
    lines = dedent(token[3:-3].removeprefix("\n"))
    return _unescape(lines.removesuffix("\n"))


def _segments_of(token: str) -> list[str]:
    segments: list[str] = []
    for name, type_name in _SEGMENT.findall(token):
        plain = _unquoted(name)
        segments.append(Typed(plain, _unquoted(type_name), quoted=name[0] == '"') if type_name else plain)
    return segments


def _stray_character(token: str) -> int | None:
    """Return the position of a character that may stand in a name only inside quotes."""
    for segment in _SEGMENT.finditer(token):
        if not segment[1].startswith('"'):
            for position, character in enumerate(segment[1], segment.start()):
                if not character.isascii() and category(character)[0] not in "LMN":
                    return position
    return None


def _unquoted(text: str) -> str:
    return _unescape(text[1:-1]) if text.startswith('"') else text
