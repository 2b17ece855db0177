"""Common forms of writes that sqlglot does not parse, spelled as forms that it does."""

import re
from collections.abc import Sequence

from lineagec.inputs.sql.script import opening
from lineagec.inputs.sql.tokens import Token

_NO_BEARING = re.compile(r"OVERRIDING (?:SYSTEM|USER) VALUE |WITH \( (?:TABLOCKX?|ROWLOCK|HOLDLOCK) \) ")


def plainly(tokens: Sequence[Token]) -> list[Token]:
    plain: list[Token] = []
    index = 0
    while index < len(tokens):
        token, words = tokens[index], opening(tokens[index : index + 4])
        if found := _NO_BEARING.match(words):
            index += len(found[0].split())
        elif words.startswith("+ = "):
            plain += [token._replace(text="="), *_last_name(plain), tokens[index + 1]._replace(text="+")]
            index += 2
        else:
            plain.append(token._replace(text="INSERT ") if not index and token.word == "REPLACE" else token)
            index += 1
    return plain


def _last_name(tokens: Sequence[Token]) -> Sequence[Token]:
    length = 1
    while length < len(tokens) and tokens[-length - 1].word == ".":
        length += 2
    return tokens[-length:]
