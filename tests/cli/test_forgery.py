"""No name can forge a workflow command or a terminal escape, whichever command prints it."""

import pytest

NAME = '"::error::a ##[error]b \\u{1b}[2J\\u{a}::warning::c"'
SOURCE = f"""
resource {NAME} {{
  levels = [Table, Column]
  {NAME} as a ({NAME})
  b ({NAME}, unfed, "##[x")
}}
a -> {NAME}/b (logic = {NAME})
"""


@pytest.mark.parametrize(
    "command",
    [
        "check",
        "check --format json",
        "build",
        "tree",
        "expand",
        "impact a",
        "coverage",
        "diff --against ../base",
        "diff --against ../base --format json",
        "diff --against ../base --format markdown",
    ],
)
def test_names_stay_text(workspace, command):
    workspace.write({"::error::##[x].lineage": SOURCE, "../base/p.lineage": ""})
    result = workspace.run(*command.split())
    assert result.exit_code == 0
    assert "error" in result.output
    assert "##[" not in result.output
    assert "\x1b" not in result.output
    assert [line for line in result.output.splitlines() if line.lstrip().startswith("::")] == []
