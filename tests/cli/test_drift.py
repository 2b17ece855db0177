"""`import manta --external`, and `drift` against a later export."""

import json

import pytest

from tests.support.manta_rows import built_tables, csv_bytes, export_rows, warehouse

EXPORT = csv_bytes(export_rows(warehouse()))
OURS = """
    resource Filesystem {
      localhost/a.csv as file (id, name)
    }
    Oracle/ORCL/HR/A -> file
    """
NEW_COLUMN = b'"node","n","a","NEW","Column","o"\n'


@pytest.fixture
def project(workspace):
    workspace.write({"export.csv": EXPORT, "ours.lineage": OURS})
    selected = ["/Oracle/ORCL/HR/A", "Oracle/ORCL/HR/B"]
    result = workspace.run(
        "import", "manta", "export.csv", "-o", "scanned", "--external", "--select", *selected
    )
    assert result.exit_code == 0, result.output
    return workspace


def drift(workspace, export, *flags):
    result = workspace.write({"later.csv": export}).run("drift", "later.csv", "--format", "json", *flags)
    codes = sorted(finding["code"] for finding in json.loads(result.stdout)["findings"])
    assert result.exit_code == bool(codes)
    return codes


def test_a_pull_takes_the_chosen_subtrees_and_builds_none_of_their_attributes(project):
    shown = project.run("tree").stdout

    assert "B [View]" in shown
    assert "LOAD" not in shown
    assert built_tables(project, ".")["node_attribute"] == []


@pytest.mark.parametrize(
    ("old", "new", "codes"),
    [
        (b"", b"", []),
        (b'"B"', b'"C"', ["external-gone"]),
        (b'"A"', b'"C"', ["broken-flow", "external-gone"]),
        (b'"A"', b'"a"', ["broken-flow", "external-recased"]),
        (b'"Table"', b'"View"', ["broken-flow", "external-retyped"]),
        (b'"a","NAME"', b'"a","TITLE"', ["broken-flow", "external-children"]),
        (b'"layer"', NEW_COLUMN + b'"layer"', ["external-children"]),
        (b"NUMBER", b"DATE", ["external-attributes"]),
        (b'"ORDER","1"', b'"ORDER","2"', ["external-attributes"]),
    ],
)
def test_each_change_is_found(old, new, codes, project):
    assert drift(project, EXPORT.replace(old, new)) == codes


def test_an_edge_that_is_no_longer_stated_is_stale(project):
    loaded = csv_bytes(export_rows(built_tables(project, ".")))
    project.write({"repository/scanned.csv": EXPORT, "repository/ours.csv": loaded})
    assert project.run("drift", "repository").exit_code == 0

    result = project.write({"ours.lineage": OURS.replace("A -> file", "A/ID -> file/id")}).run(
        "drift", "repository"
    )

    assert result.output.count("error[stale-edge]") == 1
    assert "`/Oracle/ORCL/HR/A/NAME` to `/Filesystem/localhost/a.csv/name`, which" in result.output


def test_update_rewrites_the_pulled_files_alone(project):
    ours = (project.root / "ours.lineage").read_bytes()
    later = EXPORT.replace(b'"ORDER","1"', b'"ORDER","2"').replace(b'"Table"', b'"View"') + NEW_COLUMN

    assert drift(project, later, "--update") == []
    assert "NEW" in (project.root / "scanned/oracle-hr.lineage.yaml").read_text()
    assert (project.root / "ours.lineage").read_bytes() == ours


def test_update_does_not_lose_what_was_added_to_a_pulled_file(project):
    pulled = project.root / "scanned/oracle-hr.lineage.yaml"
    pulled.write_text(pulled.read_text() + "aliases: {hr: /Oracle/ORCL/HR}\n")

    assert project.run("drift", "export.csv", "--update").exit_code == 2
    assert "aliases" in pulled.read_text()


def test_update_does_not_let_two_pulls_write_one_new_file(workspace):
    def export(**schemas):
        paths = "\n".join(f"{db}/{name}/T (X)" for db, names in schemas.items() for name in names)
        workspace.write({"scanner/a.lineage": f"resource Oracle {{\n{paths}\n}}"})
        return csv_bytes(export_rows(built_tables(workspace, "scanner")))

    workspace.write({"export.csv": export(EU="A", US="B")})
    for path in ("/Oracle/EU", "/Oracle/US"):
        result = workspace.run("import", "manta", "export.csv", "-o", "p", "--external", "--select", path)
        assert result.exit_code == 0, result.output

    result = workspace.write({"later.csv": export(EU="AC", US="BC")}).run(
        "drift", "later.csv", "p", "--update"
    )

    assert result.exit_code == 2, result.output
    assert "two pulls would write p/oracle-c.lineage.yaml" in result.stderr
    assert not (workspace.root / "p/oracle-c.lineage.yaml").exists()


def test_a_stale_edge_from_a_column_to_itself_is_found(project):
    tables = built_tables(project, ".")
    column = next(key for key, _, name, *_ in tables["node"] if name == "id")
    tables["edge"].append(["loop", column, column, "DIRECT", ""])
    project.write({"repository/scanned.csv": EXPORT, "repository/ours.csv": csv_bytes(export_rows(tables))})

    assert "a.csv/id` to `/Filesystem/localhost/a.csv/id`, which" in project.run("drift", "repository").output


def test_a_node_that_only_a_link_names_has_no_type_to_differ_in(project):
    links = csv_bytes([["/Oracle/ORCL/HR/A/ID", "/Oracle/ORCL/HR/B/name"]])
    project.write({"later/links.csv": links, "later/rest.csv": EXPORT.replace(b'"b","NAME"', b'"p","NAME"')})

    output = project.run("drift", "later").output

    assert (output.count("error["), output.count("error[external-recased]")) == (1, 1)
