"""A script cut into expressions and conditions as its author typed them, with no help from sqlglot.

Fingerprints are made of these tokens and users store them, so a change to the cuts makes approvals lapse.
Where a cut is in doubt it is not made: too long a passage lapses an approval early, but never keeps one.
"""

import json
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from hashlib import sha256
from itertools import pairwise, takewhile

from lineagec.diagnostics.sources import Passage, SourceFile, Surrounding, Tie
from lineagec.inputs.sql.dialects import Dialect
from lineagec.inputs.sql.extents import statements_in
from lineagec.inputs.sql.routines.syntax.phrases import text_of
from lineagec.inputs.sql.script import split
from lineagec.inputs.sql.surroundings import (
    WORD_OF_CODE,
    calls_in,
    has_variable,
    is_code,
    name_of,
    package_in,
    passes_variables,
    ties_of,
    without_writes,
)
from lineagec.inputs.sql.tokens import Kind, Token, tokens_from
from lineagec.model.origin import Origin, offset
from lineagec.queries.walk import breadth_first

_CONDITIONS = {"WHERE", "ON", "USING", "HAVING", "QUALIFY", "WHEN", "IF", "ELSIF", "ELSEIF", "WHILE"}
_EXPRESSIONS = {*_CONDITIONS, "SELECT", "SET", "RETURN"}
_CHOOSERS = {*_EXPRESSIONS, "GROUP", "ORDER"}
"""The clauses in which a column can choose rows, as it does in the WHERE of a subquery."""
_CLAUSES = {
    *_EXPRESSIONS,
    *("FROM", "INTO", "VALUES", "TABLE", "GROUP", "ORDER", "LIMIT", "WINDOW", "RETURNING"),
    *("JOIN", "INNER", "LEFT", "RIGHT", "FULL", "CROSS", "UNION", "INTERSECT", "EXCEPT", "MINUS"),
    *("BEGIN", "THEN", "ELSE", "LOOP", "END"),
}
_FUNCTIONS_TOO = {"LEFT", "RIGHT", "IF", "VALUES", "GROUP", "TABLE"}
_BEFORE_A_NAME = {*".,+-/=<>|", "DISTINCT"}
_BEFORE_A_QUERY = {"AS", "IS", "MATERIALIZED", "LATERAL", "APPLY", "ALL", ")"}
_LIMITS = {"TOP", "LIMIT", "OFFSET", "FETCH", "SAMPLE", "TABLESAMPLE"}
_SET_OPERATORS = {"UNION", "INTERSECT", "EXCEPT", "MINUS"}
_IN_A_LIMIT = {*"(),.+-*/", "FIRST", "NEXT", "ROW", "ROWS", "ONLY", "PERCENT", "WITH", "TIES", "ALL"}
_IN_A_LIMIT |= {"SYSTEM", "BERNOULLI", "BLOCK"}
_OPENERS = {"(": ")", "[": "]", "{": "}", "CASE": "END"}


@dataclass
class _Part:
    """One item of a clause's list, or a whole condition."""

    clause: str
    tokens: Sequence[Token]
    outer_join: str = ""
    """LEFT, RIGHT or FULL, if this is the condition of such a join."""

    @cached_property
    def names(self) -> set[str]:
        return set(map(name_of, _without_alias(self.tokens)))

    @cached_property
    def alias(self) -> str | None:
        """The name that a query gives to a result which it computes, with or without AS."""
        tokens = self.tokens
        if self.clause != "SELECT" or len(tokens) < 2 or tokens[-2].word == ".":
            return None
        token = tokens[0] if tokens[1].word == "=" and tokens[-2].word != "AS" else tokens[-1]
        return (
            None if token.kind is Kind.MARK or token.text.isdigit() or token.word == "END" else name_of(token)
        )


