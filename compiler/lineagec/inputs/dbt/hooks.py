"""Hooks are kept as Jinja, not as the SQL that ran, so those that may write data are reported."""

from collections.abc import Iterator

from lineagec.inputs.dbt.manifest import DbtProject
from lineagec.inputs.sql.ddl import Definition, Parsed
from lineagec.inputs.sql.dialects import Dialect
from lineagec.inputs.sql.reporting import UnreadableError
from lineagec.inputs.sql.script import split
from lineagec.inputs.sql.statements import read_statement


def writing_hooks(project: DbtProject, dialect: Dialect) -> Iterator[tuple[str, list[str]]]:
    """Each text once, with the nodes that run it: one hook is often set for a whole folder."""
    owners: dict[str, dict[str, None]] = {}
    for owner, text in project.hooks:
        owners.setdefault(text, {})[owner] = None
    return ((text, list(names)) for text, names in owners.items() if _may_write(text, dialect))


def _may_write(hook: str, dialect: Dialect) -> bool:
    try:
        contents = [read_statement(tokens, dialect) for tokens in split(hook, dialect)]
    except (UnreadableError, RecursionError):  # Such as the call of a macro.
        return True
    return any(isinstance(each, Definition | Parsed) for each in contents)
