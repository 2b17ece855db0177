import json

import pytest

SOURCE = """
resource R {
  levels = [Table, Column]
  raw (id, status, spare)
  clean (id, stamp, forgotten)
}
resource J {
  levels = [Job, Field]
  job
}
R/raw -> R/clean via J/job by name {
  stamp = "now()"
  filter status
}
"""


def tables(workspace, source):
    report = json.loads(workspace.write({"a.lineage": source}).run("coverage", "--format", "json").stdout)
    return {table.pop("path"): table for table in report["tables"]}


@pytest.mark.parametrize("source", [SOURCE, SOURCE.replace(" via J/job", "")], ids=["via", "direct"])
def test_each_column_is_accounted_for(workspace, source):
    raw, clean = tables(workspace, source).values()
    assert (raw["source"], raw["unused"]) == (True, ["spare"])
    assert clean == {
        "source": False,
        "fed": ["id"],
        "generated": ["stamp"],
        "unfed": ["forgotten"],
        "unused": ["id", "stamp", "forgotten"],
    }


@pytest.mark.parametrize(("least", "status"), [("66.6", 0), ("66.7", 1), ("101", 2), ("nan", 2)])
def test_fail_under(workspace, least, status):
    result = workspace.write({"a.lineage": SOURCE}).run("coverage", "--fail-under", least)
    assert result.exit_code == status
    assert ("66.6% covered: 2 of 3 columns" in result.stdout) == (status != 2)


@pytest.mark.parametrize(("external", "source"), [("", False), ("external", True)])
def test_a_table_without_edges_is_a_gap_unless_it_is_external(workspace, external, source):
    found = tables(workspace, f"resource Filesystem {external} {{\n  host/a.csv (id)\n}}")
    assert found["/Filesystem/host/a.csv"]["source"] is source


def test_an_edge_between_whole_tables_uses_every_column_and_feeds_none(workspace):
    raw, clean = tables(workspace, SOURCE.partition("R/raw ->")[0] + "R/raw -> R/clean by whole").values()
    assert (raw["unused"], clean["source"], len(clean["unfed"])) == ([], False, 3)


def test_errors_in_the_sources_fail_it(workspace):
    assert workspace.write({"a.lineage": SOURCE + "R/raw -> nowhere"}).run("coverage").exit_code == 1


def test_a_table_that_a_flow_misses_is_no_source(workspace):
    source = """
    resource R {
      levels = [Table, Column]
      raw (id)
      hit (id)
      missed (key)
      report (key)
    }
    R/raw -> R/hit, R/missed
    R/missed -> R/report
    """
    assert tables(workspace, source)["/R/missed"]["source"] is False
    assert "66.6% covered: 2 of 3 columns" in workspace.run("coverage").stdout
