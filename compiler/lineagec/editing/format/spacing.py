"""The space between tokens, in either syntax. Names, quotes, anchors and line breaks stay as written."""

from collections import deque
from typing import Any, NamedTuple

from yaml import tokens

from lineagec.editing.edits import shifted
from lineagec.syntax.grammar.tree import CLOSING, OPENING, GrammarToken, GrammarTree
from lineagec.syntax.yaml.tree import YamlTree

INDENT = 2

_BLOCK_STARTS = (tokens.BlockMappingStartToken, tokens.BlockSequenceStartToken)
_OPENING = (tokens.FlowMappingStartToken, tokens.FlowSequenceStartToken)
_CLOSING = (tokens.FlowMappingEndToken, tokens.FlowSequenceEndToken)
_PROPERTIES = (tokens.AnchorToken, tokens.AliasToken, tokens.TagToken)
_ENTRY_MARKS = (tokens.KeyToken, tokens.ValueToken, tokens.BlockEntryToken)


class _Layout:
    """Formatted text as it is written from left to right, with the rules that both syntaxes follow."""

    def __init__(self) -> None:
        self._pieces: list[str] = []
        self.indent = 0
        """The indent of the line that is being written."""

    def start_line(self, indent: int, line_ends: int) -> None:
        """Of several empty lines one is kept, and none at the top of the file."""
        if self._pieces:
            self._pieces.append("\n" * min(line_ends, 2))
        self._pieces.append(" " * indent)
        self.indent = indent

    def add(self, text: str) -> None:
        self._pieces.append(text)

    def add_comment(self, comment: str, gap: int) -> None:
        """Add a comment after code. A wider gap is kept, since it lines comments up."""
        self._pieces.append(" " * max(gap, 2) + comment.rstrip(" \t"))

    def text(self, *, end_line: bool = True) -> str:
        text = "".join(self._pieces)
        return text + "\n" if end_line and text and not text.endswith("\n") else text


def format_grammar(text: str) -> str:
    layout = _Layout()
    opened: list[int] = []  # For each open bracket, the indent of its line.
    previous, line_ends = None, 0
    for token in GrammarTree(text).tokens:
        if token.text == "\n":
            line_ends += 1
            continue
        indent = opened[-1] + INDENT if opened else 0
        if token.text in CLOSING.values():
            outer = opened.pop()
            indent = indent if token.text == "]" else outer  # A list's bracket hangs, as it must in YAML.
        if previous is None or line_ends:
            layout.start_line(indent, line_ends)
            layout.add(token.text.rstrip(" \t"))
        elif token.is_comment:
            layout.add_comment(token.text, token.start - previous.start - len(previous.text))
        else:
            layout.add(_grammar_gap(previous, token) + token.text)
        if token.text in OPENING:
            opened.append(layout.indent)
        previous, line_ends = token, 0
    return layout.text()


def _grammar_gap(before: GrammarToken, after: GrammarToken) -> str:
    tight = (
        before.text in ("(", "[") or after.text in (")", "]", ",", ":") or before.text + after.text == "{}"
    )
    # After a space, a name that starts with `#` would be a comment.
    return "" if tight or after.text.startswith("#") else " "


class _Block(NamedTuple):
    """A map or a list that is written without brackets."""

    old_column: int
    column: int
    opener: type


def format_yaml(text: str) -> str:
    return _YamlFormatter(text).run()


class _YamlFormatter:
    def __init__(self, text: str) -> None:
        self._text = text
        self._tree = YamlTree(text)
        self._comments = deque(self._tree.comments)
        self._layout = _Layout()
        self._blocks: list[_Block] = []
        self._ended: list[_Block] = []
        """The blocks that ended since the last token. A comment in between may belong to one of them."""
        self._brackets: list[int] = []
        """For each open bracket, the indent of the lines inside it."""
        self._previous: Any = None

    def run(self) -> str:
        starts_entry = False
        for token in self._tree.tokens:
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
            layout.add(_yaml_gap(self._previous, token))
        old_column, column = self._blocks[-1][:2] if self._blocks else (0, 0)
        layout.add(shifted(self._text[start.index : token.end_mark.index], column - old_column))
        if isinstance(token, _OPENING):
            self._brackets.append(max(layout.indent, column) + INDENT)
        elif isinstance(token, _CLOSING):
            self._brackets.pop()
        self._previous, self._ended = token, []

    def _write_comments(self, end: int, next_column: int, next_indent: int) -> int:
        """Write the comments since the last token, and return the number of line ends after them."""
        text = self._text
        position = self._previous.end_mark.index if self._previous else 0
        while self._comments and self._comments[0].start < end:
            comment, start = self._comments.popleft()
            after_code = position + len(text[position:start].rstrip(" \t"))
            space = start - after_code
            if after_code and text[after_code - 1] != "\n":
                self._layout.add_comment(comment, space)
            else:
                columns = {block.old_column: block.column for block in (*self._blocks, *self._ended)}
                indent = next_indent if space == next_column else columns.get(space, next_indent)
                self._layout.start_line(indent, text.count("\n", position, start))
                self._layout.add(comment.rstrip(" \t"))
            position = start + len(comment)
        return text.count("\n", position, end)


def _is_block_scalar(token: Any) -> bool:
    return isinstance(token, tokens.ScalarToken) and token.style in ("|", ">")


def _yaml_gap(before: Any, after: Any) -> str:
    if isinstance(before, _OPENING):
        return ""
    if not isinstance(after, (*_CLOSING, tokens.FlowEntryToken, tokens.ValueToken)):
        return " "
    if isinstance(before, tokens.AliasToken):
        # `*name` may touch a comma or a bracket, but a colon would be read as part of it.
        return " " if isinstance(after, tokens.ValueToken) else ""
    return " " if isinstance(before, (*_ENTRY_MARKS, *_PROPERTIES)) else ""
