"""Words, strings and marks. Unlike sqlglot's tokenizer, this never fails, since a dump is not all SQL."""

import re
from collections.abc import Iterator, Sequence
from enum import Enum, auto
from functools import cache
from typing import NamedTuple

from lineagec.inputs.sql.dialects import Dialect
from lineagec.model.tuples import maker_of

_LIKE_MYSQL = ("mysql", "bigquery", "hive", "spark", "databricks")
_COMMENT_MARK = re.compile(r"/\*|\*/")
_PLACEHOLDER = (
    r"(?:@\w+@?|\$\{[\w:]+\}|\$\(\w+\)|\{\{ *\w+ *\}\}|\{\w+\}|&&?\w+\.?)"
    r"(?=\.(?!(?:value|nodes|query|exist|modify)\()[\w\"`\[@])"  # Those are methods of T-SQL's XML variables.
)
_USUAL = r"(?P<USUAL_WORD>\w++(?=[\s,.()]))|(?P<USUAL_MARK>[,.()=])"
"""These are the same in every dialect, and are tried first since they are most of a script."""


class Kind(Enum):
    SKIPPED = auto()
    COMMENT = auto()
    STRING = auto()
    QUOTED = auto()
    PLACEHOLDER = auto()
    WORD = auto()
    UNCLOSED = auto()
    MARK = auto()


class Token(NamedTuple):
    kind: Kind
    text: str
    start: int
    word: str
    """A word in upper case, or a mark; empty for what is quoted."""

    @property
    def end(self) -> int:
        return self.start + len(self.text)

    @property
    def may_be_name(self) -> bool:
        """A keyword and a number are words too."""
        return self.kind in (Kind.WORD, Kind.QUOTED)


_UNQUOTED = {"USUAL_WORD": Kind.WORD, "USUAL_MARK": Kind.MARK, "WORD": Kind.WORD, "MARK": Kind.MARK}
_new_token = maker_of(Token)


def tokens_from(text: str, position: int, dialect: Dialect) -> Iterator[Token]:
    pattern, nests = _pattern(dialect), dialect.among("postgres", "tsql", "duckdb", "spark")
    while True:
        for found in pattern.finditer(text, position):
            if (name := found.lastgroup) is None:
                return
            written, start = found[name], found.start(name)
            if name in _UNQUOTED:
                yield _new_token((_UNQUOTED[name], written, start, written.upper()))
            elif name == "COMMENT":
                if (end := _end_of_comment(text, found.end(), nests=nests)) is None:
                    yield Token(Kind.UNCLOSED, written, start, "")
                position = end or len(text)
                break
            elif name != "SKIPPED":
                yield Token(Kind[name], written, start, "")


def outermost(tokens: Sequence[Token]) -> Iterator[tuple[int, Token]]:
    """With its index, each token that is in no brackets; the outermost brackets are among them."""
    depth = 0
    for index, token in enumerate(tokens):
        word = token.word
        depth -= word in {")", "]"}
        if depth <= 0:
            yield index, token
        depth += word in {"(", "["}


def has_backslash_escapes(dialect: Dialect) -> bool:
    """Tell whether a backslash escapes the next character in a plain string."""
    return dialect.among(*_LIKE_MYSQL, "snowflake", "redshift", "clickhouse")


def _end_of_comment(text: str, position: int, *, nests: bool) -> int | None:
    depth = 1
    for mark in _COMMENT_MARK.finditer(text, position):
        depth += -1 if mark[0] == "*/" else nests
        if not depth:
            return mark.end()
    return None


def _between(mark: str, *, backslashes: bool) -> str:
    inside = rf"[^{mark}\\]++|\\." if backslashes else f"[^{mark}]++"
    return f"{mark}(?:{inside}|{mark}{mark})*+{mark}"


@cache
def _pattern(dialect: Dialect) -> re.Pattern[str]:
    among = dialect.among
    choices = {
        Kind.SKIPPED: {
            r"--[^\n]*": True,
            r"#[^\n]*": among("mysql", "bigquery"),
            r"//[^\n]*": among("snowflake"),
            r"/\*M?!\d*|\*/": among("mysql"),  # MySQL runs what is in such a comment.
        },
        Kind.COMMENT: {r"/\*": True},
        Kind.STRING: {
            r"[rR]?(?:'''.*?'''|\"\"\".*?\"\"\")": among("bigquery"),
            r"[nN]?[qQ]'(?:\[.*?\]|\{.*?\}|\(.*?\)|<.*?>|(?P<mark>\S).*?(?P=mark))'": among("oracle"),
            r"(?P<tag>\$(?:[^\W\d]\w*)?\$).*?(?P=tag)": not among("mysql", "tsql", "oracle"),
            "[eE]" + _between("'", backslashes=True): among("postgres", "duckdb"),
            "[nN]?" + _between("'", backslashes=has_backslash_escapes(dialect)): True,
            _between('"', backslashes=True): among(*_LIKE_MYSQL),
        },
        Kind.QUOTED: {
            _between('"', backslashes=False): True,
            _between("`", backslashes=False): True,
            r"\[(?:[^\]\n]|\]\])*+\]": among("tsql", "sqlite"),
        },
        Kind.PLACEHOLDER: {_PLACEHOLDER: True},
        Kind.WORD: {
            r"file://[^\s;]+": among("snowflake"),
            r"[\w@#][\w@#$]*": not among("mysql"),
            r"@*\w+(?:\$\w+)*": True,
        },
        Kind.UNCLOSED: {"['\"`]": True},
        Kind.MARK: {".": True},
    }
    groups = (
        f"(?P<{kind.name}>{'|'.join(form for form, applies in forms.items() if applies)})"
        for kind, forms in choices.items()
    )
    return re.compile(rf"[\s\ufeff]*+(?:{_USUAL}|{'|'.join(groups)}|\Z)", re.DOTALL)
