"""Optional dependencies."""

import shlex
import sys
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
        # lineagec is on no index, so only the pip of the Python that has it can look up its extras.
        command = shlex.join([sys.executable, "-m", "pip", "install", f"lineagec[{extra}]"])
        raise UsageError(f"this needs the extra `{extra}`: {command}")
