"""The columns that the database numbers by itself: identities, and those whose default is a sequence."""

from lineagec.inputs.sql.cursor import Cursor

_IDENTITIES = {"IDENTITY", "AUTO_INCREMENT", "AUTOINCREMENT"}
_NO_PROPERTY_AFTER = {"(", ".", "REFERENCES", "DROP"}
_SERIAL_TYPES = {"SERIAL", "SMALLSERIAL", "BIGSERIAL", "SERIAL2", "SERIAL4", "SERIAL8"}


def numbering(cursor: Cursor) -> str | None:
    """Return the logic of such a column. The cursor stands after the column's name, and stays there."""
    if cursor.word() in _SERIAL_TYPES:
        return "identity"
    words = [token.word for token in cursor.tokens[cursor.index :]]
    if "DEFAULT" in words and ("NEXTVAL" in words or "NEXT VALUE FOR" in " ".join(words)):
        return "next value of a sequence"
    pairs = zip(["", *words], words, strict=False)
    is_identity = any(word in _IDENTITIES and before not in _NO_PROPERTY_AFTER for before, word in pairs)
    return "identity" if is_identity else None
