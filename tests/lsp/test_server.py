"""The language server, through a real client over standard input and output."""

import pytest
import pytest_asyncio
from lsprotocol import types
from pygls.exceptions import JsonRpcException

from tests.support.editor import SERVER, Editor, applied, marked

pytestmark = pytest.mark.asyncio(loop_scope="module")

NODES = """\
resources:
  PostgreSQL:
    nodes:
      host/db/sales:
        as: sales
        nodes:
          orders: [id, "🙂 é", amount]  # kept
          users: [id, name]
          report: {columns: {total: bigint}, description: "```x"}
"""
GRAMMAR, YAML = "flows.lineage", "flows.lineage.yaml"


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def session(tmp_path_factory):
    root = tmp_path_factory.mktemp("café au lait")
    (root / "nodes.lineage.yaml").write_bytes(NODES.replace("\n", "\r\n").encode("utf-8-sig"))
    editor = Editor(await SERVER.start(), root)
    await editor.start()
    yield editor
    await editor.client.shutdown_session()
    await editor.client.stop()


@pytest_asyncio.fixture(loop_scope="module")
async def editor(session):
    yield session
    for name in list(session.texts):
        await session.close(name)


async def test_findings_follow_unsaved_text_and_are_placed_after_emoji(editor):
    text = 'sales/orders/"🙂 é" -> sales/report/totl\n'
    await editor.type(GRAMMAR, text)
    (finding,) = editor.findings(GRAMMAR)
    assert (finding.code, marked(text, finding.range)) == ("unknown-node", text.replace("totl", "«totl»"))
    await editor.type(GRAMMAR, text.replace("totl", "total"))
    assert editor.findings(GRAMMAR) == []


async def test_an_edit_changes_the_findings_of_other_files_until_it_is_discarded(editor):
    await editor.type(GRAMMAR, "sales/orders/id -> sales/report/total\n")
    await editor.type("nodes.lineage.yaml", NODES.replace("orders", "bills"))
    assert [finding.code for finding in editor.findings(GRAMMAR)] == ["unknown-node"]
    await editor.close("nodes.lineage.yaml")
    assert editor.findings(GRAMMAR) == []


async def test_a_syntax_error_stays_while_another_file_is_edited(editor):
    await editor.type(YAML, "flows: [\n")
    await editor.type(GRAMMAR, "sales/orders ->\n")
    assert [each.code for name in (YAML, GRAMMAR) for each in editor.findings(name)] == ["syntax", "syntax"]


TABLES, ORDERS = ["orders", "users", "report"], ["id", "🙂 é", "amount"]
JOIN = "sales/orders, sales/users -> sales/report"
YAML_FLOW = "flows:\n  - from: sales/orders\n    to: sales/report\n"


@pytest.mark.parametrize(
    ("name", "text", "labels"),
    [
        (GRAMMAR, "‸", ["sales", "PostgreSQL"]),
        (GRAMMAR, "/‸", ["PostgreSQL"]),
        (GRAMMAR, "sales/‸", TABLES),
        (GRAMMAR, "sales/users -> sales/or‸\n", TABLES),
        (GRAMMAR, "sales/orders/‸ -> sales/report/total\n", ORDERS),
        (GRAMMAR, JOIN + " {\n  ‸\n}\n", ["total"]),
        (GRAMMAR, JOIN + " {\n  total <- ‸", ["orders/id", "🙂 é", "amount", "users/id", "name"]),
        (GRAMMAR, JOIN + " {\n  filter users/‸\n}\n", ["id", "name"]),
        (GRAMMAR, "sales/users -> sales/report (except = [‸", ["id", "name", "total"]),
        (GRAMMAR, "resource PostgreSQL {\n  host/db/x[‸\n}\n", ["Schema"]),
        (GRAMMAR, "resource PostgreSQL {\n  host/db/sales/‸\n}\n", TABLES),
        (GRAMMAR, "annotate sales/‸\n", TABLES),
        (YAML, "annotate:\n  sales/‸\n", TABLES),
        (GRAMMAR, "# sales/‸\n", []),
        (YAML, "flows:\n  - from: sales/‸\n", TABLES),
        (YAML, "flows:\n  - {from: sales/‸\n", TABLES),
        (YAML, "flows:\n  - sales/users -> sales/‸\n", TABLES),
        (YAML, YAML_FLOW + "    columns:\n      ‸\n", ["total"]),
        (YAML, YAML_FLOW + "    columns:\n      total: {from: [id, ‸\n", ORDERS),
        (YAML, YAML_FLOW + "    filter: [‸]\n", ORDERS),
        (YAML, "resources:\n  PostgreSQL:\n    nodes:\n      host/db/x:\n        type: ‸\n", ["Schema"]),
    ],
)
async def test_completion_in_half_written_text(editor, name, text, labels):
    cursor = await editor.type(name, text)
    items = await editor.client.text_document_completion_async(types.CompletionParams(**cursor))
    assert [item.label for item in items] == labels


