"""The constant text that an expression spells, which is what makes dynamic SQL readable."""

import re
from collections.abc import Callable, Sequence
from itertools import islice, product

from lineagec.inputs.sql.cursor import Cursor, until
from lineagec.inputs.sql.dialects import Dialect, Name
from lineagec.inputs.sql.routines.contents import MOST_TEXTS, Text
from lineagec.inputs.sql.routines.model import Tokens
from lineagec.inputs.sql.routines.syntax import phrases
from lineagec.inputs.sql.tokens import Kind, Token, tokens_from
from lineagec.model.origin import Origin

LONGEST_TEXT = 1_000_000
"""A text that is doubled again and again counts as not constant past this length."""
_MOST_NESTED = 20
_UNBOUNDED_TEXT = re.compile(r"^\( ?N?VARCHAR ?\( ?MAX ?\) ?,| AS N?VARCHAR ?\( ?MAX ?\) ?\)$", re.IGNORECASE)
"""T-SQL's code converts a text to this type, lest it be cut short."""


def _format(pattern: str, *given: str) -> str | None:
    """A mark with no position takes the argument after the last one that was used."""
    number = 0

    def filled(found: re.Match[str]) -> str:
        nonlocal number
        position, kind = found.groups()
        if kind == "%":
            return kind
        number = int(position) if position else number + 1
        return {"I": '"{}"', "L": "'{}'"}.get(kind, "{}").format(given[number - 1])

    try:
        return re.sub(r"%(?:(\d)\$)?([%sIL])", filled, pattern)
    except IndexError:
        return None


def _replace(text: str, old: str, new: str) -> str | None:
    return text.replace(old, new) if old and text.count(old) * len(new) <= LONGEST_TEXT else None


_FUNCTIONS: dict[tuple[str, int | None], Callable[..., str | None]] = {
    ("", 1): str,
    ("CONCAT", None): lambda *texts: "".join(texts),
    ("FORMAT", None): _format,
    ("REPLACE", 3): _replace,
    ("UPPER", 1): str.upper,
    ("LOWER", 1): str.lower,
    ("TRIM", 1): lambda text: text.strip(" "),
    ("LTRIM", 1): lambda text: text.lstrip(" "),
    ("RTRIM", 1): lambda text: text.rstrip(" "),
    ("QUOTENAME", 1): "[{}]".format,
    ("QUOTE_IDENT", 1): '"{}"'.format,
    ("QUOTE_LITERAL", 1): "'{}'".format,
}


class Speller:
    def __init__(
        self, dialect: Dialect, start: Origin, texts_of: Callable[[Sequence[Name]], Sequence[Text]]
    ) -> None:
        self.dialect, self._start, self._texts_of = dialect, start, texts_of

    def texts(self, tokens: Tokens, depth: int = 0) -> tuple[Text, ...]:
        """Return each text that it may spell, or none if it is not constant."""
        cursor, pieces = Cursor(tokens, self.dialect), []
        while cursor and depth < _MOST_NESTED:
            if not (texts := self._piece(_up_to_joint(cursor), depth)):
                return ()
            pieces.append(texts)
            if cursor and not cursor.take_any("+", "| |", "CONCAT"):
                return ()
        return tuple(pieces[0]) if len(pieces) == 1 else _applied(_FUNCTIONS["CONCAT", None], pieces)

    def _piece(self, tokens: Tokens, depth: int) -> Sequence[Text]:
        if tokens and all(token.kind is Kind.STRING for token in tokens):
            text = "".join(phrases.string_value(token, self.dialect) for token in tokens)
            return [Text(text, (self._start, tokens[0]) if len(tokens) == 1 else None)]
        if not tokens or tokens[-1].word != ")":
            variable = phrases.as_target(tokens, self.dialect)
            return self._texts_of(variable.parts) if variable and not variable.is_element else ()
        name, inside = ("", tokens) if tokens[0].word == "(" else (tokens[0].word, tokens[1:])
        items = [each.tokens for each in Cursor(inside, self.dialect).items(inside[1:-1])]
        if name in ("CAST", "CONVERT") and _UNBOUNDED_TEXT.search(phrases.text_of(inside)):
            return self.texts(until(Cursor(items[-1], self.dialect), "AS"), depth + 1)
        if name in ("CHR", "CHAR", "NCHAR") and len(items) == 1:
            return _character(items[0])
        function = _FUNCTIONS.get((name, len(items))) or _FUNCTIONS.get((name, None))
        return _applied(function, [self.texts(each, depth + 1) for each in items]) if function else ()


def with_names(tokens: Tokens, speller: Speller) -> Tokens:
    """Put the name in place of Snowflake's `IDENTIFIER(:name)` or `TABLE(:name)`, if it is constant."""
    result = list(tokens)
    words = [token.word for token in tokens]
    for index in reversed(range(len(tokens))):
        is_name = words[index] in ("IDENTIFIER", "TABLE") and words[index + 1 : index + 2] == ["("]
        if is_name and ")" in words[index + 3 : index + 5]:
            end = words.index(")", index + 3)
            if len(texts := speller.texts(tokens[index + 2 : end])) == 1:
                start, spelled = tokens[index].start, tokens_from(texts[0].text, 0, speller.dialect)
                result[index : end + 1] = [each._replace(start=start + each.start) for each in spelled]
    return result or tokens


def _up_to_joint(cursor: Cursor) -> Tokens:
    """Db2 writes CONCAT between two texts, and any dialect before a bracket."""
    return until(cursor, "+", "|", *["CONCAT"] * (cursor.word() != "CONCAT"))


def _character(code: Sequence[Token]) -> list[Text]:
    return [Text(chr(int(code[0].text)))] if re.fullmatch("[0-9]{1,3}", phrases.text_of(code)) else []


def _applied(function: Callable[..., str | None], arguments: Sequence[Sequence[Text]]) -> tuple[Text, ...]:
    choices = list(islice(product(*arguments), MOST_TEXTS + 1)) if arguments else []
    if len(choices) > MOST_TEXTS or any(
        sum(len(each.text) for each in one) > LONGEST_TEXT for one in choices
    ):
        return ()
    texts = [function(*(each.text for each in choice)) for choice in choices]
    return () if None in texts else tuple(Text(text) for text in texts if text is not None)
