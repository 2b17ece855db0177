"""The projects that the tests open."""

from functools import cache

from lineagec.analysis.diff.html_format import format_html
from lineagec.backends.html.page import render_page
from lineagec.backends.html.payload import Payload
from tests.benchmarks.scan import scan
from tests.support.diffs import review
from tests.support.memory import compile_files

S = "/Db/host/db/main"
SHOP = """
    resource Db[PostgreSQL] {
      host/db/main as s {
        orders (id, amount: money { attributes = { Owner = finance } }, status)
        sales (id, total)
        report (revenue)
        audit (key)
      }
    }
    resource Old[PostgreSQL] external {
      host/db/legacy/raw[Table] as raw (amount)
    }
    resource Jobs["Custom ETL"] {
      host/nightly/load as load
    }
    resource Model["PowerDesigner LDM"] {
      a/b/c/Sale as sale (total)
    }
    raw -> s/orders (external = true)
    s/orders -> s/sales via load by name {
      total <- amount = "amount * 2"
      filter status
    }
    s/sales/total -> s/report/revenue
    s/sales/id -> s/audit/key
    sale -maps_to-> s/sales
"""
HOSTILE = '</script><!--<img src=x onerror=alert(1)>$style & "q" __proto__'


def compiled(files):
    """`files` are by name, or the text of one source."""
    compilation = compile_files({"a.lineage": files} if isinstance(files, str) else files)
    assert [finding.message for finding in compilation.findings if finding.is_error] == []
    return compilation


def page_of(files):
    return render_page(Payload(compiled(files).build).data())


def diff_page(base, head):
    return format_html(review(base, head))


def tables(declarations, *flows):
    """A source with one schema, `s`, and one job, `load`."""
    jobs = 'resource Jobs["Custom ETL"] { host/load as load }'
    return "\n".join(
        [jobs, "resource Db[PostgreSQL] {", "host/db/main as s {", *declarations, "}", "}", *flows]
    )


def names(prefix, count):
    return ", ".join(f"{prefix}{number}" for number in range(count))


@cache
def shop_page():
    return page_of(SHOP)


@cache
def bank_page():
    """A small scan: 150 tables, with procedures of up to six statements."""
    return page_of(scan(150))
