import subprocess
import sys

import pytest


@pytest.mark.parametrize(
    ("module", "extra", "command"),
    [
        ("sqlglot", "sql", "import sql in.sql --dialect postgres --into /PostgreSQL/h/d/s -o out"),
        ("sqlglot", "sql", "import dbt in.sql -o out"),
        ("python_calamine", "sheets", "import sheet in.xlsx -o out"),
        ("sqlalchemy", "database", "import database env:URL --into /a/b -o out"),
        ("httpx", "publish", "publish manta"),
        ("pygls", "lsp", "lsp"),
    ],
)
def test_a_missing_extra_names_the_install_command(workspace, monkeypatch, module, extra, command):
    monkeypatch.setitem(sys.modules, module, None)
    result = workspace.write({"in.sql": "", "in.xlsx": b"PK\x03\x04"}).run(*command.split())
    assert result.exit_code == 2
    assert f"pip install 'lineagec[{extra}]'" in result.stderr


def test_every_command_loads_with_no_extra():
    program = """
import sys
sys.modules.update(dict.fromkeys("sqlglot platformdirs python_calamine sqlalchemy httpx pygls".split()))
from lineagec.cli import cli
for arguments in (["--help"], ["import", "--help"]):
    cli(arguments, standalone_mode=False)
"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert done.stderr == ""
    assert "drift" in done.stdout