@pytest.mark.parametrize(
    ("name", "text", "label", "result"),
    [
        (GRAMMAR, "sales/orders/‸x", "🙂 é", 'sales/orders/"🙂 é"'),
        (GRAMMAR, 'sales/orders/"🙂‸', "🙂 é", 'sales/orders/"🙂 é"'),
        (GRAMMAR, "resource X[Custom ‸]", "Custom ETL", "resource X[Custom ETL]"),
        (YAML, YAML_FLOW + "    filter: [‸]", "🙂 é", YAML_FLOW + "    filter: ['🙂 é']"),
    ],
)
async def test_a_completion_is_spelled_for_its_place(editor, name, text, label, result):
    cursor = await editor.type(name, text)
    items = await editor.client.text_document_completion_async(types.CompletionParams(**cursor))
    assert applied(editor.texts[name], [item.text_edit for item in items if item.label == label]) == result


async def test_definition_and_references_cross_files_and_syntaxes(editor):
    await editor.type(YAML, YAML_FLOW + "    columns: {total: amount}\n")
    cursor = await editor.type(GRAMMAR, 'sales/orders/"🙂 é", sales/orders/am‸ount -> sales/users/id\n')
    (declared,) = await editor.client.text_document_definition_async(types.DefinitionParams(**cursor))
    assert declared.uri == editor.uri("nodes.lineage.yaml")
    assert marked(NODES, declared.range) == NODES.replace("amount", "«amount»")
    context = types.ReferenceContext(include_declaration=False)
    found = await editor.client.text_document_references_async(types.ReferenceParams(context, **cursor))
    assert [each.uri for each in found] == [editor.uri(GRAMMAR), editor.uri(YAML)]
    for name, place in zip((GRAMMAR, YAML), found, strict=True):
        assert marked(editor.texts[name], place.range) == editor.texts[name].replace("amount", "«amount»")


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        (
            'sales/orders -> sales/report { to‸tal <- amount = "sum" }',
            "<- /PostgreSQL/host/db/sales/orders/amount = sum",
        ),
        ("sales/orders -‸> sales/users", "  id <- id\n  not read: 🙂 é, amount\n  not fed: name"),
        ("sales/orders -> sales/rep‸ort by whole", "````text\n"),
    ],
)
async def test_hover(editor, text, shown):
    cursor = await editor.type(GRAMMAR, text)
    hover = await editor.client.text_document_hover_async(types.HoverParams(**cursor))
    assert shown in hover.contents.value


async def test_a_hint_is_a_quick_fix_with_the_quotes_that_it_needs(editor):
    await editor.type("more.lineage", 'resource PostgreSQL { host/db/sales/users ("first name") }')
    cursor = await editor.type(GRAMMAR, "sales/users/firstn‸ame -> sales/report/total")
    here = types.Range(cursor["position"], cursor["position"])
    params = types.CodeActionParams(cursor["text_document"], here, types.CodeActionContext([]))
    (action,) = await editor.client.text_document_code_action_async(params)
    fixed = applied(editor.texts[GRAMMAR], action.edit.changes[editor.uri(GRAMMAR)])
    assert fixed == 'sales/users/"first name" -> sales/report/total'


@pytest.mark.parametrize(
    ("text", "result"),
    [("# é\r\n  a/b   ->  c/d # 🙂", "# é\r\na/b -> c/d  # 🙂\r\n"), ("a/b   ->", "a/b   ->")],
)
async def test_formatting(editor, text, result):
    await editor.type(GRAMMAR, text)
    params = types.DocumentFormattingParams(editor.document(GRAMMAR), types.FormattingOptions(4, True))
    assert applied(text, await editor.client.text_document_formatting_async(params) or ()) == result


async def test_rename_edits_closed_files_and_keeps_the_lineage(editor):
    cursor = await editor.type(
        GRAMMAR, "sales/orders -> sales/users\nsales/orders/i‸d -> sales/report/total\n"
    )
    prepared = await editor.client.text_document_prepare_rename_async(types.PrepareRenameParams(**cursor))
    assert prepared.placeholder == "id"
    edit = await editor.client.text_document_rename_async(types.RenameParams(new_name="key", **cursor))
    saved = NODES.replace("\n", "\r\n")
    assert applied(saved, edit.changes[editor.uri("nodes.lineage.yaml")]) == saved.replace(
        '[id, "', '[key, "'
    )
    assert applied(editor.texts[GRAMMAR], edit.changes[editor.uri(GRAMMAR)]) == (
        "sales/orders -> sales/users by name {\n  id <- key\n}\nsales/orders/key -> sales/report/total\n"
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [("sales/orders/i‸d -> sales/users/id", "exists already"), ("sa‸les/orders -> sales/users", "an alias")],
)
async def test_a_refused_rename_says_why(editor, text, message):
    cursor = await editor.type(GRAMMAR, text)
    with pytest.raises(JsonRpcException, match=message):
        await editor.client.text_document_rename_async(types.RenameParams(new_name="amount", **cursor))


async def test_a_file_whose_folder_cannot_be_looked_at_does_not_silence_the_others(editor):
    await editor.type("n" * 300 + "/a.lineage", "")
    await editor.type(GRAMMAR, "sales/orders/id -> sales/report/totl\n")
    assert [finding.code for finding in editor.findings(GRAMMAR)] == ["unknown-node"]
