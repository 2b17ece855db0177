"""Cutting a script into statements, as the database's own client would."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from lineagec.diagnostics.sources import line_start
from lineagec.inputs.sql.dialects import Dialect
from lineagec.inputs.sql.tokens import Token, tokens_from
from lineagec.inputs.sql.tsql_batches import statements_in_batch

_SEPARATOR = re.compile(r"(?:GO(?:[ \t]+\d+)?[ \t]*;?|/)[ \t]*(?:--.*)?$", re.IGNORECASE | re.MULTILINE)
_USUAL_ENDS = {";", "GO", "/"}
_DELIMITER = re.compile(r"DELIMITER[ \t]+(\S+).*", re.IGNORECASE)
_TERMINATOR = re.compile(r"^[ \t]*--#SET TERMINATOR[ \t]+(\S+)", re.IGNORECASE | re.MULTILINE)
"""Db2's client takes this comment for a command."""
_CLIENT_LINE = re.compile(r"(?:\\|[.:][a-z]|(?:PROMPT|REM|REMARK|SPOOL|WHENEVER)\b).*", re.IGNORECASE)
_SQLPLUS_LINE = re.compile(r"(?:@|(?:SET|SHOW|CONN|CONNECT|DEFINE|EXEC|EXECUTE|EXIT)\b).*", re.IGNORECASE)
_END_OF_ROWS = re.compile(r"^\\\.$|\Z", re.MULTILINE)
_SLASH_LINE = re.compile(r"^[ \t]*/[ \t]*$", re.MULTILINE)
_ROUTINE = re.compile(
    r"(?:CREATE|ALTER|REPLACE) "
    r"(?:(?!(?:TABLE(?! FUNCTION [^(.])|VIEW|INDEX|SCHEMA|DATABASE|SEQUENCE|TYPE|PARTITION|AS|ON) )"
    r"\S* ){0,12}?"
    r"(PROC|PROCEDURE|FUNCTION|TRIGGER|PACKAGE|TYPE BODY|TASK|MACRO|RULE|PIPE"
    r"|EVENT(?! (?:TABLE|SESSION|NOTIFICATION) )) "
)


def opening(tokens: Sequence[Token], count: int = 16) -> str:
    """The first words, each followed by a space, for a pattern to match."""
    return "".join([f"{token.word or '?'} " for token in tokens[:count]])


def routine_kind(tokens: Sequence[Token]) -> str | None:
    """Such as `procedure`, if the statement defines one."""
    found = _ROUTINE.match(opening(tokens))
    return found[1].lower().replace("proc", "procedure", found[1] == "PROC") if found else None


def gives_code(tokens: Sequence[Token], dialect: Dialect) -> bool:
    """Of a statement that has a routine's kind. Most that alter one only change its settings."""
    if tokens[0].word != "ALTER":
        return True
    pairs = pairwise(token.word for token in tokens)
    return any(
        (word == "AS" and (before != "EXECUTE" or dialect.among("tsql"))) or word == "DO"
        for before, word in pairs
    )


def batches(text: str, dialect: Dialect) -> Iterator[list[Token]]:
    """The tokens of each piece that the client would send to the database."""
    return filter(None, _Splitter(text, dialect).parts())


def split(text: str, dialect: Dialect) -> Iterator[list[Token]]:
    """The tokens of each statement, and of each line that is a command to the client."""
    for tokens in batches(text, dialect):
        if dialect.among("tsql") and not routine_kind(tokens):
            yield from statements_in_batch(tokens, dialect)
        else:
            yield tokens


