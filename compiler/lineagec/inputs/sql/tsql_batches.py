"""T-SQL needs no semicolons: a statement ends where the next one's keyword stands."""

from collections.abc import Iterator, Sequence

from lineagec.inputs.sql.tokens import Token, outermost

_WRITES = {"INSERT", "UPDATE", "DELETE", "MERGE"}
_BLOCK_WORDS = {"BEGIN", "END", "ELSE"}
_STARTS = {
    *_WRITES,
    *_BLOCK_WORDS,
    *("SELECT", "SET", "CREATE", "ALTER", "DROP", "TRUNCATE", "IF", "WHILE", "PRINT", "EXEC", "EXECUTE"),
    *("DECLARE", "USE", "GRANT", "DENY", "REVOKE", "COMMIT", "ROLLBACK", "RAISERROR", "RETURN", "BULK"),
}
_NEVER_LAST = {
    *("UNION", "ALL", "EXCEPT", "INTERSECT", "AS", "FOR", "OR", "BULK", "GRANT", "DENY", "REVOKE"),
    *("TABLE", "VIEW", "COLUMN", "INNER", ",", "."),
}


def statements_in_batch(tokens: Sequence[Token]) -> Iterator[list[Token]]:
    start = cases = 0
    seen: list[str] = []
    """The statement's own keywords so far."""
    for index, token in outermost(tokens):
        word = token.word
        if word == "CASE" or (cases and word != ";"):
            cases += (word == "CASE") - (word == "END")
        elif word == ";":
            yield from filter(None, [list(tokens[start:index])])
            start, seen, cases = index + 1, [], 0
        elif word == "WITH" and index and tokens[index - 1].word == "AS":
            seen.append(word)
        elif word in _STARTS or word == "VALUES" or (word == "WITH" and _BLOCK_WORDS.issuperset(seen)):
            after = tokens[index + 1].word if index + 1 < len(tokens) else ""
            if index > start and not _continues(seen, tokens[index - 1].word, word, after):
                yield list(tokens[start:index])
                start, seen = index, []
            seen.append(word)
    yield from filter(None, [list(tokens[start:])])


def _continues(seen: Sequence[str], before: str, word: str, after: str) -> bool:
    if before in _NEVER_LAST or word == "VALUES" or "MERGE" in seen[:2]:
        return True
    match seen[-1:]:
        case ["WITH"]:
            return word in _WRITES or word == "SELECT"
        case ["INSERT"]:
            return word in ("SELECT", "EXEC", "EXECUTE")
        case ["UPDATE"] if word == "SET":
            return True
    if seen[:1] == ["ALTER"]:
        return after in ("COLUMN", "CONSTRAINT") or (before == "ON" and word in _WRITES)
    return False
