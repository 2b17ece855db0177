"""The target `sheet`."""

import csv
import re
from pathlib import Path

import pytest

from tests.support.round_trips import PROJECTS, graph_of, lineage, logic, project_folder, succeed

SHEET = Path("out/c.mapping.csv")


def build(workspace, folder):
    return succeed(workspace, "build", folder, "--target", "sheet", "--connection", "c", "-o", "out")


@pytest.mark.parametrize("name", PROJECTS)
def test_it_imports_back(workspace, name):
    before = graph_of(folder := project_folder(workspace, name))
    build(workspace, folder)
    assert "no findings" in succeed(workspace, "import", "sheet", SHEET, "-o", "back")
    after = graph_of("back")
    assert (lineage(after), logic(after)) == (lineage(before), logic(before))
    assert lineage(after)


def test_no_cell_is_a_formula(workspace):
    build(workspace, project_folder(workspace, "awkward"))
    with SHEET.open(encoding="utf-8-sig", newline="") as file:
        cells = [cell for row in csv.reader(file) for cell in row]
    assert "'=1+1" in cells
    assert [cell for cell in cells if re.match(r"\s*[-=+@]", cell)] == []


def test_a_name_edited_without_its_path_is_reported(workspace):
    build(workspace, project_folder(workspace, "contact-yaml"))
    SHEET.write_bytes(SHEET.read_bytes().replace(b'"first_name"', b'"nick"'))
    assert "differ from its lineage path" in succeed(workspace, "import", "sheet", SHEET, "-o", "back")
    assert not any("first_name" in line for line in lineage(graph_of("back")))


def test_what_is_left_out_is_counted(workspace):
    source = """
        resource Kafka {
          c/a (id)
          c/b (id)
          c/alone (id)
        }
        Kafka/c/a -> Kafka/c/b
        """
    assert "leaves out 1 table" in build(workspace.write({"p.lineage": source}), ".")
