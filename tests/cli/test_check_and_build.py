import json
import re
from pathlib import Path

import pytest

from lineagec.cli import COMMANDS

NODES = "resource db {\n  levels = [Table, Column]\n  a (x)\n  b (x, y)\n}\n"
WARNING = NODES + "db/a -> db/b"
ERROR = NODES + "db/aa -> db/b"


@pytest.mark.parametrize("command", ["check", "build"])
@pytest.mark.parametrize(
    ("source", "flags", "status"),
    [(NODES, ["--strict"], 0), (WARNING, [], 0), (WARNING, ["--strict"], 1), (ERROR, [], 1)],
)
def test_exit_status(workspace, command, source, flags, status):
    assert workspace.write({"p.lineage": source}).run(command, *flags).exit_code == status
    assert Path("build").exists() == (command == "build" and status == 0)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["check", "nowhere"], "there is no file or folder nowhere"),
        (["check", "--env", "prod"], "there is no environment `prod`"),
        (["check", "--var", "host"], "expected NAME=VALUE"),
        (["build", "--target", "omf"], "'omf' is not one of"),
        (["build", "--connection", "../x"], "cannot name a connection"),
        (["build", "-o", "p.lineage/out"], "cannot write to p.lineage/out"),
    ],
)
def test_wrong_usage_exits_2_and_says_why(workspace, arguments, words):
    result = workspace.write({"p.lineage": NODES}).run(*arguments)
    assert result.exit_code == 2
    assert words in result.stderr


def test_build_ends_with_a_summary(workspace):
    workspace.run("init")
    assert workspace.run("build").stdout.splitlines() == [
        "Built 1 source file: no findings.",
        "  build/project.zip        18 nodes, 9 edges",
        "  build/project.input.zip  11 nodes, 6 edges, 3 links",
        "  build/project.omd.json   18 nodes, 9 edges, 1 canvas",
    ]


def test_json_is_alone_on_standard_output(workspace):
    result = workspace.write({"sub/p.lineage": WARNING}).run("build", "--format", "json")
    (finding,) = json.loads(result.stdout)["findings"]
    assert [finding[key] for key in ("code", "severity", "file", "line", "column")] == [
        *["unmapped-column", "warning", "sub/p.lineage", 4, 3]
    ]


def test_check_reports_on_its_path_alone_and_build_on_everything(workspace):
    workspace.write({"lineagec.yaml": "", "a/p.lineage": NODES, "b/p.lineage": "db/aa -> db/b"})
    statuses = [
        workspace.run(*arguments).exit_code for arguments in (["check", "a"], ["check", "b"], ["build", "a"])
    ]
    assert statuses == [0, 1, 1]


def test_the_default_output_is_never_written_through_a_link(workspace, tmp_path):
    (tmp_path / "elsewhere").mkdir()
    Path("build").symlink_to(tmp_path / "elsewhere")
    assert workspace.write({"p.lineage": NODES}).run("build").exit_code == 2
    assert list((tmp_path / "elsewhere").iterdir()) == []


@pytest.mark.parametrize("command", COMMANDS)
def test_each_command_has_help_with_an_example(workspace, command):
    assert f"Example: lineagec {command}" in workspace.run(command, "--help").stdout


def test_help_lists_each_command_once_under_its_purpose(workspace):
    shown = workspace.run("--help").stdout

    assert re.findall(r"^  ([a-z]+)  ", shown, re.MULTILINE) == list(COMMANDS)
    assert re.search(r"Review and audit:\n  diff +Show what changed", shown)
