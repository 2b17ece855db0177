import json
import re

import pytest
from allie_sdk.models import bi_source_model, virtual_datasource_model
from allie_sdk.models.dataflow_model import DataflowPayload

from tests.support.catalogues import SHOP, build, direct_lineage, errors, left_out, read
from tests.support.workspace import copy_example

SOURCES = {
    "/PostgreSQL": {"data_source": 7},
    "/MSSQL": {"data_source": 8},
    "/Custom Reports": {"bi_server": 3},
}


def export(workspace, sources=None, source=SHOP, **settings):
    section = {"sources": SOURCES | (sources or {}), **settings}
    return build(workspace, "alation", f"alation: {json.dumps(section)}", source)


def lineage(folder):
    """Pairs of keys, with each BI column's key turned into `report.column`."""
    reports = {each["external_id"]: each["name"] for batch in read(folder, "*_report_*") for each in batch}
    names = {
        f"3.bi_report_column.{each['external_id']}": f"{reports[each['report']]}.{each['name']}"
        for batch in read(folder, "*_column_*")
        for each in batch
    }
    pairs = set()
    for request in read(folder, "dataflow_*"):
        for sources, [dataflow], [target] in request["paths"]:
            assert dataflow["key"] in [each["external_id"] for each in request["dataflow_objects"]]
            pairs |= {tuple(names.get(end["key"], end["key"]) for end in (each, target)) for each in sources}
    return pairs


def test_keys_are_quoted_and_multipart_and_lineage_runs_through_the_file(workspace):
    findings, folder = export(workspace)
    assert lineage(folder) == {
        ("7.public.orders.id", '8.dw."v1.0".facts.id'),
        ("7.public.orders.id", '8.dw."v1.0".facts.net'),
        ("7.public.orders.net", '8.dw."v1.0".facts.net'),
        *((f'8.dw."v1.0".facts.{name}', f'8.dw."v1.0".copy.{name}') for name in ("id", "net")),
        *((f'8.dw."v1.0".copy.{name}', f"Totals.{name}") for name in ("id", "net")),
    }
    assert left_out(findings) == ["1 `maps_to` edge", "1 column", "2 columns", "3 filter edges"]
    load = read(folder, "dataflow_*")[0]["dataflow_objects"][0]
    assert (load["title"], load["content"]) == ("load", "insert into facts")
    assert load["description"] == "facts.net: net &lt; id<br>facts.at: now()"


@pytest.mark.parametrize("settings", ["", "batch_size: 2", "dataflow_per: column"])
def test_the_paths_are_the_graphs_column_lineage(workspace, settings):
    copy_example("retail", workspace.root)
    sources = "{/Shop: {data_source: 7}, /Warehouse: {data_source: 8}, /Reports: {bi_server: 3}}"
    with (workspace.root / "lineagec.yaml").open("a") as file:
        file.write(f"alation: {{sources: {sources}, {settings}}}\n")
    _, folder = build(workspace, "alation", source=None)

    def name(node):
        source = {"Shop": 7, "Warehouse": 8}.get(node.resource.name)
        return (f"{source}.{node.parent.parent.name}." if source else "") + f"{node.parent.name}.{node.name}"

    pairs = direct_lineage(workspace, lambda node: node.resource.name in ("Shop", "Warehouse", "Reports"))
    assert len(pairs) > 20
    assert lineage(folder) == {(name(source), name(target)) for source, target in pairs}
    requests = read(folder, "dataflow_*")
    ids = [each["external_id"] for request in requests for each in request["dataflow_objects"]]
    assert len(set(ids)) == len(ids)
    assert all(re.fullmatch("api/[a-z0-9/]+", each) for each in ids)
    assert max(len(request["paths"]) for request in requests) <= (2 if "batch" in settings else 1_000)


def test_the_bodies_survive_the_vendors_models(workspace):
    _, folder = export(workspace, {"/PostgreSQL": {"data_source": 7, "virtual": True}}, group="ETL")
    [request] = read(folder, "dataflow_*")
    assert DataflowPayload(**request).generate_api_post_payload() == request

    made = []
    for kind, model in (
        ("folder", "BIFolderItem"),
        ("report", "BIReportItem"),
        ("column", "BIReportColumnItem"),
    ):
        for batch in read(folder, f"bi_server_3_{kind}_*"):
            for each in batch:
                assert getattr(bi_source_model, model)(**each).generate_api_payload() == each
                assert {each[name] for name in ("parent_folder", "report") if name in each} <= set(made)
            made += [each["external_id"] for each in batch]
    assert len(made) == 5

    schema, table, *columns = map(json.loads, (folder / "virtual_7_0001.jsonl").read_text().splitlines())
    assert (schema, table.pop("table_type")) == ({"key": "7.public"}, "TABLE")
    assert virtual_datasource_model.VirtualDataSourceTable(**table).key == "7.public.orders"
    for column in columns:
        assert (
            virtual_datasource_model.VirtualDataSourceColumn(**column).generate_api_post_payload() == column
        )
    assert columns[1] == {"key": "7.public.orders.net", "column_type": "int", "position": 2}


