"""The lineage page in Chromium, read the way a person reads it."""

from contextlib import contextmanager

from playwright.sync_api import sync_playwright

_LABEL = """(button) => {
  const name = (element) => element.querySelector(".name").textContent;
  return button.matches(".row") ? `${name(button.closest(".card"))}.${name(button)}` : name(button);
}"""


@contextmanager
def chromium(path):
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=["--disable-gpu", "--disable-quic"])


class Viewer:
    """One tab, which remembers its requests and whatever its console complained of."""

    def __init__(self, page):
        self.page, self.requests, self.complaints = page, [], []
        page.on("request", lambda request: self.requests.append(request.url))
        page.on("console", lambda message: self.complaints.append(message.text))
        page.on("pageerror", lambda error: self.complaints.append(error.stack))

    def go(self, url):
        self.page.goto("about:blank")
        self.page.goto(url)
        return self

    def labels(self, selector):
        """Of the titles and rows that match: `table` or `table.column`."""
        return sorted(self.page.locator(f"#cards {selector}").evaluate_all(f"(all) => all.map({_LABEL})"))

    def button(self, table, column=None):
        card = self.page.locator(".card", has=self.page.locator(".title").get_by_text(table, exact=True))
        if column is None:
            return card.locator(".title")
        return card.locator(".row", has=self.page.get_by_text(column, exact=True))

    def texts(self, selector):
        return self.page.locator(selector).all_text_contents()

    def listed(self, section):
        """The names in a section of the panel, each with its note."""
        entries = self.page.locator(f'#panel section[aria-label="{section}"] .entry')
        return sorted(" ".join(each.locator(".name, .badge").all_text_contents()) for each in entries.all())

    def link_count(self, selector=""):
        return self.page.locator(f"#links .link{selector}").count()
