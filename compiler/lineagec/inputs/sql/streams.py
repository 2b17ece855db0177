"""A stream of Snowflake's, which has the lineage of a view of its table."""

import re
from collections.abc import Sequence

from lineagec.inputs.sql.cursor import Cursor, until
from lineagec.inputs.sql.dialects import Dialect
from lineagec.inputs.sql.script import opening
from lineagec.inputs.sql.tokens import Token, tokens_from

_STREAM = re.compile(r"CREATE (?:OR (?:REPLACE|ALTER) )?(?=STREAM )")
_METADATA = ("METADATA$ACTION", "METADATA$ISUPDATE", "METADATA$ROW_ID")


def stream_as_view(tokens: Sequence[Token], dialect: Dialect) -> Sequence[Token]:
    """Return any other statement as it is, and also a stream that is a clone or is on a stage."""
    if not (found := _STREAM.match(opening(tokens))):
        return tokens
    cursor = Cursor(tokens, dialect)
    cursor.index = at = len(found[0].split())
    keyword = cursor.next()
    cursor.take("IF NOT EXISTS")
    cursor.qualified_name()
    head = [*tokens[:at], keyword._replace(text="VIEW", word="VIEW"), *tokens[at + 1 : cursor.index]]
    until(cursor, "ON")
    if not cursor.take_any("ON TABLE", "ON VIEW", "ON DYNAMIC TABLE", "ON EXTERNAL TABLE", "ON EVENT TABLE"):
        return tokens
    start = cursor.index
    cursor.qualified_name()
    if cursor.word() == "(":  # As in `IDENTIFIER('orders')`.
        cursor.skip()
    query = "AS SELECT *, " + ", ".join(f"'set by the stream' AS {name}" for name in _METADATA) + " FROM"
    made = [
        each._replace(text=f"{each.text} ", start=tokens[start].start)
        for each in tokens_from(query, 0, dialect)
    ]
    return [*head, *made, *tokens[start : cursor.index]]
