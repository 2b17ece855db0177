"""How long the page takes to open and to answer a click, on a chain of 20-column tables.

LINEAGEC_SHARED=... python -m tests.benchmarks.page [EDGES]

Each time runs until the frame that shows the result has been produced. The CPU time is that of the page's
own thread, which depends less on what else the machine is doing.
"""

import os
import runpy
import shutil
import sys
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import lineagec
from tests.support.viewer import chromium

CLICKS = 9
AFTER_NEXT_FRAME = "await new Promise((done) => requestAnimationFrame(() => setTimeout(done)))"
TIME_SINCE_OPENING = f"async () => {{ {AFTER_NEXT_FRAME}; return performance.now(); }}"
TIME_A_CLICK = f"""async ([selector, n]) => {{
  const button = document.querySelectorAll(selector)[n];
  const start = performance.now();
  button.click();
  {AFTER_NEXT_FRAME};
  return performance.now() - start;
}}"""


def build_page(folder, edges):
    workloads = runpy.run_path(str(Path(os.environ["LINEAGEC_SHARED"], "bench/workloads.py")))
    (folder / "chain.lineage.yaml").write_text("\n".join(workloads["compact"](edges)))
    return lineagec.build(folder, targets=["html"]).outputs[0].path.resolve()


def report_clicks(page, what, selector):
    devtools = page.context.new_cdp_session(page)
    devtools.send("Performance.enable", {"timeDomain": "threadTicks"})
    times = [page.evaluate(TIME_A_CLICK, [selector, n]) for n in range(CLICKS)]
    metrics = {each["name"]: each["value"] for each in devtools.send("Performance.getMetrics")["metrics"]}
    cpu = 1000 * metrics["TaskDuration"] / CLICKS
    print(
        f"click on {what}: median {median(times):.0f} ms, slowest {max(times):.0f} ms, mean CPU {cpu:.0f} ms"
    )


def main(edges=100_000):
    with TemporaryDirectory() as folder, chromium(shutil.which("chromium")) as browser:
        file = build_page(Path(folder), edges)
        page = browser.new_page(viewport={"width": 1600, "height": 900})
        page.goto(file.as_uri())
        print(f"open {file.stat().st_size / 1e6:.1f} MB: {page.evaluate(TIME_SINCE_OPENING):.0f} ms")
        page.fill("#search", f"table_{edges // 40:05}")
        page.keyboard.press("Enter")
        page.evaluate(TIME_SINCE_OPENING)  # The search's own frame is no part of a click.
        report_clicks(page, "a column", ".card:has([aria-current=true]) .row")
        report_clicks(page, "a table", ".card:has(.row) .title")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
