import pytest

from tests.support.workspace import tidy

SOURCE = """
    resource db {
      levels = [Table, Column]
      zoo as z external (name: text, Email)
      arc
    }
    z -> db/arc by copy
"""


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        (
            [],
            """
            db [db] layer Physical
            ├── zoo [Table] external
            │   ├── name [Column] text
            │   └── Email [Column]
            └── arc [Table]
                ├── name [Column] text
                └── Email [Column]
            """,
        ),
        (
            ["--find", "MAIL", "--sort"],
            """
            db [db] layer Physical
            ├── arc [Table]
            │   └── Email [Column]
            └── zoo [Table] external
                └── Email [Column]
            """,
        ),
        (["z/name"], "/db/zoo/name [Column] text\n"),
        (["--find", "nothing"], ""),
    ],
)
def test_tree(workspace, arguments, expected):
    result = workspace.write({"p.lineage": SOURCE}).run("tree", *arguments)
    assert (result.exit_code, result.stdout) == (0, tidy(expected))


def test_a_misspelled_reference_gets_a_hint(workspace):
    result = workspace.write({"p.lineage": SOURCE}).run("tree", "db/zo")
    assert result.exit_code == 2
    assert "there is no `zo` in `/db`; did you mean `zoo`?" in result.stderr


def test_with_errors_it_shows_what_it_can_and_exits_1(workspace):
    result = workspace.write({"p.lineage": SOURCE, "q.lineage": "z -> nowhere"}).run("tree")
    assert result.exit_code == 1
    assert "zoo [Table]" in result.stdout
    assert "error[unknown-node]" in result.stderr


def test_a_name_cannot_steer_the_terminal(workspace):
    result = workspace.write({"p.lineage": SOURCE.replace("Email", '"\\u{1b}[2J"')}).run("tree", "z")
    assert "\\x1b[2J [Column]" in result.stdout
