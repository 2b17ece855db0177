"""The calls into sqlglot's parser and generator."""

import logging
import re
from collections.abc import Sequence

import sqlglot
from sqlglot import exp
from sqlglot.errors import ErrorLevel, ParseError

from lineagec.inputs.sql.dialects import Dialect, Name
from lineagec.inputs.sql.methods import restore_columns
from lineagec.inputs.sql.reporting import UnreadableError
from lineagec.inputs.sql.tokens import Kind, Token, tokens_from

# What sqlglot would log is reported as findings.
logging.getLogger("sqlglot").addHandler(logging.NullHandler())
logging.getLogger("sqlglot").propagate = False

PLACEHOLDER_MARK = "ǂ"
"""A letter, so that sqlglot takes a placeholder for a name, and one that no real name starts with."""


def placeholder_name(token: Token) -> str:
    """As long as the token, so that positions hold."""
    return re.sub(r"\W", PLACEHOLDER_MARK, token.text)


def parse_tokens(tokens: Sequence[Token], dialect: Dialect) -> exp.Expr:
    """Positions in the result count from the first token."""
    if not tokens:
        raise UnreadableError("an expression is missing")
    pieces, position = [], tokens[0].start
    for token in tokens:
        text = placeholder_name(token) if token.kind is Kind.PLACEHOLDER else token.text
        pieces += [" " * (token.start - position), text.replace("\n", " ")]
        position = token.end
    try:
        tree = sqlglot.parse_one("".join(pieces), read=dialect.grammar)
    except ParseError as error:
        detail = error.errors[0] if error.errors else {}
        near = detail.get("highlight") or ""
        offset = tokens[0].start + max((detail.get("col") or 0) - len(near), 0)
        raise UnreadableError(f"the parser stops at `{near[:40]}`", offset) from None
    except RecursionError as error:
        raise UnreadableError.of(error) from None
    except Exception:  # On odd input sqlglot raises more than its own errors.
        raise UnreadableError("the parser cannot make sense of it") from None
    restore_columns(tree)
    if dialect.among("tsql"):
        _name_results_by_strings(tree)
    return tree


def _name_results_by_strings(tree: exp.Expr) -> None:
    """T-SQL's `SELECT 'Unit Price' = price` names a result, but sqlglot reads it as a comparison."""
    for select in list(tree.find_all(exp.Select)):
        for result in select.expressions:
            if isinstance(result, exp.EQ) and result.this.is_string:
                name = exp.to_identifier(result.this.name, quoted=True)
                result.replace(exp.Alias(this=result.expression, alias=name))


def parse_text(text: str, dialect: Dialect) -> exp.Expr:
    return parse_tokens(list(tokens_from(text, 0, dialect)), dialect)


def sql_of(expression: exp.Expr, dialect: Dialect) -> str:
    text = expression.sql(dialect.grammar, comments=False, unsupported_level=ErrorLevel.IGNORE)
    return text.replace(PLACEHOLDER_MARK, "")


def name_of(identifier: exp.Expr, dialect: Dialect) -> Name:
    """Of an identifier, or of whatever wraps one."""
    inner = identifier
    while not isinstance(inner, exp.Identifier) and isinstance(inner.this, exp.Expr):
        inner = inner.this
    prefix = "##" if inner.args.get("global_") else "#" if inner.args.get("temporary") else ""
    if isinstance(identifier, exp.Parameter):
        prefix = "@"
    if not inner.name:
        raise UnreadableError("a name in it is empty")
    if inner.name.startswith(PLACEHOLDER_MARK):
        return dialect.stored(inner.name)
    return dialect.name(prefix + inner.name, quoted=bool(inner.args.get("quoted")))
