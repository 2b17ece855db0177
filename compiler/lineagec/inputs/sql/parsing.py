"""The calls into sqlglot's parser and generator."""

import logging
import re
from collections.abc import Sequence
from functools import cache, lru_cache
from itertools import accumulate, pairwise

import sqlglot
from sqlglot import exp
from sqlglot.errors import ErrorLevel, ParseError

from lineagec.inputs.sql.db2 import in_standard_forms
from lineagec.inputs.sql.dialects import Dialect, Name
from lineagec.inputs.sql.from_clauses import drop_added_alias, with_alias_before_set, without_stream
from lineagec.inputs.sql.lambdas import bind_parameters, with_json_arrows_marked
from lineagec.inputs.sql.methods import restore_columns
from lineagec.inputs.sql.nesting import deeply_nested, parsed_with_room
from lineagec.inputs.sql.parameters import tokenize
from lineagec.inputs.sql.reporting import UnreadableError
from lineagec.inputs.sql.tokens import Kind, Token, tokens_from
from lineagec.inputs.sql.values import Column, Struct, Value, array_of

# What sqlglot would log is reported as findings.
logging.getLogger("sqlglot").addHandler(logging.NullHandler())
logging.getLogger("sqlglot").propagate = False

PLACEHOLDER_MARK = "ǂ"
"""A letter, so that sqlglot takes a placeholder for a name, and one that no real name starts with."""
WRITTEN_NAME = "written_name"
"""The key in a call's `meta` for the name that it was written with, which sqlglot's own may differ from."""
_DEEPEST = 500
"""Of brackets and CASE."""
_NESTS = {"(": 1, "[": 1, "{": 1, "CASE": 1, ")": -1, "]": -1, "}": -1, "END": -1}
_BINDS_NAMES = re.compile(r"->|LAMBDA\b(?<!\wLAMBDA)|FOR\b(?<!\wFOR)")
"""For text in upper case. A pattern that starts with letters is sought much faster."""
_MAY_CALL_METHOD = re.compile(r"\.\s*+(?!\w++\s*+(?![($#]))")
_HOLDS_STRUCT = re.compile(r"\b(?:STRUCT|ROW|TUPLE|NESTED|OBJECT)\s*[<(]", re.IGNORECASE)
_TYPE = exp.DataType.Type


@cache
def _grammar(name: str) -> sqlglot.Dialect:
    grammar = sqlglot.Dialect.get_or_raise(name)
    if name in ("postgres", "redshift"):
        grammar.ORIGINAL_NAME_META_KEY = WRITTEN_NAME
    return grammar


@cache
def _spelling(name: str) -> sqlglot.Dialect:
    """Unlike the grammar, it writes a function by its usual name."""
    return sqlglot.Dialect.get_or_raise(name)


def _parse(text: str, dialect: Dialect) -> exp.Expr:
    grammar = _grammar(dialect.grammar)
    tokens = tokenize(text, grammar, dialect)
    if "->" in text:
        tokens = with_json_arrows_marked(tokens, dialect)
    if tokens and dialect.grammar == "teradata":
        tokens = with_alias_before_set(tokens)
    elif dialect.grammar == "databricks" and "STREAM" in text.upper():
        tokens = without_stream(tokens)

    def parse() -> exp.Expr:
        trees = [each for each in grammar.parser().parse(tokens, text) if each]
        return exp.Block(expressions=trees) if len(trees) > 1 else trees[0]

    tree = parsed_with_room(parse, len(tokens))
    if dialect.grammar == "teradata" and isinstance(tree, exp.Update):
        drop_added_alias(tree)
    if _BINDS_NAMES.search(text.upper()):
        bind_parameters(tree, dialect)
    return tree


def placeholder_name(token: Token) -> str:
    """As long as the token, so that positions hold."""
    return re.sub(r"\W", PLACEHOLDER_MARK, token.text)


