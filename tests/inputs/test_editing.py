"""`view --watch` and the language server follow inputs, also outside the project's folder."""

import json
from pathlib import Path

import pytest
import pytest_asyncio
from lsprotocol import types

from lineagec.project.load import Options
from lineagec.view.watch import ProjectView
from tests.support.editor import SERVER, Editor, marked
from tests.support.git import commit_all

TABLE = "create table t (\n  id int,\n  mail text\n);\n"
FLOW = "resource Filesystem { h/o.csv as o (mail) }\n/PostgreSQL/h/d/s/t/ma‸il -> o/mail\n"


@pytest.fixture
def repository(workspace):
    settings = "inputs: [{sql: ../sql, dialect: postgres, into: /PostgreSQL/h/d/s}]"
    workspace.write({"p/lineagec.yaml": settings, "p/a.lineage": FLOW.replace("‸", ""), "sql/t.sql": TABLE})
    commit_all(workspace.root)
    return workspace


def test_a_view_sees_files_edited_added_and_removed(repository):
    view = ProjectView(["p"], Options(), watch=True)
    view.rebuild()
    changes = [
        lambda: repository.write({"sql/t.sql": f"{TABLE}\n"}),
        lambda: repository.write({"sql/new/v.sql": ""}),
        Path("sql/new/v.sql").unlink,
        Path("sql/t.sql").unlink,
        lambda: repository.write({"sql/back.sql": TABLE}),
    ]
    for change in changes:
        repository.write({"sql/notes.txt": str(change)})
        assert not view.is_stale()
        change()
        assert view.is_stale()
        findings = view.rebuild()
    assert findings == []


@pytest_asyncio.fixture
async def editor(repository):
    editor = Editor(await SERVER.start(), repository.root)
    await editor.start()
    yield editor
    await editor.client.shutdown_session()
    await editor.client.stop()


@pytest.mark.asyncio
async def test_an_editor_follows_unsaved_sql_and_leads_into_it(editor, repository):
    await editor.type("sql/t.sql", f"{TABLE}create view v as select nope from t;")
    assert [(each.code, each.range.start.line) for each in editor.findings("sql/t.sql")] == [
        ("unresolved-lineage", 4)
    ]
    await editor.type("sql/t.sql", TABLE.replace("mail", "email"))
    assert editor.findings("sql/t.sql") == []
    assert [each.code for each in editor.findings("p/a.lineage")] == ["unknown-node"]
    await editor.close("sql/t.sql")

    cursor = await editor.type("p/a.lineage", FLOW)
    assert editor.findings("p/a.lineage") == []
    [place] = await editor.client.text_document_definition_async(types.DefinitionParams(**cursor))
    assert place.uri == editor.uri("sql/t.sql")
    assert "«mail text»" in marked(TABLE, place.range)


def test_places_in_a_dbt_model_lead_to_its_own_file(workspace):
    written = "{{ config(\n  materialized='view'\n) }}\nselect id,\n  b.nope\nfrom {{ source('r', 'a') }}\n"
    model = {"name": "m", "resource_type": "model", "database": "d", "schema": "s"}
    model |= {"compiled_code": "\nselect id,\n  b.nope\nfrom d.r.a", "original_file_path": "models/m.sql"}
    manifest = json.dumps({"metadata": {"adapter_type": "postgres"}, "nodes": {"model.p.m": model}})
    settings = "inputs: [{dbt: target/manifest.json, into: /PostgreSQL/h}]"
    workspace.write({"lineagec.yaml": settings, "target/manifest.json": manifest, "models/m.sql": written})

    def places():
        findings = json.loads(workspace.run("check", "--format", "json").stdout)["findings"]
        return [(each["file"], each["line"]) for each in findings]

    assert places() == [("models/m.sql", 5)]
    assert "models/m.sql:4" in workspace.run("impact", "/PostgreSQL/h/d/r/a/id").stdout
    Path("models/m.sql").unlink()
    assert places() == [("target/manifest.json#model.p.m", 3)]