class Passages:
    """This finds the author's text at a place in a script. It reads the script when it is first asked."""

    def __init__(self, file: SourceFile, dialect: Dialect) -> None:
        self._file, self._dialect = file, dialect
        self._parts: dict[int, list[_Part]] = {}

    @cached_property
    def _code_around(self) -> Callable[[int], list[Surrounding]]:
        return cache(self._find_code)

    @cached_property
    def _row_choosers(self) -> Callable[[int], list[Surrounding]]:
        return cache(self._find_row_choosers)

    @cached_property
    def _ties(self) -> Callable[[int], frozenset[Tie]]:
        return cache(lambda index: frozenset(ties_of(self._outermost[index])))

    def expression_at(self, origin: Origin) -> Passage | None:
        holding = [part for part in self._parts_around(origin) if _holds(part.tokens, origin)]
        return self._passage(_without_alias(holding[-1].tokens)) if holding else None

    def conditions_on(self, name: str, origin: Origin) -> list[Passage]:
        parts = self._parts_around(origin)
        conditions = [
            index
            for index, part in enumerate(parts)
            if (part.clause in _CHOOSERS and _holds(part.tokens, origin))
            or (part.clause in _CONDITIONS and name.casefold() in part.names)
        ]

        def definitions(index: int) -> Iterator[int]:
            return (other for other, part in enumerate(parts) if part.alias in parts[index].names)

        return [self._with_keywords(parts[index]) for index in breadth_first(conditions, definitions)]

    def statements_at(self, origin: Origin) -> list[Passage]:
        levels = (self._statements, self._outermost)
        return [self._passage(each[_index_at(each, origin)]) for each in levels if each]

    def surroundings_at(self, origin: Origin) -> list[Surrounding]:
        if not self._statements:
            return []
        code = self._code_around(_index_at(self._outermost, origin))
        return [*self._row_choosers(_index_at(self._statements, origin)), *code]

    def ties_at(self, origin: Origin) -> frozenset[Tie]:
        return self._ties(_index_at(self._outermost, origin)) if self._has_code else frozenset()

    def tied_code(self) -> dict[Tie, list[tuple[Surrounding, Origin | None]]]:
        found: dict[Tie, list[tuple[Surrounding, Origin | None]]] = {}
        for index, whole in enumerate(self._outermost):
            for name in package_in(whole) if all(each.word != "BODY" for each in whole[:6]) else ():
                found.setdefault(Tie(name, True), []).extend(
                    (each, None) for each in self._code_around(index)
                )
        for call in (call for statement in self._statements for call in calls_in(statement)):
            place = self._file.start + call[0].start if passes_variables(call) else None
            [code] = _surrounding([self._passage(call)])
            found.setdefault(Tie(name_of(call[0])), []).append((code, place))
        return found

    def _find_row_choosers(self, index: int) -> list[Surrounding]:
        """Tokens do not tell which conditions read no column, and so give no edge. All are taken."""
        statement = self._statements[index]
        parts = self._parts_around(self._file.start + statement[0].start)
        limits = list(_limits(statement, parts))
        clauses = {"WHERE", "ON", "HAVING", "QUALIFY", "GROUP", "WINDOW"}
        clauses |= {"ORDER"} if any(each[0].word in _LIMITS for each in limits) else set()
        conditions = [self._with_keywords(part) for part in parts if part.clause in clauses]
        calls = [call for part in parts if part.clause in ("FROM", "JOIN") for call in _calls(part.tokens)]
        passages = [*conditions, *map(self._passage, [*limits, *calls])]
        return [each for passage in passages for each in _surrounding([passage])]

    def _find_code(self, index: int) -> list[Surrounding]:
        whole = self._outermost[index]
        statements = list(statements_in(whole, self._dialect)) if is_code(whole) else []
        own = _surrounding(map(self._passage, without_writes(statements)))
        is_in_script = has_variable(whole) and whole[0].word not in ("CREATE", "ALTER")
        return [*own, *self._script_code] if is_in_script else own

    @cached_property
    def _script_code(self) -> list[Surrounding]:
        """Outside a routine, the statements of a file share their variables."""
        outside = (each for each in self._outermost if each[0].word not in ("CREATE", "ALTER"))
        statements = (each for whole in outside for each in statements_in(whole, self._dialect))
        return _surrounding(map(self._passage, without_writes(list(filter(has_variable, statements)))))

    @cached_property
    def _has_code(self) -> bool:
        """A diff asks this of every file, and most need not be cut into tokens to tell."""
        return WORD_OF_CODE.search(self._file.text) is not None and any(map(is_code, self._outermost))

    @cached_property
    def _outermost(self) -> list[list[Token]]:
        return [list(self._with_bodies(tokens)) for tokens in split(self._file.text, self._dialect)]

    @cached_property
    def _statements(self) -> list[list[Token]]:
        return [each for whole in self._outermost for each in statements_in(whole, self._dialect)]

    def _with_bodies(self, tokens: Sequence[Token]) -> Iterator[Token]:
        """The body of a routine is code, though it is quoted with dollars."""
        for before, token in pairwise([tokens[0], *tokens]):
            if token.kind is Kind.STRING and token.text[0] == "$" and before.word in ("AS", "DO"):
                tag = token.text.index("$", 1) + 1
                for each in tokens_from(token.text[:-tag], tag, self._dialect):
                    yield each._replace(start=token.start + each.start)
                yield Token(Kind.MARK, ";", token.end - 1, ";")
            else:
                yield token

    def _parts_around(self, origin: Origin) -> list[_Part]:
        if not self._statements:
            return []
        index = _index_at(self._statements, origin)
        if index not in self._parts:
            self._parts[index] = _parts_of(self._statements[index])
        return self._parts[index]

    def _with_keywords(self, part: _Part) -> Passage:
        """One condition chooses other rows in an outer join than it does in a WHERE."""
        passage = self._passage(part.tokens)
        words = [part.outer_join, "JOIN"] if part.outer_join else []
        words += [] if part.clause in _EXPRESSIONS - _CONDITIONS else [part.clause]
        text = "BY" + passage.text[2:] if part.tokens[0].word == "BY" else passage.text
        shown = " ".join(words).replace("JOIN", "JOIN …")
        return passage._replace(text=f"{shown} {text}".lstrip(), tokens=(*words, *passage.tokens))

    def _passage(self, tokens: Sequence[Token]) -> Passage:
        start = self._file.start
        return Passage(start + tokens[0].start, start + tokens[-1].end, text_of(tokens), _words(tokens))


