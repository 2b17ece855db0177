"""Two versions of a project, in folders or in a real git repository."""

import json

from tests.support.git import commit_all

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


def commit(workspace, files=()):
    workspace.write(dict(files))
    return commit_all(workspace.root)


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