def parse_tokens(tokens: Sequence[Token], dialect: Dialect) -> exp.Expr:
    """Positions in the result count from the first token."""
    if not tokens:
        raise UnreadableError("an expression is missing")
    if len(tokens) > _DEEPEST and max(accumulate(_NESTS.get(each.word, 0) for each in tokens)) > _DEEPEST:
        raise UnreadableError.of(RecursionError())
    pieces, position, placeholder = [], tokens[0].start, Kind.PLACEHOLDER
    for token in in_standard_forms(tokens) if dialect.among("") else tokens:
        kind, text, start, _ = token
        pieces += [" " * (start - position), placeholder_name(token) if kind is placeholder else text]
        position = start + len(text)
    line = "".join(pieces).replace("\n", " ")
    if "{{" in line or "{%" in line:
        _refuse_templates(tokens)
    try:
        with deeply_nested():
            tree = _parse(line, dialect)
    except ParseError as error:
        detail = error.errors[0] if error.errors else {}
        near = detail.get("highlight") or ""
        offset = tokens[0].start + max((detail.get("col") or 0) - len(near), 0)
        raise UnreadableError(f"the parser stops at `{near[:40]}`", offset) from None
    except (UnreadableError, RecursionError) as error:
        raise UnreadableError.of(error) from None
    except Exception:  # On odd input sqlglot raises more than its own errors.
        raise UnreadableError("the parser cannot make sense of it") from None
    if _MAY_CALL_METHOD.search(line):
        restore_columns(tree)
    if dialect.among("tsql"):
        _name_results_by_strings(tree)
        if "$(" in line:
            _take_client_variables_for_constants(tree)
    elif dialect.among("sqlite", "clickhouse"):
        _query_tables_after_in(tree, dialect)
    return tree


def _refuse_templates(tokens: Sequence[Token]) -> None:
    """sqlglot would read `{{ x }}` as a struct that holds the column `x`."""
    for token, after in pairwise(tokens):
        if token.word == "{" and after.word in ("{", "%") and after.start == token.end:
            raise UnreadableError("it holds Jinja, which is not run; give the rendered SQL", token.start)


def _query_tables_after_in(tree: exp.Expr, dialect: Dialect) -> None:
    """sqlglot takes the table of `a IN u` for a column. In ClickHouse, `u` may be an alias of a value too."""
    for test in list(tree.find_all(exp.In)):
        is_bracketed = (
            dialect.among("clickhouse") and isinstance(tree, exp.Delete) and len(test.expressions) == 1
        )
        name = test.expressions[0] if is_bracketed else test.args.get("field")
        if isinstance(name, exp.Column) and not (dialect.among("clickhouse") and _is_alias(name, tree)):
            table = exp.Table(this=name.pop().this, db=name.args.get("table"))
            test.set("query", exp.select("*").from_(table, copy=False).subquery(copy=False))


def _is_alias(name: exp.Column, tree: exp.Expr) -> bool:
    return not name.table and any(each.alias == name.name for each in tree.find_all(exp.Alias))


def _name_results_by_strings(tree: exp.Expr) -> None:
    """T-SQL's `SELECT 'Unit Price' = price` names a result, but sqlglot reads it as a comparison."""
    for select in list(tree.find_all(exp.Select)):
        for result in select.expressions:
            if isinstance(result, exp.EQ) and result.this.is_string:
                name = exp.to_identifier(result.this.name, quoted=True)
                result.replace(exp.Alias(this=result.expression, alias=name))


def _take_client_variables_for_constants(tree: exp.Expr) -> None:
    """sqlglot reads SQLCMD's `$(Limit)` as a call that is given the column `Limit`."""
    for call in list(tree.find_all(exp.Anonymous)):
        if call.name == "$" and call.expressions and not isinstance(call.parent, exp.Table):
            call.replace(exp.var(f"$({call.expressions[0].name})"))


def parse_text(text: str, dialect: Dialect) -> exp.Expr:
    return parse_tokens(list(tokens_from(text, 0, dialect)), dialect)