def _index_at(statements: Sequence[Sequence[Token]], origin: Origin) -> int:
    return max(0, bisect_right(statements, offset(origin), key=lambda tokens: tokens[0].start) - 1)


def _surrounding(passages: Iterable[Passage]) -> list[Surrounding]:
    """Return none if there is no passage."""
    every = list(passages)
    words = [word for passage in every for word in passage.tokens]
    return [Surrounding(sha256(json.dumps(words).encode()).hexdigest(), every)] if every else []


def _limits(statement: Sequence[Token], parts: Sequence[_Part]) -> Iterator[Sequence[Token]]:
    """Yield DISTINCT, LIMIT, UNION and the like, each with its operands. An expression covers its own."""
    nested = {
        token.start
        for part in parts
        for start, end in (_groups(part.tokens) if part.clause in _EXPRESSIONS else ())
        for token in part.tokens[start + 1 : end]
    }
    for index, (before, token) in enumerate(pairwise(statement), 1):
        if token.start in nested or before.word in (".", "*"):
            continue
        if token.word in _LIMITS:
            yield [token, *takewhile(_is_in_limit, statement[index + 1 :])]
        elif token.word in _SET_OPERATORS:
            yield [token, *(each for each in statement[index + 1 : index + 2] if each.word == "ALL")]
        elif (before.word, token.word) == ("SELECT", "DISTINCT"):
            yield [token]


