"""Two versions of a project, in folders or in a real git repository."""

import json
import os
import subprocess

SHOP = """
resource DB[PostgreSQL] {
  host/db/s as s {
    raw (id, name, status)
    clean (id, name)
  }
}
resource Reports[Custom Reports] {
  bi/Sales as bi {
    Board (name)
  }
}
s/raw -> s/clean by name
s/clean -> bi/Board by name
"""
S = "/DB/host/db/s"
BOARD = "/Reports/bi/Sales/Board"


def git(*arguments, cwd=None):
    """With none of the machine's own configuration."""
    environment = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    environment |= {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
    command = ["git", "-c", "user.name=test", "-c", "user.email=test@example.com", *map(str, arguments)]
    return subprocess.run(
        command, cwd=cwd, env=environment, check=True, capture_output=True, text=True
    ).stdout.strip()


def commit(workspace, files=()):
    if not (workspace.root / ".git").exists():
        git("init", "-b", "main", cwd=workspace.root)
    workspace.write(dict(files))
    git("add", "--all", cwd=workspace.root)
    git("commit", "--allow-empty", "-m", "change", cwd=workspace.root)
    return git("rev-parse", "HEAD", cwd=workspace.root)


def diff(workspace, base, head, *arguments):
    """Each version is the text of one source, or files by name."""
    for folder, version in (("base", base), ("head", head)):
        files = {"a.lineage": version} if isinstance(version, str) else version
        workspace.write({f"{folder}/{name}": text for name, text in files.items()})
    return workspace.run("diff", "head", "--against", "base", *arguments)


def report(workspace, base, head, *arguments):
    result = diff(workspace, base, head, "--format", "json", *arguments)
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout)


def paths(items):
    return [item["path"] for item in items]
