"""Two versions of a project, in folders or in a real git repository."""

import json
import re

from lineagec.analysis.diff.base import Base
from lineagec.analysis.diff.review import Review
from lineagec.diagnostics.findings import has_errors
from tests.support.git import commit_all
from tests.support.memory import compile_files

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


def review(base, head):
    """The diff of two sources in memory, which must have no errors."""
    before, after = (compile_files({"a.lineage": source}) for source in (base, head))
    assert not has_errors(before.findings + after.findings), before.findings + after.findings
    return Review(Base("base", before.build), after)


def page_data(page):
    return json.loads(re.search(r'>(\{"title":.*?)</script>', page)[1])


def page_marks(page):
    """The status and changes of the marked nodes, by path, and of the marked edges, by ends and type."""
    data = page_data(page)
    nodes, edges, path = data["nodes"], data["edges"], {-1: ""}
    for node, (name, parent) in enumerate(zip(nodes["name"], nodes["parent"], strict=True)):
        path[node] = f"{path[parent]}/{nodes['segment'].get(str(node), name)}"
    assert len(set(path.values())) == len(path)
    types = [edges["type"]["pool"][position] for position in edges["type"]["positions"]]
    keys = list(zip(map(path.get, edges["source"]), map(path.get, edges["target"]), types, strict=True))
    return tuple(
        {named[index]: (mark["status"], mark["changes"]) for index, mark in data["marks"][part]}
        for part, named in (("nodes", path), ("edges", keys))
    )


def paths(items):
    return [item["path"] for item in items]
