"""Respelling the forms of Db2's that the standard grammar of sqlglot lacks."""

import re
from collections.abc import Sequence

from lineagec.inputs.sql.tokens import Kind, Token

_REGISTERS = {"DATE", "TIME", "TIMESTAMP", "SCHEMA", "USER", "SQLID", "SERVER", "TIMEZONE"}
_UNIT = re.compile("(?:YEAR|MONTH|DAY|HOUR|MINUTE|SECOND|MICROSECOND)S?")
_NO_BEARING = re.compile("WITH (?:UR|CS|RS|RR|NC) (?!AS |\\( )|FOR (?:READ|FETCH) ONLY ")
_SEQUENCE = re.compile("(?:(?:NEXT|PREVIOUS) VALUE|NEXTVAL|PREVVAL) FOR ")


def in_standard_forms(tokens: Sequence[Token]) -> list[Token]:
    result: list[Token] = []
    index = 0
    while index < len(tokens):
        token, length = tokens[index], 1
        ahead = [each.word for each in tokens[index : index + 3]]
        words = " ".join([*ahead, ""])
        if index and (found := _NO_BEARING.match(words)):
            length = len(found[0].split())
        elif found := _SEQUENCE.match(words):
            length = len(found[0].split()) + 1
            while [each.word for each in tokens[index + length : index + length + 1]] == ["."]:
                length += 2
            name = "".join(each.text for each in tokens[index + len(found[0].split()) : index + length])
            result.append(token._replace(text=f"{name}.NEXTVAL"))
        elif token.word == "CURRENT" and _REGISTERS.intersection(ahead[1:2]):
            length = 2
            result.append(token._replace(text=f"CURRENT_{ahead[1]}"))
        elif _UNIT.fullmatch(token.word) and ahead[1:2] != ["("] and (start := _duration_start(result)):
            result[start:start] = [Token(Kind.MARK, " INTERVAL ", result[start].start, "")]
            result.append(token)
        else:
            result.append(token)
        index += length
    return result


def _duration_start(before: Sequence[Token]) -> int | None:
    """Find the `n` of `day + n DAYS`, which may be dotted, a call or in brackets."""
    start, depth = len(before), 0
    while start > 1:
        start -= 1
        word = before[start].word
        depth += (word == ")") - (word == "(")
        if depth < 0 or (not depth and before[start].kind is Kind.MARK and word not in ("(", ".")):
            return None
        if not depth and before[start - 1].word in ("+", "-"):
            return start
        if not depth and word not in ("(", ".") and before[start - 1].word != ".":
            return None
    return None
