"""Telling the arrow of a lambda from the one that reads JSON.

sqlglot takes every argument of the form `name -> ...` for a lambda, whatever the dialect and the function.
A qualified name cannot start a lambda, so such a name gets a made-up qualifier for as long as it is parsed.
"""

import re
from collections.abc import Sequence

from sqlglot import exp
from sqlglot.parser import Parser
from sqlglot.tokenizer_core import Token, TokenType

from lineagec.inputs.sql.dialects import Dialect

_QUALIFIER = "ǂjson"
_NAMES = {TokenType.IDENTIFIER, *Parser.ID_VAR_TOKENS} - {TokenType.TRUE, TokenType.FALSE}
_BEFORE_ARGUMENT = (TokenType.L_PAREN, TokenType.COMMA)
_TAKES_LAMBDA = re.compile(r"(?:LIST_|ARRAY_)?(?:TRANSFORM|APPLY|FILTER|REDUCE)|COLUMNS", re.IGNORECASE)


def with_json_arrows_marked(tokens: Sequence[Token], dialect: Dialect) -> list[Token]:
    marked: list[Token] = []
    calls: list[int] = []
    """The positions of the brackets that are open."""
    for index, token in enumerate(tokens):
        if token.token_type is TokenType.L_PAREN:
            calls.append(index)
        elif token.token_type is TokenType.R_PAREN:
            del calls[-1:]
        elif token.token_type in _NAMES and calls and _reads_json(tokens, index, calls, dialect):
            place = (token.line, token.col, token.start, token.end)
            marked += [Token(TokenType.VAR, _QUALIFIER, *place), Token(TokenType.DOT, ".", *place)]
        marked.append(token)
    return marked


def _reads_json(tokens: Sequence[Token], index: int, calls: Sequence[int], dialect: Dialect) -> bool:
    """Whether the name at this position starts an argument, and a JSON arrow follows it."""
    start, arrow = index, index + 1
    if tokens[index - 1].token_type is TokenType.L_PAREN and _is(tokens, arrow, TokenType.R_PAREN):
        start, arrow, calls = index - 1, index + 2, calls[:-1]
    if not (
        calls and _is(tokens, arrow, TokenType.ARROW) and tokens[start - 1].token_type in _BEFORE_ARGUMENT
    ):
        return False
    if dialect.among("mysql"):  # StarRocks and Doris have lambdas too.
        return _is(tokens, arrow + 1, TokenType.STRING)
    if dialect.among("duckdb"):
        function = tokens[calls[-1] - 1].text
        has_list = start > calls[-1] + 1 or _is(tokens, calls[-1] - 2, TokenType.DOT)
        return not (_TAKES_LAMBDA.fullmatch(function) and (has_list or function.upper() == "COLUMNS"))
    return dialect.among("postgres", "redshift", "sqlite", "")


def _is(tokens: Sequence[Token], index: int, kind: TokenType) -> bool:
    return 0 <= index < len(tokens) and tokens[index].token_type is kind


def bind_parameters(tree: exp.Expr, dialect: Dialect) -> None:
    """Take the marks off, and leave no parameter of a lambda or a comprehension looking like a column."""
    for column in list(tree.find_all(exp.Column)):
        if column.table == _QUALIFIER:
            column.set("table", None)
        if parameter := _parameter(column, dialect):
            parts = [parameter.copy(), *column.parts[1:]]
            column.replace(exp.Dot.build(parts) if len(parts) > 1 else parts[0])


def _parameter(column: exp.Column, dialect: Dialect) -> exp.Expr | None:
    inner: exp.Expr = column
    while outer := inner.parent:
        names: list[exp.Expr | None] = []
        if isinstance(outer, exp.Lambda):
            names = outer.expressions
        elif isinstance(outer, exp.Comprehension) and inner.arg_key != "iterator":
            names = [outer.expression, outer.args.get("position")]
        for name in filter(None, names):
            if (
                dialect.name(name.name, quoted=False).key
                == dialect.name(column.parts[0].name, quoted=False).key
            ):
                return name.find(exp.Identifier)
        inner = outer
    return None
