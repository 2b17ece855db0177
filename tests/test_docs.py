"""Runs README.md and each page in docs/, from top to bottom, in a folder of its own.

The folder starts with a copy of `examples/`. What a fence does depends on its first line:

- Any language with `title="path"`: the text is written to that path, relative to the page's folder. A later
  fence with the same title replaces the file.
- `console`: each line that starts with `$ ` is run, and the lines after it must be what it prints, standard
  error included. A line `...` stands for any number of lines. `cd` lasts to the end of the fence, and
  `echo $?` prints the last exit status. A plain `lineagec` command runs in this process, any other in `sh`.
- `pycon`: run by doctest.
- Anything else, such as `sh` or a `yaml` fragment with no title, is only shown.

Relative links must lead to a file. To fill in or refresh the output of `console` fences, run this file with
`LINEAGEC_UPDATE_DOCS=1` and read the diff; output that still matches is left as it is.
"""

import os
import re
import shutil

import pytest

from tests.support.pages import FENCE, run_page
from tests.support.workspace import REPOSITORY

PAGES = [REPOSITORY / "README.md", *sorted((REPOSITORY / "docs").rglob("*.md"))]

every_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


@every_page
def test_the_page_shows_what_really_happens(page, workspace):
    shutil.copytree(REPOSITORY / "examples", "examples", ignore=shutil.ignore_patterns("build"))
    shown = page.read_text(encoding="utf-8")

    real = run_page(shown, workspace)

    if os.environ.get("LINEAGEC_UPDATE_DOCS") and real != shown:
        page.write_text(real, encoding="utf-8")
    else:
        assert shown == real


@every_page
def test_relative_links_lead_to_files(page):
    prose = FENCE.sub("", page.read_text(encoding="utf-8"))
    links = re.findall(r"\]\((?!\w+:)([^)#]+)[^)]*\)", prose)

    assert [link for link in links if not (page.parent / link).exists()] == []


def test_the_readme_links_to_every_page():
    readme = PAGES[0].read_text(encoding="utf-8")

    assert [page.name for page in PAGES[1:] if f"({page.relative_to(REPOSITORY)})" not in readme] == []
