"""The space between the tokens of a YAML file. Scalars, quotes, anchors and line breaks stay as written."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import yaml
from yaml import tokens

from lineagec.editing.edits import shifted
from lineagec.editing.layout import INDENT, Layout

_BLOCK_STARTS = (tokens.BlockMappingStartToken, tokens.BlockSequenceStartToken)
_OPENING = (tokens.FlowMappingStartToken, tokens.FlowSequenceStartToken)
_CLOSING = (tokens.FlowMappingEndToken, tokens.FlowSequenceEndToken)
_PROPERTIES = (tokens.AnchorToken, tokens.AliasToken, tokens.TagToken)
_ENTRY_MARKS = (tokens.KeyToken, tokens.ValueToken, tokens.BlockEntryToken)
_COMMENT = re.compile(r"([ \t]*)(#.*)")


class _Block(NamedTuple):
    """A map or a list that is written without brackets."""

    old_column: int
    column: int
    opener: type


def format_yaml(text: str) -> str:
    return _Formatter(text).run()


def yaml_comments(text: str) -> list[str]:
    comments, position = [], 0
    for token in _scan(text):
        comments += [found[2].rstrip() for found in _COMMENT.finditer(text, position, token.start_mark.index)]
        position = max(position, token.end_mark.index)
    return comments


def _scan(text: str) -> Iterator[Any]:
    return iter(yaml.CBaseLoader(text).get_token, None)


class _Formatter:
    def __init__(self, text: str) -> None:
        self._text = text
        self._layout = Layout()
        self._blocks: list[_Block] = []
        self._ended: list[_Block] = []
        """Since the last token that has text. A comment in between may belong to one of them."""
        self._brackets: list[int] = []
        """For each open bracket, the indent of the lines inside it."""
        self._previous: Any = None

    def run(self) -> str:
        starts_entry = False
        for token in _scan(self._text):
            if not self._brackets:
                self._follow_blocks(token)
            starts_entry |= isinstance(token, _ENTRY_MARKS)
            if token.end_mark.index > token.start_mark.index:
                self._write(token, self._indent(token, starts_entry))
                starts_entry = False
        self._write_comments(len(self._text), 0, 0)
        # A line end after a block scalar would become part of it.
        ends_in_block = _is_block_scalar(self._previous) and self._previous.end_mark.index == len(self._text)
        return self._layout.text(end_line=not ends_in_block)

    def _follow_blocks(self, token: Any) -> None:
        blocks = self._blocks
        # A list whose dashes stand right below its key has no tokens for its start and end.
        ends_list = isinstance(token, (tokens.KeyToken, tokens.ValueToken, tokens.BlockEndToken))
        if ends_list and blocks and blocks[-1].opener is tokens.BlockEntryToken:
            self._ended.append(blocks.pop())
        if isinstance(token, tokens.BlockEndToken):
            self._ended.append(blocks.pop())
        elif isinstance(token, _BLOCK_STARTS) or (
            isinstance(token, tokens.BlockEntryToken) and blocks[-1].opener is tokens.BlockMappingStartToken
        ):
            column = blocks[-1].column + INDENT if blocks else 0
            blocks.append(_Block(token.start_mark.column, column, type(token)))

    def _indent(self, token: Any, starts_entry: bool) -> int:
        if self._brackets:
            return self._brackets[-1] - (INDENT if isinstance(token, _CLOSING) and not self._blocks else 0)
        return self._blocks[-1].column + (0 if starts_entry else INDENT) if self._blocks else 0

    def _write(self, token: Any, indent: int) -> None:
        layout, start = self._layout, token.start_mark
        line_ends = self._write_comments(start.index, start.column, indent)
        if line_ends or self._previous is None or _is_block_scalar(self._previous):
            layout.start_line(indent, line_ends)
        else:
            layout.add(_gap(self._previous, token))
        old_column, column = self._blocks[-1][:2] if self._blocks else (0, 0)
        layout.add(shifted(self._text[start.index : token.end_mark.index], column - old_column))
        if isinstance(token, _OPENING):
            self._brackets.append(max(layout.indent, column) + INDENT)
        elif isinstance(token, _CLOSING):
            self._brackets.pop()
        self._previous, self._ended = token, []

    def _write_comments(self, end: int, next_column: int, next_indent: int) -> int:
        """Those since the last token. Returns the number of line ends after them."""
        text = self._text
        position = self._previous.end_mark.index if self._previous else 0
        for found in _COMMENT.finditer(text, position, end):
            space, comment = found.groups()
            if found.start() and text[found.start() - 1] != "\n":
                self._layout.add_comment(comment, len(space))
            else:
                columns = {block.old_column: block.column for block in (*self._blocks, *self._ended)}
                indent = next_indent if len(space) == next_column else columns.get(len(space), next_indent)
                self._layout.start_line(indent, text.count("\n", position, found.start()))
                self._layout.add(comment.rstrip(" \t"))
            position = found.end()
        return text.count("\n", position, end)


def _is_block_scalar(token: Any) -> bool:
    return isinstance(token, tokens.ScalarToken) and token.style in ("|", ">")


def _gap(before: Any, after: Any) -> str:
    if isinstance(before, _OPENING):
        return ""
    if not isinstance(after, (*_CLOSING, tokens.FlowEntryToken, tokens.ValueToken)):
        return " "
    if isinstance(before, tokens.AliasToken):
        # `*name` may touch a comma or a bracket, but a colon would be read as part of it.
        return " " if isinstance(after, tokens.ValueToken) else ""
    return " " if isinstance(before, (*_ENTRY_MARKS, *_PROPERTIES)) else ""
