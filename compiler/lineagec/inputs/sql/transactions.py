"""ROLLBACK is not followed. Where it would undo a change to the tables, that is reported."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence

from lineagec.diagnostics.codes import Code
from lineagec.diagnostics.problems import Note, Problems
from lineagec.diagnostics.sources import SourceFile
from lineagec.inputs.sql.changes import Change, Drop
from lineagec.inputs.sql.ddl import Definition, is_temporary
from lineagec.inputs.sql.dialects import Dialect
from lineagec.inputs.sql.script import opening
from lineagec.inputs.sql.sessions import Statement
from lineagec.inputs.sql.surroundings import name_of
from lineagec.inputs.sql.tokens import Token

CONTROL_WORDS = frozenset({"BEGIN", "START", "SAVEPOINT", "COMMIT", "END", "ROLLBACK"})
_CAN_UNDO_DDL = ("postgres", "redshift", "tsql", "sqlite", "duckdb", "teradata", "exasol", "")
"""Elsewhere, a statement that changes a table's definition commits at once."""
_TO_SAVEPOINT = re.compile(r"ROLLBACK (?:\w+ )?TO ")


def report_rollbacks(
    controls: Sequence[Sequence[Token]],
    statements: Sequence[Statement],
    file: SourceFile,
    dialect: Dialect,
    problems: Problems,
) -> None:
    """`statements` are those of one file, and `controls` those in it that start with a control word."""
    if not controls or not dialect.among(*_CAN_UNDO_DDL):
        return
    changes = [each.start for each in statements if _changes_tables(each)]
    for start, end in _rolled_back(controls, dialect):
        first = bisect_left(changes, file.start + start)
        if first < len(changes) and changes[first] < file.start + end:
            problems.add(
                Code.UNRESOLVED_LINEAGE,
                file.start + end,
                "this ROLLBACK is not followed, so the lineage keeps the changes to tables that it undoes",
                hint="take the statements that it undoes out of the input",
                note=Note(changes[first], "the first of them is here"),
            )


def _rolled_back(controls: Sequence[Sequence[Token]], dialect: Dialect) -> Iterator[tuple[int, int]]:
    """Yield the offsets of each BEGIN or SAVEPOINT, and of the ROLLBACK that goes back to it."""
    begun: int | None = None
    savepoints: dict[str, int] = {}
    for index, tokens in enumerate(controls):
        word, at = tokens[0].word, tokens[0].start
        if word == "SAVEPOINT" and len(tokens) > 1:
            savepoints[name_of(tokens[1])] = at
        elif word in ("BEGIN", "START"):
            begun = at if begun is None else begun
        elif _TO_SAVEPOINT.match(opening(tokens)):
            yield savepoints.get(name_of(tokens[-1]), begun or 0), at
        else:
            if word == "ROLLBACK" and begun is not None and not _is_on_failure(controls, index, dialect):
                yield begun, at
            begun = None


def _is_on_failure(controls: Sequence[Sequence[Token]], index: int, dialect: Dialect) -> bool:
    """A script in T-SQL may roll back only if a step fails. It then has a COMMIT for the usual case."""
    words = (controls[later][0].word for later in range(index, len(controls)))
    return dialect.among("tsql") and next((word for word in words if word != "ROLLBACK"), "") == "COMMIT"


def _changes_tables(statement: Statement) -> bool:
    content, temporaries = statement.content, statement.session.temporaries
    if isinstance(content, Definition):
        return not content.temporary
    if isinstance(content, Drop):
        return not all(
            is_temporary(name) or (name[0] and name[0].key in temporaries) for name in content.names
        )
    return isinstance(content, Change)
