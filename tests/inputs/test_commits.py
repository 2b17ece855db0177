"""`diff` reads inputs from the commit."""

import json
from pathlib import Path

import pytest

from lineagec.cli import cli
from tests.support.git import commit_all

SETTINGS = "inputs: [{sql: ../sql, dialect: postgres, into: /PostgreSQL/h/d/s}]\n"
VIEW = "create view v as\nselect id,\n  mail\nfrom t;\n"
EXPORT = "resource Filesystem { h/o.csv as o (id, mail) }\n/PostgreSQL/h/d/s/v -> o\n"
FORMATS = next(each.type.choices for each in cli.get_command(None, "diff").params if "--format" in each.opts)


@pytest.fixture
def repository(workspace):
    files = {"sql/t.sql": "create table t (id int, mail text);", "sql/v.sql": VIEW}
    workspace.write({"p/lineagec.yaml": SETTINGS, "p/a.lineage": EXPORT, **files})
    commit_all(workspace.root)
    return workspace


def diff(workspace, *options):
    return workspace.run("diff", "p", "--against", "main", *options)


def test_moving_and_reformatting_sql_changes_nothing(repository):
    Path("sql/v.sql").unlink()
    repository.write({"sql/views/v.sql": f"-- Moved.\n{VIEW}".replace("\n", "\r\n")})
    assert diff(repository, "--fail-on", "change").exit_code == 0


def test_an_edited_line_is_cited_and_stops_the_gate(repository):
    repository.write({"sql/v.sql": VIEW.replace("  mail", "  null as mail")})
    result = diff(repository, "--format", "markdown", "--fail-on", "breaking")
    assert result.exit_code == 1
    assert "sql/v.sql:3" in result.stdout
    assert "o.csv/mail" in result.stdout


def test_a_deleted_file_is_still_in_the_commit(repository):
    Path("sql/v.sql").unlink()
    repository.write({"p/a.lineage": ""})
    assert diff(repository, "--fail-on", "breaking").exit_code == 1


def test_the_first_input_of_a_project_is_an_addition(repository):
    repository.write({"p/lineagec.yaml": "", "p/a.lineage": ""})
    commit_all(repository.root)
    repository.write({"p/lineagec.yaml": SETTINGS})
    assert [diff(repository, "--fail-on", gate).exit_code for gate in ("breaking", "change")] == [0, 1]


def manifest(select):
    model = {"name": "m", "resource_type": "model", "database": "d", "schema": "s", "compiled_code": select}
    model |= {"package_name": "p", "original_file_path": "m.sql"}
    metadata = {"adapter_type": "postgres", "project_name": "p"}
    return json.dumps({"metadata": metadata, "nodes": {"model.p.m": model}})


def dbt_repository(workspace, keys=""):
    settings = f"inputs: [{{dbt: ../target/manifest.json, into: /PostgreSQL/h{keys}}}]"
    workspace.write({".gitignore": "target*", "p/lineagec.yaml": settings})
    commit_all(workspace.root)
    now, earlier = manifest("select null as mail from a"), manifest("select mail from a")
    return workspace.write({"target/manifest.json": now, "target-base/manifest.json": earlier})


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize("keys", ["", ", base: ../target-absent/manifest.json"])
def test_an_ignored_input_with_no_base_is_said_first_not_to_be_compared(workspace, format, keys):
    result = diff(dbt_repository(workspace, keys), "--format", format)
    assert result.exit_code == 0
    assert "dbt: ../target/manifest.json" in "".join(result.output.splitlines()[:2])
    assert "dbt: ../target/manifest.json" in result.stdout.replace("\\/", "/")
    assert diff(workspace, "--format", format, "--fail-on", "breaking").exit_code == 2


def test_base_comes_from_the_commits_settings(workspace):
    dbt_repository(workspace, ", base: ../target-base/manifest.json")
    assert diff(workspace, "--fail-on", "change").exit_code == 1
    settings = Path("p/lineagec.yaml")
    settings.write_text(settings.read_text().replace("target-base", "target"))
    assert diff(workspace, "--fail-on", "change").exit_code == 1


def test_each_side_cites_its_own_version_of_a_model_that_is_longer_than_its_compiled_sql(workspace):
    earlier, now = "select id,\n  mail\nfrom a", "select id,\n  phone,\n  fax\nfrom a"
    dbt_repository(workspace.write({"m.sql": "{# A note. #}\n" * 5 + earlier}), ", base: ../target-base")
    workspace.write({"m.sql": "{# A note. #}\n" * 9 + now})
    workspace.write({"target/manifest.json": manifest(now), "target-base/manifest.json": manifest(earlier)})
    edges = json.loads(diff(workspace, "--format", "json").stdout)["edges"]
    assert [(each["file"], each["line"]) for each in edges["removed"]] == [("m.sql", 7)]
    assert sorted(each["line"] for each in edges["added"]) == [11, 12]


def test_a_manifest_with_base_may_move(workspace):
    dbt_repository(workspace, ", base: ../target-base/manifest.json")
    Path("target").rename("target-new")
    settings = Path("p/lineagec.yaml")
    settings.write_text(settings.read_text().replace("target/", "target-new/"))
    result = diff(workspace, "--fail-on", "change")
    assert result.exit_code == 1
    assert "partial" not in result.output


def test_an_ignored_file_in_a_folder_hides_no_change_to_the_others(repository):
    repository.write({".gitignore": "scratch.sql", "sql/scratch.sql": "select 1"})
    repository.write({"sql/v.sql": VIEW.replace("  mail", "  null as mail")})
    result = json.loads(diff(repository, "--format", "json").stdout)
    assert result["uncompared"] == ["sql: ../sql"]
    assert [each["path"] for each in result["breaking"]] == ["/PostgreSQL/h/d/s/v/mail"]
    assert result["nodes"]["added"] == []


def test_an_input_in_a_submodule_is_not_taken_for_new(repository):
    repository.write({"sql/shared/w.sql": "create view w as select id from t"})
    commit_all(repository.root / "sql/shared")
    commit_all(repository.root)
    result = json.loads(diff(repository, "--format", "json").stdout)
    assert result["uncompared"] == ["sql: ../sql"]
    assert result["nodes"]["added"] == []
    assert diff(repository, "--fail-on", "breaking").exit_code == 2
    assert "submodule" in repository.run("check", "p", "--at", "main").output
