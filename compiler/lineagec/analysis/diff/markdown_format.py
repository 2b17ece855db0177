"""A diff as a pull-request comment. Names reach the template escaped, so an override is safe too."""

from itertools import islice
from typing import Any

from lineagec.analysis import markdown
from lineagec.analysis.diff.entries import Entries, Entry, Group, Kind
from lineagec.analysis.diff.phrases import (
    Phrase,
    affected_reports,
    headlines,
    notes,
    render,
    totals,
    uncompared,
    verdict,
)
from lineagec.analysis.diff.picture import Picture
from lineagec.analysis.diff.review import Review
from lineagec.bundled import TEMPLATES
from lineagec.diagnostics.wording import counted
from lineagec.project.load import Project
from lineagec.project.tree import DiskTree, SourceTree
from lineagec.project.user_templates import render_user_template

MOST_BYTES = 65_000
"""GitHub takes 65,536 characters. This leaves room for the marker by which a bot finds its comment again."""

_MOST_ROWS = (200, 100, 50, 25, 12, 6, 3, 1, 0)
"""The lengths of list that are tried, until the comment fits."""
_MOST_HEADLINES = 25
_LONGEST_TEXT = 300
_CUT = "**This comment was cut short to fit.** `lineagec diff` prints everything.\n\n"


def format_markdown(review: Review) -> str:
    """The first lines are not the template's to print, since a pull request can edit the template."""
    tree, path = _template(review.project)
    comment = _Comment(review)
    for most in _MOST_ROWS:
        body = (
            render_user_template(tree, path, comment.values(most)).removeprefix(comment.heading).strip("\n")
        )
        opening = comment.first_lines(most)
        if len((text := f"{opening}{body}".rstrip()).encode(errors="replace")) <= MOST_BYTES:
            return text
    # Only a project's own template gets here. Whole lines are kept, so that no name loses its escapes.
    kept = (_CUT + text).encode(errors="replace")[:MOST_BYTES]
    return kept.rpartition(b"\n")[0].decode()


def _template(project: Project) -> tuple[SourceTree, str]:
    """One member's own template comes before its workspace's."""
    for each in (*(project.focus if len(project.focus) == 1 else ()), project):
        if own := each.settings.section("diff").get("template"):
            return each.location.tree, own
    return DiskTree(TEMPLATES / "reports"), "diff.md.j2"


def code(text: str) -> str:
    return markdown.code(text if len(text) <= _LONGEST_TEXT else f"{text[:_LONGEST_TEXT]}…")


class _Comment:
    def __init__(self, review: Review) -> None:
        self._review = review
        self._entries = Entries(review)
        self._picture = Picture(review, self._entries)
        self._reports = affected_reports(review)
        self._opening = {
            "verdict": _markdown(verdict(review)),
            "totals": totals(review),
            "notes": [_markdown(note) for note in notes(review)],
            "partial": review.is_partial,
        }
        self.heading = f"### {self._opening['verdict']}\n"

    def first_lines(self, most: int) -> str:
        review = self._review
        warnings = "".join(f"**Warning:** {_markdown(each)}\n\n" for each in uncompared(review))
        lines = headlines(review, self._entries.names, max(min(most, _MOST_HEADLINES), 1))
        return f"{warnings}{self.heading}\n" + "".join(f"{_markdown(line)}\n\n" for line in lines)

    def values(self, most: int) -> dict[str, Any]:
        """Return what the template can use, with no list longer than `most`."""
        review, entries = self._review, self._entries
        groups = entries.groups[:most]
        # Each table gets an equal share of the lines, so that one large change hides no other.
        share = max(2 * most // max(len(groups), 1), 1)
        tables = [self._table(group, share) for group in groups]
        drawing = self._picture.draw(most)
        left_out = [
            (len(review.breaks) - most, "breaking change", ""),
            (len(self._reports) - most, "report", ""),
            (len(entries.groups) - most, "changed table", ""),
            (sum(table["has_more"] for table in tables), "table", "some details of {}"),
            (drawing.tables_left_out, "table", "{} of the picture"),
            (drawing.arrows_left_out, "arrow", "{} of the picture"),
        ]
        return self._opening | {
            "breaking": [_entry(entry) for entry in islice(entries.breaking(), most)],
            "reports": [code(entries.names[report]) for report in self._reports[:most]],
            "tables": tables,
            "mermaid": drawing.text,
            "left_out": [(form or "{}").format(counted(n, noun)) for n, noun, form in left_out if n > 0],
        }

    def _table(self, group: Group, most: int) -> dict[str, Any]:
        changes = list(islice(self._entries.of(group), most + 1))
        return {
            "name": code(self._entries.names[group.table]),
            "path": code(self._review.paths[group.table]),
            "nodes": _counts(group.nodes, len(group.changed_nodes), len(group.renames)),
            "edges": _counts(group.edges, len(group.changed_edges)),
            "changes": [_entry(entry) for entry in changes[:most]],
            "has_more": len(changes) > most,
        }


def _counts(lists: dict[Kind, list[Any]], changed: int, renamed: int = 0) -> str:
    counts = {kind: len(items) for kind, items in lists.items()}
    counts |= {Kind.CHANGED: changed, Kind.RENAMED: renamed}
    return ", ".join(f"{count:,} {kind}" for kind, count in counts.items() if count)


def _entry(entry: Entry) -> dict[str, str]:
    return {
        "kind": entry.kind.value,
        "text": _markdown(entry.phrase),
        "place": code(str(entry.citation.place)) + (" in the base" if entry.citation.in_base else ""),
        "downstream": _markdown(entry.downstream),
    }


def _markdown(phrase: Phrase) -> str:
    return render(phrase, code)