def test_only_a_custom_database_is_uploaded_by_default(workspace):
    source = SHOP.replace("  MSSQL:\n", "  MSSQL:\n    type: Custom Database\n")
    _, folder = export(workspace, source=source, dotted_schema_prefix="alation.")
    [file] = folder.glob("virtual_*")
    assert file.read_text().startswith('{"key": "8.\\"alation.v1.0\\""}\n')


def test_a_mapped_file_stands_for_its_columns(workspace):
    _, folder = export(workspace, {"/Filesystem": {"file_system": 2}})
    assert ("2.out/facts.csv", '8.dw."v1.0".copy.id') in lineage(folder)


@pytest.mark.parametrize(
    "settings",
    [
        {"sources": {"/MSSQL": {"exclude": True}}},
        {"exclude_types": "Synonym"},
        {"exclude_attributes": {"T": "y"}},
    ],
    ids=str,
)
def test_lineage_is_kept_through_what_is_excluded(workspace, settings):
    source = re.sub("as: (facts|copy),", r"as: \1, type: Synonym, attributes: {T: y},", SHOP)
    _, folder = export(workspace, source=source, **settings)
    ends = [("id", "id"), ("id", "net"), ("net", "net")]
    assert lineage(folder) == {(f"7.public.orders.{a}", f"Totals.{b}") for a, b in ends}


def test_each_unmapped_server_is_one_error(workspace):
    findings, folder = build(workspace, "alation")
    assert errors(findings) == ["unmapped-server"] * 3
    assert not folder.exists()


@pytest.mark.parametrize(
    ("nodes", "code"),
    [
        ("pg/shop/PUBLIC/Orders: {as: t, columns: [id]}", "duplicate-node"),
        ("""pg/shop/public/t: {as: t, columns: [id, 'a"b']}""", "invalid-value"),
    ],
)
def test_a_key_that_would_name_something_else_is_an_error(workspace, nodes, code):
    source = (
        SHOP.replace("  MSSQL:\n", f"      {nodes}\n  MSSQL:\n") + "  - {from: orders/id, to: t, map: wise}\n"
    )
    source += "  - {from: orders/net, to: t, map: wise}\n"
    assert errors(export(workspace, source=source)[0]) == [code]


def test_a_table_with_no_schema_needs_one_from_its_rule(workspace):
    source = SHOP.replace("flows:", "  Kafka: {nodes: {k/events: {as: events, columns: [id]}}}\nflows:")
    source += "  - {from: orders, to: events}\n"
    assert errors(export(workspace, {"/Kafka": {"data_source": 9}}, source)[0]) == ["unmapped-server"]
    _, folder = export(workspace, {"/Kafka": {"data_source": 9, "schema": "topics"}}, source)
    assert ("7.public.orders.id", "9.topics.events.id") in lineage(folder)


def test_two_databases_share_a_source_only_if_its_keys_tell_them_apart_or_a_rule_says_so(workspace):
    source = SHOP.replace("  MSSQL:\n", "      pg/other/public/t: {as: t, columns: [id]}\n  MSSQL:\n")
    source += "  - {from: orders, to: t}\n"
    assert errors(export(workspace, source=source)[0]) == ["unmapped-server"]
    for rules in (
        {"/PostgreSQL": {"data_source": 7, "multipart": True}},
        {"/PostgreSQL/pg/other": {"data_source": 9}},
        {"/PostgreSQL/pg/other": {"data_source": 7}},
    ):
        assert errors(export(workspace, rules, source)[0]) == []


def test_a_sequence_gets_no_key(workspace):
    source = SHOP.replace("  MSSQL:\n", "      pg/shop/public/ids: {as: ids, type: Sequence}\n  MSSQL:\n")
    findings, folder = export(workspace, source=source + "  - {from: ids, to: orders, map: whole}\n")
    assert not any("ids" in source for source, _ in lineage(folder))
    assert "1 node" in left_out(findings)


def test_attributes_of_ones_own_are_counted(workspace):
    findings, _ = export(workspace, source=SHOP.replace("as: copy,", "as: copy, attributes: {A: x, B: y},"))
    assert "2 attributes" in left_out(findings)
