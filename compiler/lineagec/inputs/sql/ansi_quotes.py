"""MySQL's mode ANSI_QUOTES, in which "a" is a name. In its usual mode, and to the parser, it is a string."""

import re

from lineagec.inputs.sql.dialects import DIALECTS
from lineagec.inputs.sql.tokens import tokens_from

_SETS_MODE = re.compile(r"sql_mode\s*:?=\s*(?:(?P<saved>@\w+)|(?P<modes>[^;$/]*))", re.IGNORECASE)
_ANSI_MODE = re.compile(r"\b(?:ANSI|ANSI_QUOTES|ORACLE|MSSQL|DB2|POSTGRESQL|MAXDB)\b", re.IGNORECASE)


def with_backticks(sql: str, *, ansi_quotes: bool = False) -> str:
    """Put backticks round each name in double quotes. The mode starts as given, and follows the script."""
    if '"' not in sql or not (ansi_quotes or _SETS_MODE.search(sql)):
        return sql
    pieces, position, earlier, modes_end = [], 0, ansi_quotes, 0
    for token in tokens_from(sql, 0, DIALECTS["mysql"]):
        if token.word.lstrip("@") == "SQL_MODE" and token.word != "@SQL_MODE":
            if setting := _SETS_MODE.match(sql, token.end - len("sql_mode")):
                # A dump saves the mode in a variable before it sets one, and restores it afterwards.
                now = earlier if setting["saved"] else _is_ansi(setting["modes"], ansi_quotes)
                earlier, ansi_quotes, modes_end = ansi_quotes, now, setting.end()
        elif ansi_quotes and token.text.startswith('"') and token.start >= modes_end and len(token.text) > 1:
            name = token.text[1:-1].replace('""', '"').replace("`", "``")
            pieces += [sql[position : token.start], f"`{name}`"]
            position = token.end
    return "".join([*pieces, sql[position:]])


def _is_ansi(modes: str, was_ansi: bool) -> bool:
    """The modes may be a list, or be made from the present ones with CONCAT or REPLACE."""
    names_it, words = bool(_ANSI_MODE.search(modes)), modes.upper()
    if "REPLACE" in words:
        return was_ansi and not names_it
    return names_it or (was_ansi and "SQL_MODE" in words)
