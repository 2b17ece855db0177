"""Reading names, lists and strings from a statement's tokens."""

import re
from collections.abc import Sequence

from lineagec.inputs.sql.dialects import Dialect, Name
from lineagec.inputs.sql.parsing import parse_tokens, placeholder_name
from lineagec.inputs.sql.reporting import UnreadableError
from lineagec.inputs.sql.tokens import Kind, Token, outermost, tokens_from

QualifiedName = tuple[Name | None, ...]
"""The last part is always there; T-SQL's `db..t` leaves one out."""
_SPELL_NAMES = ("snowflake", "databricks", "spark")


class Cursor:
    def __init__(self, tokens: Sequence[Token], dialect: Dialect) -> None:
        self.tokens, self.dialect = tokens, dialect
        self.index = 0

    def __bool__(self) -> bool:
        return self.index < len(self.tokens)

    def word(self, ahead: int = 0) -> str:
        index = self.index + ahead
        return self.tokens[index].word if 0 <= index < len(self.tokens) else ""

    def take(self, phrase: str) -> bool:
        words = phrase.split()
        found = all(self.word(ahead) == word for ahead, word in enumerate(words))
        self.index += len(words) * found
        return found

    def take_any(self, *phrases: str) -> str:
        """Return the first of these that comes next, or else an empty text."""
        return next(filter(self.take, phrases), "")

    def skip_past(self, *words: str, outside_brackets: bool = False) -> None:
        while not self.take_any(*words):
            if outside_brackets and self:
                self.skip()
            else:
                self.next()

    def skip_to(self, *words: str) -> None:
        """Stop before one of these words outside brackets, or else at the end."""
        while self and self.word() not in words:
            self.skip()

    @property
    def position(self) -> int:
        """Where the next token starts in the file, or else the last."""
        return self.tokens[min(self.index, len(self.tokens) - 1)].start if self.tokens else 0

    def is_at_name(self) -> bool:
        return bool(self) and self.tokens[self.index].may_be_name

    def next(self) -> Token:
        if not self:
            raise UnreadableError("it ends too soon")
        self.index += 1
        return self.tokens[self.index - 1]

    def skip(self) -> None:
        """One token, or all that is in brackets."""
        if self.word() == "(":
            self.bracketed()
        else:
            self.index += 1

    def rest(self) -> Sequence[Token]:
        tokens, self.index = self.tokens[self.index :], len(self.tokens)
        return tokens

    def bracketed(self) -> Sequence[Token]:
        start, depth = self.index, 0
        for index in range(start, len(self.tokens)):
            depth += (self.tokens[index].word == "(") - (self.tokens[index].word == ")")
            if not depth:
                self.index = index + 1
                return self.tokens[start + 1 : index]
        raise UnreadableError("a bracket is never closed", self.tokens[start].start)

    def name(self) -> Name:
        token = self.next()
        if token.kind is Kind.PLACEHOLDER:
            return self.dialect.stored(placeholder_name(token))
        if token.kind is Kind.WORD:
            return self.dialect.name(token.text.rstrip() + self._dashed_tail(), quoted=False)
        if token.kind not in (Kind.QUOTED, Kind.STRING) or len(token.text) < len('"x"'):
            raise UnreadableError(f"`{token.text[:40]}` stands where a name should", token.start)
        return self.dialect.name(token.text[1:-1].replace(token.text[-1] * 2, token.text[-1]), quoted=True)

    def _dashed_tail(self) -> str:
        """BigQuery's projects have dashes in their names."""
        tail = ""
        while self.dialect.among("bigquery") and self.take("-"):
            tail += "-" + self.next().text
        return tail

    def qualified_name(self) -> QualifiedName:
        if self.word() == "IDENTIFIER" and self.word(1) == "(" and self.dialect.among(*_SPELL_NAMES):
            return self._spelled_name()
        parts: list[Name | None] = [self.name()]
        while self.take("."):
            parts.append(None if self.word() == "." else self.name())
        if self.dialect.among("bigquery"):  # One pair of quotes may hold all the parts.
            texts = [text for part in parts if part for text in part.text.split(".") if text]
            return tuple(map(self.dialect.stored, texts or ["."]))
        return tuple(parts)

    def _spelled_name(self) -> QualifiedName:
        start = self.next().start
        inside = Cursor(self.bracketed(), self.dialect)
        if (text := inside.string()) is None or inside:
            raise UnreadableError("a variable holds a name in it", start)
        tokens = [each._replace(start=start) for each in tokens_from(text, 0, self.dialect)]
        return Cursor(tokens, self.dialect).qualified_name()

    def string(self) -> str | None:
        """The text of the string that comes next, if one does, after any `=`."""
        self.take("=")
        if not self or self.tokens[self.index].kind is not Kind.STRING:
            return None
        token = self.next()
        marked = token._replace(text=token.text.replace("\n", "\u2028"))
        return parse_tokens([marked], self.dialect).name.replace("\u2028", "\n").strip()

    def path(self) -> str:
        """A file's name: a string, or else all that comes before the next space."""
        first = self.next()
        if first.kind in (Kind.STRING, Kind.QUOTED):
            # Escapes are left alone, since a backslash here separates folders.
            return re.sub(r"""\A[A-Za-z]?(['"`]|\$\w*\$)(.*)\1\Z""", r"\2", first.text).replace("''", "'")
        text = first.text
        while self and self.position == first.start + len(text) and self.word() not in (")", ",", "("):
            text += self.next().text
        return text

    def items(self, tokens: Sequence[Token]) -> list["Cursor"]:
        """One for each part between commas. Those in `STRUCT<a INT, b INT>` do not count."""
        items, start, angles = [], 0, 0
        for index, token in outermost(tokens):
            if token.word == "<" and (angles or tokens[index - 1].word in ("STRUCT", "ARRAY", "MAP")):
                angles += 1
            elif token.word == ">" and angles:
                angles -= 1
            elif token.word == "," and not angles:
                items.append(tokens[start:index])
                start = index + 1
        return [Cursor(item, self.dialect) for item in [*items, tokens[start:]] if item]


def until(cursor: Cursor, *ends: str) -> Sequence[Token]:
    """Read up to a semicolon, or to one of these words outside brackets and CASE."""
    start, depth = cursor.index, 0
    while cursor and (word := cursor.word()) != ";":
        is_keyword = cursor.index == start or cursor.word(-1) != "."
        if depth <= 0 and word in ends and is_keyword:
            break
        if is_keyword:
            depth += (word in ("(", "[", "CASE")) - (word in (")", "]", "END"))
        cursor.index += 1
    return cursor.tokens[start : cursor.index]
