"""Search by names, as people type and paste them, and by attributes."""

from lineagec.queries.select import Selection
from tests.viewer.projects import compiled, page_of, tables

MARKED = tables(
    [
        'attributes = { Owner = "Data team" }',
        "customers (id, email { attributes = { PII = true } }, email_hash { attributes = { pii = no } })",
        "staff (id { attributes = { PII = false } }, email) { attributes = { PII = TRUE, Owner = hr } }",
        '"old.customers.csv" (id, "E-Mail é")',
    ],
    "s/staff -> s/customers via load",
)


def test_a_qualified_name_finds_its_node_first_in_any_order_and_any_quotes(bank):
    for query in ("DWH.PARTY", "party dwh", "[dwh].[party]", '"DWH"."PARTY"', "/Warehouse/PROD/DWH/PARTY"):
        assert bank.search(query)[0] == ("PARTY", "DWH · Warehouse")
    assert bank.search("amount crm party")[0] == ("PARTY.AMOUNT", "CRM · Front office")
    assert (bank.search("DWH.nothing"), bank.texts("#results h2")) == ([], ["Nothing found"])


def test_a_column_comes_before_its_namesakes_and_the_keyboard_takes_it(show):
    viewer = show(page_of(MARKED))
    assert [name for name, _ in viewer.search("customers.email")] == [
        *("customers.email", "customers.email_hash", "load.customers.email")
    ]
    assert viewer.search("old.customers.csv")[0][0] == "old.customers.csv"
    viewer.page.locator("#stage").press("/")
    viewer.page.keyboard.type("e-mail E")
    viewer.page.keyboard.press("Enter")
    assert viewer.labels("[aria-current=true]") == ["old.customers.csv.E-Mail é"]


def test_attributes_select_what_where_selects(show):
    viewer, nodes = show(page_of(MARKED)), list(compiled(MARKED).graph.nodes())
    for query, where in {
        "PII=": ["PII"],
        "pii=True": ["PII=true"],
        "PII=no PII=false": ["PII=no", "PII=false"],
        'Owner="data team" PII=': ["Owner=Data team", "PII"],
    }.items():
        selected = filter(Selection.parse(where).holds, nodes)
        expected = [f"{node.table.name}.{node.name}" if node.leaf else node.name for node in selected]
        assert [name for name, _ in viewer.search(query)] == expected != []
    assert [name for name, _ in viewer.search("PII= customers")] == ["customers.email"]


def test_an_attribute_is_suggested_and_its_results_can_be_drawn(show):
    viewer = show(page_of(MARKED))
    viewer.search("pii")
    viewer.page.get_by_role("button", name="PII=true", exact=True).click()
    viewer.page.get_by_text("Draw them").click()
    viewer.go(viewer.page.url)
    assert (viewer.labels(".row.lit"), viewer.link_count()) == (["customers.email", "staff.email"], 2)


def test_a_name_of_several_words_comes_before_names_that_only_hold_them(show):
    viewer = show(page_of(tables(['"stock item holding" (x)', '"stock item" (x)'])))
    for query in ("stock item", "[stock item].x"):
        assert viewer.search(query)[0][0].removesuffix(".x") == "stock item"


def test_a_long_result_wraps_between_its_table_and_its_column(show):
    viewer = show(page_of(tables(["customer_address (postal_code_suffix)"])))
    viewer.search("postal")
    table, column = (part.bounding_box() for part in viewer.page.locator("#results .name > *").all())
    assert (column["x"], column["height"]) == (table["x"], table["height"])
