"""Parsing a statement that writes, after taking out or respelling what sqlglot does not know."""

import re
from collections.abc import Sequence

from sqlglot import exp

from lineagec.inputs.sql.cursor import Cursor
from lineagec.inputs.sql.dialects import Dialect
from lineagec.inputs.sql.parsing import parse_tokens
from lineagec.inputs.sql.script import opening
from lineagec.inputs.sql.tokens import Kind, Token, outermost

_NO_BEARING = re.compile(r"OVERRIDING (?:SYSTEM|USER) VALUE |WITH \( (?:TABLOCKX?|ROWLOCK|HOLDLOCK) \) ")
_CHANGE_IN_FROM = re.compile(r"\w+ TABLE \( (?:INSERT|UPDATE|DELETE|MERGE) ")
_VERBS = ("INSERT", "REPLACE", "UPDATE", "DELETE", "MERGE")
_MODIFIERS = ("LOW_PRIORITY", "HIGH_PRIORITY", "DELAYED", "QUICK")
_COMPOUND_SIGNS = frozenset("+-*/%&|^")
_SPELLINGS = {"REPLACE": "INSERT ", "DEL": "DELETE "}


def parse_write(tokens: Sequence[Token], dialect: Dialect) -> exp.Expr:
    """sqlglot knows little of T-SQL's OUTPUT ... INTO, so that is parsed apart, as a query."""
    plain = plainly(_without_oracle_clauses(tokens) if dialect.among("oracle") else tokens, dialect)
    if dialect.among("") and (at := change_in_from(plain)):
        return _with_change_as_cte(plain, at, dialect)
    words = {index: token.word for index, token in outermost(plain)} if dialect.among("tsql") else {}
    start = next((index for index, word in words.items() if word == "OUTPUT"), len(plain))
    into = next((index for index, word in words.items() if word == "INTO" and index > start), None)
    if into is None:
        tree = parse_tokens(plain, dialect)
        return _with_changes_as_ctes(tree) if dialect.among("tsql") else tree
    cursor = Cursor(plain[into + 1 :], dialect)
    cursor.qualified_name()
    query = [plain[0]._replace(text=""), plain[start]._replace(text="SELECT"), *plain[start + 1 : into]]
    query += [plain[into]._replace(text="FROM"), *cursor.tokens[: cursor.index]]
    output = parse_tokens(query, dialect)
    names = [item.name() for item in cursor.items(cursor.bracketed())] if cursor.word() == "(" else []
    columns = [exp.to_identifier(name.text, quoted=True) for name in names]
    tree = parse_tokens([*plain[:start], *cursor.rest()], dialect)
    target = exp.Schema(this=output.args["from_"].this, expressions=columns)
    tree.set("returning", exp.Returning(expressions=output.expressions, into=target))
    return tree


def change_in_from(tokens: Sequence[Token]) -> int | None:
    """Return the index of Db2's `FINAL TABLE (UPDATE ...)`, which makes a change and reads its rows."""
    starts = (index for index, token in enumerate(tokens) if token.word in ("FINAL", "NEW", "OLD"))
    return next(
        (index for index in starts if _CHANGE_IN_FROM.match(opening(tokens[index : index + 4]))), None
    )


def _with_change_as_cte(tokens: Sequence[Token], at: int, dialect: Dialect) -> exp.Expr:
    cursor = Cursor(tokens[at + 2 :], dialect)
    change = parse_tokens([tokens[0]._replace(text=""), *cursor.bracketed()], dialect)
    change.set("returning", exp.Returning(expressions=[exp.Star()]))
    name = f"ROWS_{at}"
    tree = parse_write([*tokens[:at], tokens[at]._replace(text=name, word=name), *cursor.rest()], dialect)
    cte = exp.CTE(this=change, alias=exp.TableAlias(this=exp.to_identifier(name)))
    ctes = list(tree.args["with_"].expressions) if tree.args.get("with_") else []
    readers = (
        i for i, each in enumerate(ctes) if any(table.name == name for table in each.find_all(exp.Table))
    )
    ctes.insert(next(readers, len(ctes)), cte)
    tree.set("with_", exp.With(expressions=ctes))
    return tree