def sql_of(expression: exp.Expr, dialect: Dialect, *, is_copy: bool = False) -> str:
    """sqlglot may change what it writes, so that is copied unless it is a copy already."""
    generator = _spelling(dialect.grammar).generator(comments=False, unsupported_level=ErrorLevel.IGNORE)
    with deeply_nested():
        text = generator.generate(expression, copy=not is_copy)
    return text.replace(PLACEHOLDER_MARK, "")


def function_name(call: exp.Expr) -> str:
    """In upper case. Empty unless it calls a function that sqlglot has no class for."""
    return call.name.upper() if isinstance(call, exp.Anonymous) else ""


def field_name(key: exp.Expr, dialect: Dialect) -> Name:
    """Of an identifier or a string. The keys of a JSON object keep their case."""
    if key.is_string or dialect.among("snowflake"):
        return dialect.stored(key.name)
    return dialect.name(key.name, quoted=bool(key.args.get("quoted")))


@lru_cache(maxsize=1024)
def declared_shape(datatype: str, dialect: Dialect) -> Value:
    """Return a value with no sources, whose shape has the fields that a data type declares."""
    parsed = _parse_type(datatype, dialect) if _HOLDS_STRUCT.search(datatype) else None
    return shape_of(parsed, dialect) if parsed else Value()  # The column is otherwise followed as a whole.


@lru_cache(maxsize=1024)
def type_family(datatype: str, dialect: Dialect) -> str:
    """Return the same for `int` and `integer`, and for `varchar(10)` and `varchar(20)`."""
    plain = re.sub(r"\s*\([\d\s,]*\)", "", datatype)
    return parsed.sql().casefold() if (parsed := _parse_type(plain, dialect)) else plain


def _parse_type(datatype: str, dialect: Dialect) -> exp.Expr | None:
    try:
        cast = parse_text(f"CAST(NULL AS {datatype})", dialect)
    except UnreadableError:
        return None
    return type_of_cast(cast)


def type_of_cast(node: exp.Expr) -> exp.DataType | None:
    """sqlglot also takes a value, such as `STRUCT<a INT>(1)`, where the type should stand."""
    datatype = node.args.get("to") if isinstance(node, exp.Cast) else None
    return datatype if isinstance(datatype, exp.DataType) else None


def shape_of(datatype: exp.Expr, dialect: Dialect) -> Value:
    if datatype.this in (_TYPE.ARRAY, _TYPE.LIST) and datatype.expressions:
        return array_of(shape_of(datatype.expressions[0], dialect))
    if datatype.this not in (_TYPE.STRUCT, _TYPE.OBJECT, _TYPE.NESTED) or not datatype.expressions:
        return Value()
    fields = []
    for each in datatype.expressions:
        name, kind = None, each
        if isinstance(each, exp.ColumnDef):
            name, kind = field_name(each.this, dialect), each.args.get("kind") or each
        fields.append(Column(name, shape_of(kind, dialect), datatype=sql_of(kind, dialect)))
    struct = Value(shape=Struct(fields, by_name=dialect.among("duckdb", "snowflake")))
    return array_of(struct) if datatype.this is _TYPE.NESTED else struct


def name_of(identifier: exp.Expr, dialect: Dialect) -> Name:
    """Of an identifier, or of whatever wraps one."""
    inner = identifier
    while not isinstance(inner, exp.Identifier) and isinstance(inner.this, exp.Expr):
        inner = inner.this
    marks = inner.args
    prefix = "##" if marks.get("global_") else "#" if marks.get("temporary") else ""
    if isinstance(identifier, exp.Parameter):
        prefix = "@"
    return _name(prefix, inner.name, bool(marks.get("quoted")), dialect)


@lru_cache(maxsize=4096)
def _name(prefix: str, text: str, quoted: bool, dialect: Dialect) -> Name:
    if not text:
        raise UnreadableError("a name in it is empty")
    if text.startswith(PLACEHOLDER_MARK):
        return dialect.stored(text)
    return dialect.name(prefix + text, quoted=quoted)
