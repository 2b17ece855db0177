"""PostgreSQL's `$1,$2` with no space between, in which sqlglot would see the start of a string."""

import re

from sqlglot import Dialect as Grammar
from sqlglot.tokenizer_core import Token, TokenType

from lineagec.inputs.sql.dialects import Dialect
from lineagec.inputs.sql.tokens import tokens_from

_CROWDED = re.compile(r"\$\d[^\s$]*+\$\d")


def tokenize(text: str, grammar: Grammar, dialect: Dialect) -> list[Token]:
    """Such parameters are first read as names of the same length, so that positions hold."""
    if "$" not in text or not dialect.among("postgres", "redshift", "duckdb") or not _CROWDED.search(text):
        return grammar.tokenize(text)
    marks = (each for each in tokens_from(text, 0, dialect) if each.word == "$")
    starts = {each.start for each in marks if text[each.end : each.end + 1].isdigit()}
    tokens = []
    for token in grammar.tokenize("".join("_" if at in starts else sign for at, sign in enumerate(text))):
        if token.start in starts:
            line, column, start = token.line, token.col, token.start
            tokens.append(Token(TokenType.PARAMETER, "$", line, column, start, start))
            tokens.append(Token(TokenType.NUMBER, token.text[1:], line, column, start + 1, token.end))
        else:
            tokens.append(token)
    return tokens
