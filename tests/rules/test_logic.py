import pytest

from tests.support.memory import codes, compile_files

TABLES = """resource Filesystem {
  h/a.csv as a (net, tax, date, year, "end", "unit price")
  h/other as other (net)
  h/b.csv as b (gross)
}
resource ETL["Custom ETL"] { s/n/load/step as job }
"""


def compiled(logic, head="a -> b", inside="", after="", settings="rules: {logic-mismatch: warning}"):
    flow = f'{head} by none {{\ngross <- a/net = """{logic} """\n{inside}\n}}\n{after}'
    return compile_files({"lineagec.yaml": settings, "m.lineage": TABLES + flow})


@pytest.mark.parametrize(
    ("logic", "name"),
    [
        ("net + tax", "tax"),
        ("round(x.TAX, 2)", "tax"),
        ("net * [unit price]", "unit price"),
        ('net * "unit price"', "unit price"),
        ("the buyer's tax, in the seller's money", "tax"),
        ("extract(year from date)", "date"),
        ("'a' || tax || 'b' -- year", "tax"),
        ("other.net", "net"),
    ],
)
def test_a_column_that_is_named_and_not_given_is_reported(logic, name):
    (finding,) = compiled(logic, head="a, other -> b").findings
    assert finding.code == "logic-mismatch"
    assert f"names `{name}`, which" in finding.message


@pytest.mark.parametrize(
    "logic",
    [
        "net || 'tax' || N'it''s tax'",
        "net -- tax",
        "net /* tax\n tax */",
        "tax(net) + pkg.year (net)",
        "cast(net as date) + net::date + date '2020-01-01'",
        "case when net > 0 then 1 end",
        "extract(year from net) + dateadd(year, 1, net) + interval '1' year",
        "net * @tax * :tax * taxes * tax.rate",
    ],
)
def test_what_only_looks_like_a_column_is_not(logic):
    assert codes(compiled(logic, head="a, other -> b")) == []


@pytest.mark.parametrize("via", ["", " via job"])
def test_a_filter_counts_in_the_flow_or_beside_it(via):
    assert codes(compiled("net + tax", head=f"a -> b{via}", inside="filter tax")) == []
    assert codes(compiled("net + tax", head=f"a -> b{via}", after=f"a/tax -filter-> b/gross{via}")) == []


@pytest.mark.parametrize("settings", ["", "rules: {logic-mismatch: off}"])
def test_it_is_off_unless_it_is_asked_for(settings):
    assert codes(compiled("net + tax", settings=settings)) == []
