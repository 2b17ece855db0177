import os
import re

import pytest

from tests.support.pages import run_page
from tests.support.workspace import REPOSITORY, copy_example


@pytest.mark.parametrize(
    ("name", "example", "folder", "cut_at"),
    [
        ("docs/pull-requests.md", "retail", "examples/retail", None),
        ("README.md", "sql-warehouse", "shop", "\n<details>"),
    ],
)
def test_a_page_shows_the_comment_that_its_commands_write(workspace, name, example, folder, cut_at):
    """The comment holds a fence of its own, so it cannot be shown in a `console` fence."""
    copy_example(example, f"examples/{example}")
    page = REPOSITORY / name
    markers = r"(?<=<!-- comment.md -->\n)|(?=<!-- end -->)"
    before, shown, after = re.split(markers, page.read_text(encoding="utf-8"))

    run_page(before, workspace)

    written = (workspace.root / folder / "comment.md").read_text(encoding="utf-8")
    written = written.partition(cut_at)[0] if cut_at else written
    if os.environ.get("LINEAGEC_UPDATE_DOCS"):
        page.write_text(f"{before}{written}\n{after}", encoding="utf-8")
    else:
        assert shown == f"{written}\n"