class _Splitter:
    def __init__(self, text: str, dialect: Dialect) -> None:
        self._text, self._dialect = text, dialect
        self._position = 0
        self._delimiter = ";"
        self._slash_ends_blocks = dialect.among("oracle") and bool(_SLASH_LINE.search(text))

    def parts(self) -> Iterator[list[Token]]:
        while first := next(tokens_from(self._text, self._position, self._dialect), None):
            if self._dialect.among(""):
                set_to = _TERMINATOR.findall(self._text, self._position, first.start) or [self._delimiter]
                self._delimiter = set_to[-1]
            if found := _DELIMITER.match(self._text, first.start):
                self._delimiter, self._position = found[1], found.end()
                continue
            tokens = self._client_line(first) or self._statement(first)
            if [token.word for token in tokens[:1]] in (["COPY"], ["\\"]) and _reads_rows(tokens):
                end = _END_OF_ROWS.search(self._text, self._position)
                self._position = end.end() if end else len(self._text)
            else:
                yield tokens

    def _client_line(self, first: Token) -> list[Token]:
        found = _CLIENT_LINE.match(self._text, first.start)
        if not found and self._dialect.among("oracle"):
            found = _SQLPLUS_LINE.match(self._text, first.start)
        if not found:
            return []
        self._position = found.end()
        # On a line of SQLite's client, two dashes start an option and no comment.
        tokens = tokens_from(
            found[0].replace(" --", " - ") if first.word == "." else found[0], 0, self._dialect
        )
        return [each._replace(start=first.start + each.start, word=each.word or "?") for each in tokens]

    def _statement(self, first: Token) -> list[Token]:
        tokens: list[Token] = []
        blocks = _Blocks()
        self._position = len(self._text)
        has_usual_delimiter = self._delimiter == ";"
        for token in tokens_from(self._text, first.start, self._dialect):
            if has_usual_delimiter and token.word not in _USUAL_ENDS:
                tokens.append(token)
                continue
            if token.word in ("GO", "/") and (end := self._end_of_separator(token)):
                self._position = end
                break
            is_delimiter = token.word and self._text.startswith(self._delimiter, token.start)
            if is_delimiter and (self._delimiter != ";" or not self._is_in_body(tokens, blocks)):
                self._position = token.start + len(self._delimiter)
                break
            if self._delimiter in ("@", "#") and token.word.endswith(
                self._delimiter
            ):  # Names may hold these.
                self._position = token.end
                return [*tokens, token._replace(text=token.text[:-1], word=token.word[:-1])]
            tokens.append(token)
        return tokens

    def _end_of_separator(self, token: Token) -> int | None:
        """`GO` or `/`, alone on its line. Elsewhere than in Oracle, a lone `/` may be a division."""
        found = _SEPARATOR.match(self._text, token.start)
        if not found:
            return None
        before = self._text[line_start(self._text, token.start) : token.start]
        divides = token.word == "/" and not self._dialect.among("oracle", "", "exasol")
        return None if before.strip() or divides else found.end()

    def _is_in_body(self, tokens: Sequence[Token], blocks: "_Blocks") -> bool:
        """Whether a semicolon after these tokens leaves the statement open."""
        if self._dialect.among("tsql"):
            return True  # Only GO ends a batch.
        is_block = self._dialect.among("oracle") and opening(tokens).startswith(("DECLARE ", "BEGIN "))
        if not is_block and not (routine_kind(tokens) and gives_code(tokens, self._dialect)):
            return False
        return self._slash_ends_blocks or blocks.are_open(tokens)


class _Blocks:
    """Counts BEGIN against END in a growing list of tokens."""

    def __init__(self) -> None:
        self._depth = self._counted = 0

    def are_open(self, tokens: Sequence[Token]) -> bool:
        words = ["", *(token.word for token in tokens[self._counted :]), ""]
        self._counted = len(tokens)
        for before, word, after in zip(words, words[1:], words[2:], strict=False):
            if word in ("BEGIN", "CASE") and before not in ("END", "."):
                self._depth += 1
            elif word == "END" and after not in ("IF", "LOOP", "WHILE", "REPEAT", "FOR"):
                self._depth -= 1
        return self._depth > 0


def _reads_rows(tokens: Sequence[Token]) -> bool:
    """pg_dump puts a table's rows after `COPY ... FROM stdin`."""
    return any((first.word, second.word) == ("FROM", "STDIN") for first, second in pairwise(tokens))
