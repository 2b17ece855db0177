"""The projects in `examples/`, built as a user would build them."""

import json

import pytest

from tests.support.ome import read_zip
from tests.support.workspace import REPOSITORY

EXAMPLES = REPOSITORY / "examples"
DWH = "/Warehouse/dwh-dev.example.com/dwh"
JOBS = "/Jobs/scheduler.example.com/nightly"


@pytest.fixture
def build(workspace):
    def run(name, *options):
        result = workspace.run("build", EXAMPLES / name, "--strict", "-o", name, *options)
        assert result.exit_code == 0, result.output
        return workspace.root / name

    return run


@pytest.fixture
def retail(build):
    return read_zip(build("retail") / "retail.zip")


def sources_of(files, target, edge_type="DIRECT"):
    return {row[1] for row in files["edge.csv"] if row[2:4] == [target, edge_type]}


@pytest.mark.parametrize("name", sorted(path.name for path in EXAMPLES.iterdir() if path.is_dir()))
def test_every_example_builds_without_findings(build, name):
    assert any(build(name).iterdir())


def test_both_syntaxes_give_the_same_bytes(build):
    from_yaml, from_grammar = (
        {path.name: path.read_bytes() for path in build(name).iterdir()}
        for name in ("contact-yaml", "contact-grammar")
    )

    assert sorted(from_yaml) == ["contact.input.zip", "contact.omd.json", "contact.zip"]
    assert from_yaml == from_grammar


def test_contact_reaches_scanned_columns_through_links(build):
    links = read_zip(build("contact-yaml") / "contact.input.zip")["input/links/contact/links.csv"]

    source = "/Teradata/TDPROD1.example.com/PARTY_PKG/contact"
    job = "/Pentaho/MyProject/MyFolder/MyJob/contact"
    target = "/PostgreSQL/gp.example.com/gp_prod/masterdata/contact"
    assert sorted(links) == [
        [f"{job}.full_name", f"{target}/full_name"],
        [f"{job}.id", f"{target}/id"],
        [f"{job}.loaded_at", f"{target}/loaded_at"],
        [f"{source}/first_name", f"{job}.full_name"],
        [f"{source}/id", f"{job}.id"],
        [f"{source}/last_name", f"{job}.full_name"],
    ]


def test_retail_traces_a_report_field_back_to_the_shop_and_a_file(retail):
    def origins(node):
        sources = sources_of(retail, node)
        return set().union(*map(origins, sources)) if sources else {node}

    assert origins("/Reports/bi.example.com/Sales/Margin by category/Margin") == {
        "/Shop/shop-dev.example.com/shop/public/order_lines/quantity",
        "/Shop/shop-dev.example.com/shop/public/order_lines/unit_price",
        "/Filesystem/sftp.example.com/inbound/exchange_rates.csv/eur",
        "/Filesystem/sftp.example.com/inbound/products.csv/Unit Cost",
    }


def test_retail_replicates_the_schema_with_an_audit_column(retail):
    assert sorted(row for row in retail["node_attribute.csv"] if row[0].endswith("/replicated_at")) == [
        [f"{DWH}/staging/{table}/replicated_at", "TRANSFORMATION_LOGIC", "now()"]
        for table in ("customers", "order_lines", "orders")
    ]


def test_retail_jobs_hold_the_logic_and_the_filters(retail):
    leaf = f"{JOBS}/build_customers/dim_customer.email"

    assert [leaf, "TRANSFORMATION_LOGIC", "lower(email)"] in retail["node_attribute.csv"]
    assert sources_of(retail, leaf, "FILTER") == {f"{DWH}/staging/customers/is_test"}


def test_retail_has_a_logical_model_and_a_perspective(retail):
    assert sources_of(retail, f"{DWH}/mart/dim_customer/full_name", "MAPS_TO") == {
        "/Business model/Retail/retail.ldm/Sales/Customer/Full Name"
    }
    assert sources_of(retail, "/Domains/Retail/Sales", "PERSPECTIVE") == {
        f"{DWH}/mart/fact_sales",
        f"{DWH}/mart/v_category_margin",
    }


def test_retail_marks_personal_data_and_owners(retail):
    assert [f"{DWH}/mart/dim_customer/email", "PII", "true"] in retail["node_attribute.csv"]
    assert [f"{DWH}/mart", "Owner", "analytics"] in retail["node_attribute.csv"]


def test_retail_in_prod_differs_in_its_hosts_alone(build, retail):
    prod = read_zip(build("retail", "--env", "prod") / "retail.zip")

    assert prod["edge.csv"] != retail["edge.csv"]
    assert prod["edge.csv"] == [[field.replace("-dev.", ".") for field in row] for row in retail["edge.csv"]]


def test_a_custom_template_gives_the_node_types(build):
    nodes = read_zip(build("custom-technology") / "billing.zip")["node.csv"]

    types = {name: node_type for _, _, name, node_type, _ in nodes}
    assert [types[name] for name in ("PROD1", "INVOICE.MASTER", "INV-CENTS", "EXTRACT")] == [
        "LPAR",
        "Data Set",
        "Record Field",
        "Batch Job",
    ]


def test_an_omd_template_gives_another_shape(build):
    diagram = json.loads((build("custom-technology") / "billing.omd.json").read_text(encoding="utf-8"))

    assert list(diagram) == ["title", "objects", "arrows", "diagrams"]
    assert diagram["objects"]["/Mainframe/PROD1"] == {"label": "PROD1", "kind": "LPAR", "in": None}
    assert [kind for _, kind, _ in diagram["arrows"]] == ["direct"] * 6 + ["filter"] * 3
    assert len(diagram["diagrams"]["billing"]) == 3