def _calls(tokens: Sequence[Token]) -> Iterator[Sequence[Token]]:
    """Yield each table function with its arguments. Brackets after WITH hold hints."""
    for start, end in _groups(tokens):
        is_named = start > 0 and tokens[start - 1].word not in {*_BEFORE_A_QUERY, "WITH"}
        if tokens[start].word == "(" and is_named:
            yield tokens[start - 1 : end]


def _is_in_limit(token: Token) -> bool:
    return token.word in _IN_A_LIMIT or token.text[0] in "0123456789@"


def _holds(tokens: Sequence[Token], origin: Origin) -> bool:
    return tokens[0].start <= offset(origin) < tokens[-1].end


def _parts_of(statement: Sequence[Token]) -> list[_Part]:
    """Return the parts, each before those inside it. A query inside an expression is not taken apart."""
    parts = list(_cut(statement, ""))
    for clause, tokens in ((part.clause, part.tokens) for part in parts):
        for start, end in _groups(tokens) if clause not in _EXPRESSIONS else ():
            if tokens[start].word != "(" or end - start < 3:
                continue
            inner, opens = tokens[start + 1 : end - 1], start == 0 or clause in ("INTO", "TABLE")
            if inner[0].word in ("SELECT", "WITH", "VALUES", "("):
                parts += _cut(inner, "") if opens or tokens[start - 1].word in _BEFORE_A_QUERY else ()
            elif opens:
                parts += _cut(inner, "SELECT" if clause in ("VALUES", "TABLE") else clause)
    return parts


def _cut(tokens: Sequence[Token], clause: str) -> Iterator[_Part]:
    first, side = 0, ""
    for index in (*(start for start, _ in _groups(tokens)), len(tokens)):
        word = tokens[index].word if index < len(tokens) else ""
        starts_clause = index == len(tokens) or _starts_clause(tokens, index, clause)
        if starts_clause or (word == "," and clause not in ("GROUP", "ORDER")):
            if first < index:
                yield _Part(clause, tokens[first:index], side if clause in ("ON", "USING") else "")
            if word == "JOIN":
                side = clause if clause in ("LEFT", "RIGHT", "FULL") else ""
            if word == "USING" and clause != "JOIN":  # In MERGE and DELETE it names tables.
                word = "FROM"
            clause, first = word if starts_clause else clause, index + 1


def _groups(tokens: Sequence[Token]) -> Iterator[tuple[int, int]]:
    """Yield the start and the end of each token, where brackets or a CASE with all in them count as one."""
    awaited: list[str] = []
    start = 0
    for index, token in enumerate(tokens):
        if token.word in _OPENERS:
            awaited.append(_OPENERS[token.word])
        elif awaited and token.word == awaited[-1]:
            awaited.pop()
        if not awaited or index == len(tokens) - 1:
            yield start, index + 1
            start = index + 1


def _starts_clause(tokens: Sequence[Token], index: int, clause: str) -> bool:
    word = tokens[index].word
    before = tokens[index - 1].word if index else ""
    after = tokens[index + 1].word if index + 1 < len(tokens) else ""
    if word not in _CLAUSES or before in _BEFORE_A_NAME or (before, word) == ("*", "EXCEPT"):
        return False
    return not (word in _FUNCTIONS_TOO and after == "(" and clause in _EXPRESSIONS)


def _without_alias(tokens: Sequence[Token]) -> Sequence[Token]:
    tokens = tokens[1:] if len(tokens) > 1 and tokens[0].word == "DISTINCT" else tokens
    return tokens[:-2] if len(tokens) > 2 and tokens[-2].word == "AS" else tokens


def _words(tokens: Sequence[Token]) -> tuple[str, ...]:
    """A table loses its database and schema, which dbt fills in by environment. Edges say which it is."""
    words: list[str] = []
    for token in tokens:
        if token.word == "." and words[-2:-1] in (["FROM"], ["JOIN"]):
            words.pop()
        else:
            words.append(token.word or token.text)
    return tuple(words)