def _with_changes_as_ctes(tree: exp.Expr) -> exp.Expr:
    """T-SQL's `INSERT ... FROM (MERGE ... OUTPUT ...) AS c` says what PostgreSQL says with WITH."""
    source = tree.expression.args.get("from_") if isinstance(tree, exp.Insert) and tree.expression else None
    change = source and source.this.this
    if source and source.this.alias and isinstance(change, exp.Insert | exp.Update | exp.Delete | exp.Merge):
        alias = source.this.args["alias"]
        source.set("this", exp.Table(this=alias.this.copy()))
        earlier = tree.args["with_"].expressions if tree.args.get("with_") else []
        tree.set("with_", exp.With(expressions=[*earlier, exp.CTE(this=change, alias=alias)]))
    return tree


def _without_oracle_clauses(tokens: Sequence[Token]) -> Sequence[Token]:
    """Leave out LOG ERRORS and PARTITION, and make a branch of its own of the DELETE in a MERGE."""
    words = [token.word for token in tokens]
    for index, token in reversed(list(outermost(tokens))):
        if words[index : index + 2] == ["LOG", "ERRORS"]:
            tokens = tokens[:index]
        elif words[index : index + 2] == ["PARTITION", "("] and words[index + 3 : index + 4] == [")"]:
            tokens = [*tokens[:index], *tokens[index + 4 :]]
        elif words[index : index + 2] == ["DELETE", "WHERE"] and words[0] == "MERGE":
            end = next(
                (i for i, each in outermost(tokens) if i > index and _is_when_not(tokens, i)), len(tokens)
            )
            opened = [token._replace(text="WHEN MATCHED "), tokens[index + 1]._replace(text=" AND ")]
            closed = Token(Kind.MARK, " THEN DELETE ", tokens[end - 1].end, "")
            tokens = [*tokens[:index], *opened, *tokens[index + 2 : end], closed, *tokens[end:]]
    return tokens


def _is_when_not(tokens: Sequence[Token], index: int) -> bool:
    return opening(tokens[index : index + 3]) == "WHEN NOT MATCHED "


def plainly(tokens: Sequence[Token], dialect: Dialect) -> list[Token]:
    plain: list[Token] = []
    cursor = Cursor(tokens, dialect)
    while cursor:
        index, before = cursor.index, plain[-1].word if plain else ""
        token = cursor.next()
        words = opening(tokens[index : index + 4]) if token.word in ("OVERRIDING", "WITH") else ""
        if found := _NO_BEARING.match(words):
            cursor.index = index + len(found[0].split())
        elif before in _VERBS and token.word == "TOP" and cursor.word() == "(":
            cursor.bracketed()
            cursor.take("PERCENT")
        elif token.word == "$" and cursor.take("ACTION"):
            plain.append(token._replace(text="'verb' "))
        elif (
            token.word in _COMPOUND_SIGNS and dialect.among("tsql") and _is_in_set(plain) and cursor.take("=")
        ):
            plain += [
                token._replace(text="="),
                *_last_name(plain),
                tokens[index + 1]._replace(text=token.text),
            ]
        elif token.word == "." and tokens[0].word == "DELETE" and cursor.word() == "*" and _is_target(plain):
            cursor.next()
        elif not index:
            plain.append(token._replace(text=_SPELLINGS.get(token.word, token.text)))
        elif not _is_filler(before, token.word, cursor):
            plain.append(token)
    return plain


def _is_in_set(before: Sequence[Token]) -> bool:
    """Elsewhere, `*=` is an old way to write an outer join."""
    start = len(before) - len(_last_name(before))
    return start > 0 and before[start - 1].word in ("SET", ",")


def _is_target(delete: Sequence[Token]) -> bool:
    """MySQL may write `DELETE t.* FROM`."""
    return all(token.word not in ("FROM", "OUTPUT") for token in delete)


def _is_filler(before: str, word: str, cursor: Cursor) -> bool:
    if before in _VERBS and cursor.dialect.among("mysql"):
        return word in _MODIFIERS or (word == "IGNORE" and before != "INSERT")
    if (before, word) != ("DELETE", "FROM"):
        return False
    # T-SQL may write `DELETE FROM t FROM t JOIN u`.
    rest = outermost(cursor.tokens[cursor.index :]) if cursor.dialect.among("tsql") else ()
    return any(token.word == "FROM" for _, token in rest)


def _last_name(tokens: Sequence[Token]) -> Sequence[Token]:
    length = 1
    while length < len(tokens) and tokens[-length - 1].word == ".":
        length += 2
    return tokens[-length:]
