import os
import re

from tests.support.pages import run_page
from tests.support.workspace import REPOSITORY, copy_example

PAGE = REPOSITORY / "docs/pull-requests.md"


def test_the_manual_shows_the_comment_that_its_commands_write(workspace):
    """The comment holds a fence of its own, so it cannot be shown in a `console` fence."""
    copy_example("retail", "examples/retail")
    page = PAGE.read_text(encoding="utf-8")
    before, shown, after = re.split(r"(?<=<!-- comment.md -->\n)|(?=<!-- end -->)", page)

    run_page(before, workspace)

    written = (workspace.root / "examples/retail/comment.md").read_text(encoding="utf-8")
    if os.environ.get("LINEAGEC_UPDATE_DOCS"):
        PAGE.write_text(f"{before}{written}\n{after}", encoding="utf-8")
    else:
        assert shown == f"{written}\n"
