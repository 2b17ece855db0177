"""Parsing each file with sqlglot in pure Python, and working out no lineage. Usage: sql_floor.py FOLDER."""

import gc
import sys
from importlib import machinery
from pathlib import Path


def pass_over_compiled_sqlglot(folder):
    """Its compiled modules lie beside their sources, and would be imported first."""
    if "sqlglot" not in Path(folder).parts:
        raise ImportError
    return machinery.FileFinder(folder, (machinery.SourceFileLoader, machinery.SOURCE_SUFFIXES))


if __name__ == "__main__":
    sys.path_hooks.insert(0, pass_over_compiled_sqlglot)
    import sqlglot

    assert sqlglot.parser.__file__.endswith(".py")
    gc.disable()
    for file in sorted(Path(sys.argv[1]).glob("*.sql")):
        sqlglot.parse(file.read_text(), read="postgres")
