"""The SQL of hooks. A manifest keeps their Jinja, of which only the names of relations are filled in."""

import re
from collections.abc import Iterator

from lineagec.inputs.dbt.manifest import DbtNode, DbtProject
from lineagec.inputs.sql.changes import Alteration, Drop
from lineagec.inputs.sql.ddl import Remark
from lineagec.inputs.sql.dialects import Dialect
from lineagec.inputs.sql.loads import Store
from lineagec.inputs.sql.reporting import UnreadableError
from lineagec.inputs.sql.script import split
from lineagec.inputs.sql.statements import Switch, read_statement
from lineagec.inputs.sql.tokens import Kind, tokens_from

_HARMLESS = (Remark, Switch, Alteration, Drop, Store)
_EXPRESSION = re.compile(r"\{\{-?([^{}]*?)-?\}\}")
_CALL = re.compile(r"""(ref|source)\((?:['"](\w+)['"],)?['"](\w+)['"]\)""")
_PARTS = {"this.database": 0, "this.schema": 1, "this.identifier": 2, "this.table": 2, "this.name": 2}


def writing_hooks(project: DbtProject, dialect: Dialect) -> Iterator[tuple[str, list[str]]]:
    """Each text once, with the nodes that run it: one hook is often set for a whole folder."""
    owners: dict[str, dict[str, None]] = {}
    for owner, text in project.hooks:
        owners.setdefault(text, {})[owner] = None
    return ((text, list(names)) for text, names in owners.items() if _may_write(text, dialect))


def _may_write(hook: str, dialect: Dialect) -> bool:
    try:
        contents = [each for tokens in split(hook, dialect) for each in read_statement(tokens, dialect)]
    except (UnreadableError, RecursionError):  # Such as the call of a macro.
        return True
    return any(not isinstance(each, _HARMLESS) for each in contents)


def rendered(hook: str, owner: str, project: DbtProject, dialect: Dialect) -> str | None:
    """Return None if Jinja is left outside the strings, or if a string that holds some may be run."""
    this = project.nodes.get(owner)

    def filled(found: re.Match[str]) -> str:
        expression = "".join(found[1].split())
        if this and expression in _PARTS:
            return this.parts[_PARTS[expression]]
        node = this if expression == "this" else _referred_to(expression, project)
        return (node and node.relation) or found[0]

    text = _EXPRESSION.sub(filled, hook)
    tokens = list(tokens_from(text, 0, dialect))
    runs_text = any(token.word in ("EXEC", "EXECUTE", "DO") for token in tokens)
    code = "".join(token.text for token in tokens if runs_text or token.kind is not Kind.STRING)
    return None if re.search(r"\{[{%#]", code) else text


def _referred_to(expression: str, project: DbtProject) -> DbtNode | None:
    if not (call := _CALL.fullmatch(expression)):
        return None
    function, qualifier, name = call.groups()
    found = [
        node
        for node in project.nodes.values()
        if node.name == name
        and (node.kind == "source") == (function == "source")
        and qualifier in (None, *node.id.split(".")[-2:-1])
    ]
    return found[0] if len(found) == 1 else None
