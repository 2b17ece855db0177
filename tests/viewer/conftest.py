"""One tab of the Chromium that is on PATH. Every test also fails on a request or a console message."""

import shutil

import pytest

from tests.support.viewer import Viewer, chromium
from tests.viewer.projects import bank_page, shop_page

LAPTOP = {"width": 1280, "height": 720}


@pytest.fixture(scope="package")
def browser():
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    if not path:
        pytest.skip("there is no chromium on PATH")
    with chromium(path) as started:
        yield started


@pytest.fixture(scope="package")
def tab(browser):
    return Viewer(browser.new_page(viewport=LAPTOP, permissions=["clipboard-read", "clipboard-write"]))


@pytest.fixture
def viewer(tab):
    yield tab
    complaints, tab.complaints, tab.requests = tab.complaints, [], []
    assert complaints == []


@pytest.fixture
def show(viewer, tmp_path):
    def open_page(text, address=""):
        file = tmp_path / f"{len(list(tmp_path.iterdir()))}.html"
        file.write_text(text, encoding="utf-8")
        return viewer.go(file.as_uri() + address)

    yield open_page
    assert {url.partition("#")[0] for url in viewer.requests} == {
        file.as_uri() for file in tmp_path.iterdir()
    }


@pytest.fixture
def shop(show):
    return show(shop_page())


@pytest.fixture
def bank(show):
    return show(bank_page())
