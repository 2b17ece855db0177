from lineagec.lsp.projects import OpenProject, project_around
from lineagec.project.load import Options


def test_only_the_changed_file_is_parsed_again(workspace):
    workspace.write({"a.lineage": "resource Filesystem { h/a.csv (x) }", "b.lineage": ""})
    project = OpenProject(project_around(workspace.root / "a.lineage", []), Options())
    before = list(project.index().documents.values())
    project.update({workspace.root / "b.lineage": "alias a = Filesystem/h"})
    after = list(project.index().documents.values())
    assert [old is new for old, new in zip(before, after, strict=True)] == [True, False]


def test_a_new_file_does_not_misplace_the_findings_of_later_ones(workspace):
    workspace.write({"b.lineage": "x ->"})
    project = OpenProject(project_around(workspace.root / "b.lineage", []), Options())
    project.index()
    project.update({workspace.root / "a.lineage": ""})
    assert [each.location.file for each in project.index().compilation.findings] == ["b.lineage"]


def test_a_project_is_marked_by_its_settings_or_else_by_the_editors_folder(workspace):
    root = workspace.write({"one/lineagec.yaml": "", "one/deep/a.lineage": "", "two/a.lineage": ""}).root
    assert project_around(root / "one/deep/a.lineage", [root]).root == root / "one"
    assert project_around(root / "two/unsaved/a.lineage", [root]).root == root
    assert project_around(root / "two/a.lineage", []).root == root / "two"
