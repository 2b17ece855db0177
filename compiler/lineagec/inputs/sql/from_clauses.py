"""Forms of FROM that sqlglot misreads. They are mended in its own tokens, so that positions hold."""

from sqlglot import exp
from sqlglot.tokenizer_core import Token, TokenType

_BEFORE_A_TABLE = (TokenType.FROM, TokenType.JOIN, TokenType.COMMA)
_NAMES = (TokenType.VAR, TokenType.IDENTIFIER)


def with_alias_before_set(tokens: list[Token]) -> list[Token]:
    """In Teradata's `UPDATE t FROM a SET`, sqlglot would take SET for the alias of `a`."""
    kinds = [token.token_type for token in tokens]
    if kinds[0] is not TokenType.UPDATE or TokenType.SET not in kinds:
        return tokens
    end = kinds.index(TokenType.SET)
    start = end - 1
    while start > 1 and kinds[start - 1] is TokenType.DOT:
        start -= 2
    return [*tokens[:end], *tokens[end - 1 :]] if kinds[start - 1] in _BEFORE_A_TABLE else tokens


def drop_added_alias(update: exp.Update) -> None:
    """It is the table's own name, at the same place, and would hide the table from `db.a.x`."""
    for table in update.find_all(exp.Table):
        alias = table.args.get("alias")
        if (
            alias
            and alias.this
            and table.this
            and alias.this.meta_get("start") == table.this.meta_get("start")
        ):
            table.set("alias", None)


def without_stream(tokens: list[Token]) -> list[Token]:
    """Databricks reads a table's new rows with `STREAM(t)` or `STREAM t`, which have the lineage of `t`."""
    kinds = [token.token_type for token in tokens]
    dropped: set[int] = set()
    for at, token in enumerate(tokens[1:-1], 1):
        if token.text.upper() != "STREAM" or kinds[at - 1] not in (TokenType.FROM, TokenType.JOIN):
            continue
        if kinds[at] is not TokenType.IDENTIFIER and kinds[at + 1] in _NAMES:
            dropped.add(at)
        elif kinds[at + 1] is TokenType.L_PAREN:
            end = at + 3
            while kinds[end : end + 1] == [TokenType.DOT]:
                end += 2
            if kinds[end : end + 1] == [TokenType.R_PAREN]:
                dropped |= {at, at + 1, end}
    return [token for at, token in enumerate(tokens) if at not in dropped]
