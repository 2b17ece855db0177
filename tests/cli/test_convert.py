import pytest

from lineagec.syntax.printers import SYNTAXES
from tests.support.manta_rows import built_tables
from tests.support.workspace import copy_example

ANCHORED = """
    x-columns: &columns [id]  # shared
    resources:
      Filesystem:
        nodes: {host/a.csv: *columns, "host/b #1.csv": *columns}
    """


@pytest.mark.parametrize("syntax", SYNTAXES)
def test_a_converted_project_builds_the_same(syntax, workspace):
    project = copy_example("retail", workspace.root / "retail")
    before = built_tables(workspace, project)
    for path in sorted(project.rglob("*.lineage*")):
        result = workspace.run("convert", path, "--to", syntax)
        assert result.exit_code == 0, result.output
        path.unlink()
        path.with_name(path.name.partition(".")[0] + SYNTAXES[syntax].suffix).write_bytes(result.stdout_bytes)

    assert built_tables(workspace, project) == before


def test_it_says_what_is_lost(workspace):
    result = workspace.write({"a.lineage.yaml": ANCHORED}).run("convert", "a.lineage.yaml", "--to", "grammar")

    assert "host/a.csv (id)" in result.stdout
    assert "loses 1 comment and 1 anchor" in result.stderr


def test_a_file_that_cannot_be_read_whole_is_not_converted(workspace):
    result = workspace.write({"a.lineage.yaml": "resorces: {}"}).run(
        "convert", "a.lineage.yaml", "--to", "grammar"
    )

    assert (result.exit_code, result.stdout) == (1, "")


def test_a_conversion_that_changes_the_graph_is_refused(workspace, monkeypatch):
    monkeypatch.setitem(
        SYNTAXES, "grammar", SYNTAXES["grammar"]._replace(print=lambda _: "resource Filesystem\n")
    )

    result = workspace.write({"a.lineage.yaml": ANCHORED}).run("convert", "a.lineage.yaml", "--to", "grammar")

    assert (result.exit_code, result.stdout) == (2, "")
