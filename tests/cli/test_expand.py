import pytest

from tests.support.workspace import tidy

FILES = {
    "nodes.lineage": """
        resource db {
          levels = [Schema, Table, Column]
          s/a (id, first, last, status, spare)
          s/lonely (id)
          t/a (id, name, loaded, orphan)
          u/other (x)
        }
    """,
    "flows.lineage": """
        db/s -> db/t by name {
          name <- first, last = concat
          loaded = "now()"
          filter status
        }
        db/s/lonely -filter-> db/u/other by whole
    """,
}
FIRST = """
    flows.lineage:1
    /db/s/a -> /db/t/a by name
      id          -> id
      first, last -> name  = concat
      (generated) -> loaded  = now()
      filter: status
      unmatched sources: spare
      unmatched targets: orphan

    flows.lineage:1
      unpaired tables: /db/s/lonely
"""
SECOND = """
    flows.lineage:6
    /db/s/lonely -filter-> /db/u/other by whole
      lonely -> other
"""


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ([], FIRST + SECOND),
        (["flows.lineage"], FIRST + SECOND),
        (["flows.lineage:3"], FIRST),
        (["flows.lineage:6"], SECOND),
        (["nodes.lineage"], ""),
        (
            ["--filter", "^(FIRST|spare)$"],
            "flows.lineage:1\n/db/s/a -> /db/t/a by name\n"
            "  first, last -> name  = concat\n  unmatched sources: spare\n",
        ),
    ],
)
def test_expand(workspace, arguments, expected):
    result = workspace.write(FILES).run("expand", *arguments)
    assert (result.exit_code, result.stdout) == (0, tidy(expected))


def test_an_empty_flow_shows_both_sides(workspace):
    result = workspace.write({**FILES, "flows.lineage": "db/s/lonely -> db/u/other"}).run("expand")
    assert result.exit_code == 1
    assert result.stdout.splitlines()[2:] == ["  unmatched sources: id", "  unmatched targets: x"]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [(["--filter", "("], "not a regular expression"), (["nodes.lineage:2"], "has no flow")],
)
def test_wrong_usage(workspace, arguments, words):
    result = workspace.write(FILES).run("expand", *arguments)
    assert result.exit_code == 2
    assert words in result.stderr
