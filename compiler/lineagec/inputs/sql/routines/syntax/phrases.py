"""The small phrases that all dialects share: targets, arguments, types, parameters and quoted code."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator

from lineagec.inputs.sql.cursor import Cursor, until
from lineagec.inputs.sql.ddl import is_at_constraint
from lineagec.inputs.sql.dialects import Dialect, Name
from lineagec.inputs.sql.parsing import declared_shape, type_family
from lineagec.inputs.sql.reporting import UnreadableError
from lineagec.inputs.sql.routines.model import Argument, DataType, Parameter, Target, Tokens
from lineagec.inputs.sql.script import opening
from lineagec.inputs.sql.tokens import Kind, Token, has_backslash_escapes, tokens_from

_OPENING_QUOTE = re.compile(
    r"""(\$\w*\$)|[nN]?[qQ]'.|([a-zA-Z]?)('''(?=[^'].*'''$)|\"\"\"|['"])""", re.DOTALL
)
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r"}
_STARTS_QUERY = ("SELECT", "WITH", "VALUES", "SEL")
_TYPES_OF_SEVERAL_WORDS = ("PRECISION", "VARYING", "WITH", "WITHOUT", "(", "[", ".", "%", "DEFAULT", "=")
_METHOD = re.compile(r"(?:\w+ )*?(?:MEMBER|STATIC|CONSTRUCTOR) (?:FUNCTION|PROCEDURE) ")


def mark(text: str, start: int) -> Token:
    """Return a token that the text does not have."""
    return Token(Kind.MARK, text, start, text.strip())


def is_query(tokens: Tokens) -> bool:
    return next((token.word for token in tokens if token.word != "("), "") in _STARTS_QUERY


def unbracketed(tokens: Tokens, dialect: Dialect) -> Tokens:
    cursor = Cursor(tokens, dialect)
    inside = cursor.bracketed() if cursor.word() == "(" else tokens
    return tokens if cursor else inside


def text_of(tokens: Tokens) -> str:
    ends = [tokens[0].start, *(token.end for token in tokens)] if tokens else []
    return "".join(" " * (token.start > end) + token.text for token, end in zip(tokens, ends, strict=False))


def words_in(tokens: Tokens) -> frozenset[str]:
    """Strings count too, since they may be code."""
    words = set(re.findall(r"[\w#@$]+", " ".join(token.text for token in tokens).casefold()))
    quoted = (token.text[1:-1].casefold() for token in tokens if token.kind is Kind.QUOTED)
    return frozenset({*words, *quoted, *(word.strip("$") for word in words if "$" in word)})


def variable_name(cursor: Cursor) -> Name:
    cursor.take(":")
    if cursor.take("$"):
        return cursor.dialect.stored(f"${cursor.next().text}")
    return cursor.name()


def target(cursor: Cursor) -> Target:
    parts, is_element = [variable_name(cursor)], False
    while cursor.word() in (".", "(", "["):
        if cursor.take("."):
            parts.append(cursor.name())
            continue
        cursor.next()
        until(cursor, ")", "]")
        cursor.next()
        is_element = True
    return Target(tuple(parts), is_element)


def targets(cursor: Cursor) -> list[Target]:
    found = [target(cursor)]
    while cursor.take(","):
        found.append(target(cursor))
    return found


def as_target(tokens: Tokens, dialect: Dialect) -> Target | None:
    """Return the variable that an expression consists of, if it does."""
    cursor = Cursor(tokens, dialect)
    try:
        found = target(cursor)
    except UnreadableError:
        return None
    return None if cursor or tokens[0].kind is Kind.STRING else found


def arguments(tokens: Tokens, dialect: Dialect) -> list[Argument]:
    return list(map(_argument, Cursor(tokens, dialect).items(tokens)))


def bracketed_arguments(cursor: Cursor) -> list[Argument]:
    return arguments(cursor.bracketed(), cursor.dialect) if cursor.word() == "(" else []


def _argument(cursor: Cursor) -> Argument:
    name, is_out = None, cursor.take("IN OUT") or cursor.take("OUT")
    cursor.take("IN")
    is_named = (cursor.word(1), cursor.word(2)) in (("=", ">"), (":", "="))
    if is_named or (cursor.dialect.among("tsql") and cursor.word(1) == "="):
        name = cursor.name()
        cursor.index += 1 + is_named
    value = until(cursor, "OUT", "OUTPUT", "AS")
    if cursor.take("AS"):  # BigQuery names an argument as it does a result.
        name = cursor.name()
    return Argument(value, name, is_out or bool(cursor))


def field_names(cursor: Cursor) -> list[Name]:
    """Read the names in a bracketed list of columns, among which an object type has its methods."""
    return [
        item.name()
        for item in cursor.items(cursor.bracketed())
        if not is_at_constraint(item) and not _METHOD.match(opening(item.tokens))
    ]


def data_type(tokens: Tokens, dialect: Dialect) -> DataType:
    cursor = Cursor(tokens, dialect)
    for phrase in ("CONSTANT", "SETOF", "REF CURSOR RETURN"):
        cursor.take(phrase)
    if cursor.word() == "STRUCT" or cursor.take("ARRAY < STRUCT"):
        shape = declared_shape(text_of(tokens), dialect)
        return DataType([each.name for each in shape.fields or shape.element.fields if each.name])
    if cursor.word() in ("TABLE", "VARRAY", "VARYING") and any(token.word == "OF" for token in tokens):
        until(cursor, "OF")
        cursor.take("OF")
    if cursor.take_any("ROW TYPE OF", "ANCHOR ROW OF", "ANCHOR TO ROW OF"):
        return DataType(like=cursor.qualified_name(), is_row=True)
    if cursor.word() in ("TABLE", "RECORD", "OBJECT", "ROW") and cursor.word(1) == "(":
        cursor.next()
    if cursor.word() == "(":
        return DataType(field_names(cursor))
    if not cursor.is_at_name():
        return DataType()
    return DataType(like=cursor.qualified_name(), is_row=cursor.take("% ROWTYPE"))


def type_and_default(cursor: Cursor) -> tuple[Tokens, Tokens]:
    written = until(cursor, "DEFAULT", ":", "=")
    for word in ("DEFAULT", ":", "="):
        cursor.take(word)
    return written, cursor.rest()


def parameters(tokens: Tokens, dialect: Dialect) -> Iterator[tuple[Parameter, str]]:
    """Yield each with the text of its type."""
    for number, item in enumerate(Cursor(tokens, dialect).items(tokens), 1):
        modes = _modes(item)
        is_unnamed = dialect.among("postgres", "redshift", "snowflake", "") and (
            len(item.tokens) - item.index == 1 or item.word(1) in _TYPES_OF_SEVERAL_WORDS
        )
        name = dialect.stored(f"${number}") if is_unnamed else item.name()
        modes |= _modes(item)
        written, default = type_and_default(item)
        last = next((token.word for token in reversed(item.tokens)), "")
        if dialect.among("tsql") and last in ("OUT", "OUTPUT"):
            modes, default = {"INOUT"}, default[:-1]
        is_out = bool(modes & {"OUT", "INOUT", "OUTPUT"})
        is_in = not is_out or bool(modes & {"IN", "INOUT"})
        parameter = Parameter(
            name, data_type(written, dialect), default, is_in, is_out, "VARIADIC" in modes, last == "READONLY"
        )
        yield parameter, text_of(written).casefold()


def _modes(cursor: Cursor) -> set[str]:
    modes = set()
    while cursor.word() in ("IN", "OUT", "INOUT", "NOCOPY", "VARIADIC", "AS"):
        modes.add(cursor.next().word)
    return modes


def string_value(token: Token, dialect: Dialect) -> str:
    return _unquoted(token, dialect)[0]


def tokens_in_string(token: Token, dialect: Dialect) -> list[Token]:
    """Return the tokens of quoted code, each at its place in the file."""
    text, start, escapes = _unquoted(token, dialect)
    return [
        each._replace(start=start + each.start + bisect_left(escapes, each.start))
        for each in tokens_from(text, 0, dialect)
    ]


def _unquoted(token: Token, dialect: Dialect) -> tuple[str, int, list[int]]:
    """Return the text, its offset, and the places in it where one character was written as two."""
    head = _OPENING_QUOTE.match(token.text)
    if not head:
        raise UnreadableError("a string should stand here", token.start)
    tag, prefix, quote = head.groups()
    inside = token.text[head.end() : -len(tag or quote or "]'")]
    escapes: list[int] = []

    def unescape(found: re.Match[str]) -> str:
        escapes.append(found.start() - len(escapes))
        return _ESCAPES.get(found[0][1], found[0][1])

    if quote and prefix.upper() != "R":
        has_backslashes = prefix.upper() == "E" or has_backslash_escapes(dialect)
        inside = re.sub(quote[0] * 2 + r"|\\." * has_backslashes, unescape, inside)
    return inside, token.start + head.end(), escapes


def assigned_in_query(tokens: Tokens) -> list[str]:
    """Return the variables of MySQL's `SELECT @n := ...`."""
    triples = zip(tokens, tokens[1:], tokens[2:], strict=False)
    return [name.text for name, *signs in triples if name.word[:1] == "@" and text_of(signs) == ":="]


def search_path(cursor: Cursor) -> Tokens:
    """Read `SET search_path TO a, b` in the head of a routine, where nothing marks its end."""
    start = cursor.index
    for _ in ("SET", "SEARCH_PATH", "TO", "the first schema"):
        cursor.next()
    while cursor.take(","):
        cursor.next()
    return cursor.tokens[start : cursor.index]


def input_types(listed: Iterable[tuple[Parameter, str]], dialect: Dialect) -> str:
    return ", ".join(type_family(text, dialect) for each, text in listed if each.is_in)
