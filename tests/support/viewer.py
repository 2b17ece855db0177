"""The lineage page in Chromium, read the way a person reads it."""

from contextlib import contextmanager

from playwright.sync_api import sync_playwright

_FLAGS = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
_LABEL = """(button) => {
  const name = (element) => element.querySelector(".name").textContent;
  return button.matches(".row") ? `${name(button.closest(".card"))}.${name(button)}` : name(button);
}"""
_TEXTS_OF_PARTS = """(all, parts) =>
  all.map((each) => [...each.querySelectorAll(parts)].map((part) => part.textContent))"""
_IS_IN_SIGHT = """(element) => {
  const [box, stage] = [element, element.closest("#stage")].map((each) => each.getBoundingClientRect());
  return box.left >= stage.left && box.right <= stage.right
    && box.top >= stage.top && box.bottom <= stage.bottom;
}"""


@contextmanager
def chromium(path):
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=_FLAGS)


class Viewer:
    """One tab, which remembers its requests and whatever its console complained of."""

    def __init__(self, page):
        self.page, self.requests, self.complaints = page, [], []
        page.on("request", lambda request: self.requests.append(request.url))
        page.on("console", lambda message: self.complaints.append(message.text))
        page.on("pageerror", lambda error: self.complaints.append(error.stack))

    def go(self, url):
        """The address that is already open is loaded afresh."""
        self.page.reload() if url == self.page.url else self.page.goto(url)
        return self

    def labels(self, selector):
        """Of the titles and rows that match: `table` or `table.column`."""
        return sorted(self.page.locator(f"#cards {selector}").evaluate_all(f"(all) => all.map({_LABEL})"))

    def labels_in_sight(self, selector):
        script = f"(all) => all.filter({_IS_IN_SIGHT}).map({_LABEL})"
        return sorted(self.page.locator(f"#cards {selector}").evaluate_all(script))

    def button(self, table, column=None):
        card = self.page.locator(".card", has=self.page.locator(".title").get_by_text(table, exact=True))
        if column is None:
            return card.locator(".title")
        return card.locator(".row", has=self.page.get_by_text(column, exact=True))

    def texts(self, selector):
        return self.page.locator(selector).all_text_contents()

    def listed(self, section, parts=".name, .badge"):
        """The entries of a section of the panel, in order, each as the texts of some of its parts."""
        entries = self.page.locator(f'#panel [aria-label="{section}"] .list > :is(.entry, .hop)')
        return [" | ".join(texts) for texts in entries.evaluate_all(_TEXTS_OF_PARTS, parts)]

    def sections(self):
        return self.page.locator("#panel > section").evaluate_all(
            "(all) => all.map((each) => each.ariaLabel)"
        )

    def link_count(self, selector=""):
        return self.page.locator(f"#links .link{selector}").count()

    def search(self, query):
        """The results, each as its name and its whereabouts."""
        self.page.fill("#search", query)
        return list(zip(self.texts("#results .name"), self.texts("#results .entry small"), strict=True))

    def find(self, query):
        self.page.fill("#search", query)
        self.page.keyboard.press("Enter")
        return self

    def switch(self, name):
        self.page.get_by_role("switch", name=name).click()

    def scale(self):
        return self.page.evaluate("new DOMMatrix(document.getElementById('world').style.transform).a")

    def download(self, what):
        """The path of the file, and the name that it is offered under."""
        with self.page.expect_download() as expected:
            self._export(f"Download {what}")
        return expected.value.path(), expected.value.suggested_filename

    def copy(self, what):
        self._export(f"Copy {what}")
        self.page.get_by_text(f"{what} copied.").wait_for()
        return self.page.evaluate("navigator.clipboard.readText()")

    def _export(self, button):
        if not self.page.locator("#exports").is_visible():
            self.page.get_by_role("button", name="Export").click()
        self.page.get_by_label(button).click()
