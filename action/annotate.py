"""A step of the action: each line of the pull request that changes the lineage gets an annotation.

It reads `lineagec diff --format json` on standard input.
"""

import json
import sys
from collections.abc import Iterator
from typing import Any

from lineagec.diagnostics.formats import GITHUB_ANNOTATIONS, github_command
from lineagec.diagnostics.wording import listing


def annotations(diff: dict[str, Any]) -> Iterator[str]:
    """A line that was only deleted has no place in the pull request, so the comment alone cites it."""
    changed: dict[tuple[str, int], set[str]] = {}
    for item in (each for kind in ("nodes", "edges") for each in diff[kind]["added"] + diff[kind]["changed"]):
        if item["side"] == "head":
            changed.setdefault((item["file"], item["line"]), set()).add(item.get("path") or item["target"])
    breaking = {each["path"] for each in diff["breaking"]}
    breaking_first = sorted(changed, key=lambda place: (breaking.isdisjoint(changed[place]), place))
    for file, line in breaking_first[:GITHUB_ANNOTATIONS]:
        broken = breaking & changed[file, line]
        level, verb = ("warning", "breaks") if broken else ("notice", "changes")
        message = f"This line {verb} the lineage of {listing(sorted(broken or changed[file, line]))}."
        yield github_command(level, [message], file=file, line=line, title="lineagec diff")


if __name__ == "__main__":
    if text := sys.stdin.read():  # The review has said why there is no diff.
        for command in annotations(json.loads(text)):
            print(command)
