import csv
import io
import json
import re

import pytest

from lineagec.diagnostics.wording import printable
from tests.support.ci import workflow_commands
from tests.support.mermaid import parse_mermaid

SOURCE = """\
resource R {
  levels = [Table, Column]
  a (id, status)
  b (id)
  c (id)
}
R/a -> R/b by none {
  id <- id = "-id"
  filter status
}
R/b -> R/c
R/c/id -> R/b/id
"""
AWKWARD = '=x"] --> <b>`y` \\ &lt; ##[error]z\n::error::w'


@pytest.fixture
def impact(workspace):
    workspace.write({"a.lineage": SOURCE})
    return lambda *arguments: workspace.run("impact", *arguments).stdout


@pytest.fixture
def awkward(workspace):
    columns = {AWKWARD: {"from": "id", "logic": AWKWARD}}
    source = {"flows": [{"from": "R/c", "to": "R/d", "map": "copy", "columns": columns, "filter": "id"}]}
    source["resources"] = {"R": {"nodes": {"d": {}}}}
    workspace.write({"b.lineage.yaml": json.dumps(source)})


def chain(length, stem="c"):
    columns = ", ".join(f"{stem}{number}" for number in range(length + 1))
    flows = "".join(f"R/t/{stem}{number} -> R/t/{stem}{number + 1}\n" for number in range(length))
    return f"resource R {{\n  levels = [Table, Column]\n  t ({columns})\n}}\n{flows}"


def test_the_tree_shows_logic_and_lines_and_ends_at_a_cycle(impact):
    assert impact("R/a").splitlines() == [
        "/R/a/id",
        "└── /R/b/id  = -id  a.lineage:8",
        "    └── /R/c/id  a.lineage:11",
        "        └── /R/b/id  a.lineage:12  (followed elsewhere)",
        "/R/a/status",
        "└── /R/b/id  (filter)  a.lineage:9  (followed elsewhere)",
        "2 nodes downstream.",
    ]


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ("R/a/status", ["/R/b/id", "/R/c/id"]),
        ("R/a/status --no-filters", []),
        ("R/a/id . --depth 1", ["/R/b/id"]),
        ("R/c --upstream", ["/R/b/id", "/R/a/id", "/R/a/status"]),
        ("R/c --upstream --no-filters", ["/R/b/id", "/R/a/id"]),
    ],
)
def test_json_lists_each_node_once_the_nearest_first(impact, arguments, expected):
    nodes = json.loads(impact(*arguments.split(), "--format", "json"))["nodes"]
    assert [node["path"] for node in nodes] == expected


def test_a_depth_that_hides_something_says_so(impact):
    assert "more beyond" in impact("R/a", "--depth", "2")
    assert "more beyond" not in impact("R/a", "--depth", "3")


def test_an_edge_between_whole_tables_is_followed_from_a_column(workspace, impact):
    workspace.write({"a.lineage": SOURCE.partition("R/a ->")[0] + "R/a -> R/b by whole\nR/b -> R/c"})
    assert "└── /R/c/id  (by way of /R/b/id)" in impact("R/a/id")
    assert "└── /R/a  (by way of /R/b)" in impact("R/c/id", "--upstream")


def test_a_long_chain_is_drawn_whole_without_long_lines(workspace, impact):
    workspace.write({"a.lineage": chain(1200)})
    lines = impact("R/t/c0").splitlines()
    assert sum("└──" in line for line in lines) == 1200
    assert max(map(len, lines)) < 160


def test_no_csv_cell_is_a_formula(impact):
    assert list(csv.reader(io.StringIO(impact("R/a/id", "--depth", "1", "--format", "csv")))) == [
        ["source", "target", "type", "depth", "logic", "file", "line"],
        ["/R/a/id", "/R/b/id", "DIRECT", "1", "'-id", "a.lineage", "8"],
    ]


@pytest.mark.usefixtures("awkward")
@pytest.mark.parametrize("name", ["text", "json", "csv", "mermaid", "dot"])
def test_no_name_forges_a_workflow_command(impact, name):
    text = impact("R/c", "--format", name)
    assert "error" in text
    assert workflow_commands(text) == []


@pytest.mark.usefixtures("awkward")
def test_a_name_stays_inside_its_dot_string(impact):
    outside_strings = re.sub(r'"(?:[^"\\]|\\.)*"', "", impact("R/c", "--format", "dot"))
    assert outside_strings.count("->") == len(json.loads(impact("R/c", "--format", "json"))["edges"])
    assert "error" not in outside_strings


@pytest.mark.usefixtures("awkward")
def test_mermaid_reads_awkward_names_and_what_was_cut_to_its_limits(workspace, impact):
    diagrams = [impact("R/c", "--format", "mermaid"), impact("R/d", "--format", "mermaid")]
    for length, stem in ((600, "c"), (300, "c" * 200)):
        workspace.write({"a.lineage": chain(length, stem), "b.lineage.yaml": ""})
        diagrams.append(impact(f"R/t/{stem}0", "--format", "mermaid"))

    named, lonely, many, long = parse_mermaid(*diagrams)
    assert len(named["arrows"]) == 6
    assert any(printable(AWKWARD) in label for _, _, label in named["arrows"])
    assert lonely == {"boxes": ["/R/d"], "arrows": []}
    assert (len(many["arrows"]), many["boxes"][-1].split(".")[0]) == (500, "100 more edges left out")
    assert 49_000 < len(diagrams[-1]) <= 50_000
    assert long["boxes"][-1].startswith(f"{300 - len(long['arrows'])} more edges")


def test_an_unknown_reference_gets_a_hint(workspace, impact):
    result = workspace.run("impact", "R/a/statu")
    assert result.exit_code == 2
    assert "did you mean `status`?" in result.stderr


def test_the_end_of_a_path_is_enough_if_one_node_has_it(impact):
    assert impact("a/status").startswith("/R/a/status\n")
    assert impact("a/status") == impact("status") == impact("/R/a/status")


@pytest.mark.parametrize(
    ("reference", "words"),
    [
        ("id", "`id` could be `/R/a/id`, `/R/b/id` or `/R/c/id`"),
        ("/a/status", "there is no resource `a`"),
        ("b/status", "there is no resource or alias `b`"),
        ('a/"', "is not a path"),
    ],
)
def test_an_ending_is_never_guessed(workspace, reference, words):
    result = workspace.write({"a.lineage": SOURCE}).run("impact", reference)
    assert result.exit_code == 2
    assert words in result.stderr


def test_an_alias_is_not_taken_for_the_table_of_that_name(workspace):
    workspace.write({"a.lineage": SOURCE, "b.lineage.yaml": "aliases: {a: /R/b}"})
    assert "there is no `status` in `/R/b`" in workspace.run("impact", "a/status").stderr
