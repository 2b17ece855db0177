"""The grammar to plain values, going on past a line that does not parse."""

import re
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

from lark import Lark, UnexpectedInput

from lineagec.diagnostics.codes import Code
from lineagec.diagnostics.sources import line_end, line_start
from lineagec.model import limits
from lineagec.model.origin import Origin, offset
from lineagec.syntax.grammar.errors import Explanation, explain_syntax_error
from lineagec.syntax.grammar.tree import CLOSING, OPENING, brackets_in
from lineagec.syntax.grammar.values import PARSING, NameSyntaxError, Parsing, ValueBuilder
from lineagec.syntax.values import Map, Reading

MOST_SYNTAX_ERRORS = 20
"""The file is parsed again after each one."""

_MOST_INDENT = 200
# In YAML a block is two levels: a node and its `nodes`.
_LEVELS = {"(": 1, ")": -1, "[": 1, "]": -1, "{": 2, "}": -2}


@cache
def _parser() -> Lark:
    grammar = Path(__file__).with_name("lineage.lark").read_text(encoding="utf-8")
    return Lark(grammar, parser="lalr", start=["file", "embedded_flow"], transformer=ValueBuilder())


def read_grammar(reading: Reading) -> list[tuple[Any, Origin]]:
    """Return the file as the documents of a YAML file that says the same."""
    text = reading.file.text
    if _within_nesting_limit(text, reading.file.start.__or__, reading):
        for _ in range(MOST_SYNTAX_ERRORS):
            result = _parse(text, "file", reading.file.start.__or__, reading)
            if not isinstance(result, Explanation):
                parts: list[tuple[Any, Origin]] = result
                return parts
            if result.final or (statement := _statement_around(text, result.position)) is None:
                break
            reading.set_aside(text[statement])
            text = text[: statement.start] + re.sub(".", " ", text[statement]) + text[statement.stop :]
    reading.set_aside(text)
    return []


def read_embedded_flow(text: str, origin: Origin, reading: Reading) -> Map | None:
    """Read a flow that is written as a string in YAML's `flows`."""
    origin_at = _embedded_origins(text, origin, reading.file.text)
    if _within_nesting_limit(text, origin_at, reading):
        result = _parse(text, "embedded_flow", origin_at, reading)
        if isinstance(result, Map):
            return result
    reading.set_aside(text)
    return None


def _parse(text: str, start: str, origin_at: Callable[[int], Origin], reading: Reading) -> Any:
    """Return the value of the text, or the error that was reported."""
    parsing = PARSING.set(Parsing(reading, origin_at))
    try:
        return _parser().parse(text, start=start)
    except UnexpectedInput as error:
        explained = explain_syntax_error(error, text)
    except NameSyntaxError as error:
        explained = Explanation(error.position, error.message, error.hint)
    finally:
        PARSING.reset(parsing)
    reading.problems.add(Code.SYNTAX, origin_at(explained.position), explained.message, hint=explained.hint)
    return explained


def _within_nesting_limit(text: str, origin_at: Callable[[int], Origin], reading: Reading) -> bool:
    depth = 0
    for bracket, position in brackets_in(text):
        depth += _LEVELS[bracket]
        if depth > limits.NESTING:
            message = f"this is nested more than {limits.NESTING} levels deep"
            reading.problems.add(
                Code.LIMIT_EXCEEDED, origin_at(position), message, hint="braces count as two"
            )
            return False
    return True


def _statement_around(text: str, position: int) -> slice | None:
    """Return the lines to leave out so that the rest parses: this one, and all that its brackets span."""
    start, end = line_start(text, position), line_end(text, position)
    opened: list[tuple[str, int]] = []
    for bracket, at in brackets_in(text):
        if at > end and not any(opening_at >= start for _, opening_at in opened):
            break
        if at > end or bracket not in OPENING:
            end = max(end, line_end(text, at))
        if bracket in OPENING:
            opened.append((bracket, at))
        elif not opened or CLOSING[opened[-1][0]] != bracket:
            return None
        elif (opening_at := opened.pop()[1]) < start <= at:
            start = line_start(text, opening_at)
    unclosed = any(opening_at >= start for _, opening_at in opened)
    cuts_long_text = text.count('"""', start, end) % 2
    return slice(start, end) if text[start:end].strip() and not unclosed and not cuts_long_text else None


def _embedded_origins(text: str, origin: Origin, file_text: str) -> Callable[[int], Origin]:
    """Map each character of a YAML scalar to its origin in the file, which may quote, fold and indent it."""
    start = offset(origin)
    if file_text.startswith(text, start):
        return origin.__add__
    origins: list[Origin] = []
    found = start
    for piece in re.findall(r"\w+|\W", text):
        # An escape such as \t is not in the file as such; it takes the place of what came before.
        if (
            not piece.isspace()
            and (at := file_text.find(piece, found, found + len(piece) + _MOST_INDENT)) >= 0
        ):
            found = at + len(piece)
            origins += range(origin - start + at, origin - start + found)
        else:
            origins += [origin - start + found] * len(piece)
    return [*origins, origin - start + found].__getitem__
