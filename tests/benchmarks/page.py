"""How long the page takes to open and to answer a click, on a chain of 20-column tables and on a scan.

python -m tests.benchmarks.page [EDGES]

Each time runs until the frame that shows the result has been produced. The CPU time is that of the page's
own thread, which depends less on what else the machine is doing.
"""

import shutil
import sys
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import lineagec
from tests.benchmarks import workloads
from tests.benchmarks.measure import write
from tests.benchmarks.scan import EDGES_A_TABLE, scan
from tests.support.viewer import chromium

CLICKS = 9
AFTER_NEXT_FRAME = "await new Promise((done) => requestAnimationFrame(() => setTimeout(done)))"
TIME_SINCE_OPENING = f"async () => {{ {AFTER_NEXT_FRAME}; return performance.now(); }}"
TIME_A_CLICK = f"""async ([selector, n]) => {{
  const buttons = document.querySelectorAll(selector);
  const start = performance.now();
  buttons[n % buttons.length].click();
  {AFTER_NEXT_FRAME};
  return performance.now() - start;
}}"""


def chain(edges):
    return {"chain.lineage.yaml": "\n".join(workloads.compact(edges))}


def report_clicks(page, what, selector):
    page.evaluate(TIME_SINCE_OPENING)  # The frame of whatever came before is no part of a click.
    devtools = page.context.new_cdp_session(page)
    devtools.send("Performance.enable", {"timeDomain": "threadTicks"})
    times = [page.evaluate(TIME_A_CLICK, [selector, n]) for n in range(CLICKS)]
    metrics = {each["name"]: each["value"] for each in devtools.send("Performance.getMetrics")["metrics"]}
    devtools.detach()
    cpu = 1000 * metrics["TaskDuration"] / CLICKS
    print(f"  {what}: median {median(times):.0f} ms, slowest {max(times):.0f} ms, mean CPU {cpu:.0f} ms")


def report(browser, name, files, table):
    with TemporaryDirectory() as folder:
        write(Path(folder), files)
        file = lineagec.build(folder, targets=["html"]).outputs[0].path.resolve()
        page = browser.new_page(viewport={"width": 1280, "height": 720})
        page.goto(file.as_uri())
        opening, size = page.evaluate(TIME_SINCE_OPENING), file.stat().st_size / 1e6
    print(f"{name}, {page.text_content('#summary')}, {size:.1f} MB: opens in {opening:.0f} ms")
    report_clicks(page, "select in the overview", ".card :is(.row, .title:has(+ .enter))")
    report_clicks(page, "open a system or a schema", "#tree [aria-level='3']")
    page.fill("#search", table)
    report_clicks(page, "open a table's lineage", "#results .entry")
    report_clicks(page, "select a column", ".card:has([aria-current=true]) .row")
    report_clicks(page, "select a table", ".card .title")
    page.fill("#search", f"{table} {'amount' if name == 'scan' else 'col'}")
    report_clicks(page, "open a column's lineage", "#results .entry")
    page.close()


def main(edges=150_000):
    with chromium(shutil.which("chromium")) as browser:
        report(browser, "chain", chain(edges), f"table_{edges // 400:04}")
        report(browser, "scan", scan(edges // EDGES_A_TABLE), "DWH.PARTY")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
