"""Where the statements of a script lie: how far an `ignore[...]` reaches, and what a target quotes."""

from collections.abc import Iterable, Iterator
from itertools import groupby

from lineagec.diagnostics.sources import SourceFile
from lineagec.inputs.sql.dialects import Dialect
from lineagec.inputs.sql.script import split
from lineagec.inputs.sql.tokens import Token
from lineagec.inputs.sql.tsql_batches import statements_in_batch


def statement_extents(file: SourceFile, dialect: Dialect) -> Iterator[range]:
    """Yield the offsets of each statement. Those in the body of a routine count one by one."""
    for whole in split(file.text, dialect):
        for statement in statements_in(whole, dialect):
            yield range(statement[0].start, statement[-1].end)


def statements_in(whole: Iterable[Token], dialect: Dialect) -> Iterator[list[Token]]:
    for is_separator, run in groupby(whole, lambda token: token.word == ";"):
        if not is_separator:
            tokens = list(run)
            yield from statements_in_batch(tokens, dialect) if dialect.among("tsql") else [tokens]
