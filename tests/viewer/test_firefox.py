"""One walk through the page in the Firefox that is on PATH."""

import shutil

import pytest

from tests.support.firefox import firefox, wait_until
from tests.viewer.projects import SHOP, diff_page

ENTER = "\ue007"


def test_the_page_works_in_firefox(tmp_path):
    path = shutil.which("firefox-esr") or shutil.which("firefox")
    if not path:
        pytest.skip("there is no firefox on PATH")
    (page := tmp_path / "page.html").write_text(diff_page(SHOP, SHOP.replace("* 2", "* 3")), encoding="utf-8")
    (profile := tmp_path / "profile").mkdir()
    with firefox(path, profile) as browser:
        browser.send("Navigate", url=f"{page.as_uri()}#overview=on")
        assert sorted(browser.texts(".title .name")) == ["c", "legacy", "main", "nightly"]
        browser.click("#next")
        assert browser.texts("#panel :is(del, ins)")[:2] == ["amount * 2", "amount * 3"]
        browser.type("#search", f"report.revenue{ENTER}")
        assert browser.texts('[aria-label="Original sources"] .name') == ["raw.amount"]
        assert browser.evaluate("document.querySelector('#links .direct.lit').getTotalLength()") > 0
        browser.click("[popovertarget=exports]")
        browser.click('[aria-label="Download Drawing as PNG"]')
        picture = profile / "report.revenue.png"
        assert wait_until(lambda: picture.exists() and picture.read_bytes()).startswith(b"\x89PNG")
