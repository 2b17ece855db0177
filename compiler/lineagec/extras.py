"""Optional dependencies."""

from importlib.util import find_spec

from lineagec.errors import UsageError

_MODULES = {
    "sql": "sqlglot",
    "sheets": "python_calamine",
    "database": "sqlalchemy",
    "publish": "httpx",
    "lsp": "pygls",
}


def require_extra(extra: str) -> None:
    """Call this before importing what needs the extra."""
    if find_spec(_MODULES[extra]) is None:
        raise UsageError(f"this needs the extra `{extra}`: pip install 'lineagec[{extra}]'")
