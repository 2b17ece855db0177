"""A diff as the lineage page: both versions in one drawing, beside the very entries that the text has."""

from collections.abc import Container, Iterable, Sequence
from typing import Any

from lineagec.analysis.diff.entries import Entries, Entry, Kind
from lineagec.analysis.diff.phrases import (
    Phrase,
    Value,
    affected_reports,
    headlines,
    notes,
    totals,
    uncompared,
    verdict,
)
from lineagec.analysis.diff.review import Review
from lineagec.analysis.short_names import Name
from lineagec.backends.html.links import source_url
from lineagec.backends.html.page import render_page
from lineagec.backends.html.payload import Payload
from lineagec.model.graph import Edge, Node
from lineagec.queries.compare import Changes, Difference, Item

_LABELS = {"datatype": "Data type"}


def format_html(review: Review) -> str:
    payload = Payload(review.head.build, since=(review.base.build, review.whole_beyond_renames))
    diff = {"marks": _marks(review, payload), "report": _Report(review, payload).data()}
    return render_page(payload.data() | diff)


class _Report:
    def __init__(self, review: Review, payload: Payload) -> None:
        self._review, self._numbers = review, payload.numbers
        self._entries = Entries(review)
        self._paths = {file.shown_as: file.path for file in review.project.sources.files}

    def data(self) -> dict[str, Any]:
        review, entries = self._review, self._entries
        return {
            "verdict": _parts(verdict(review)),
            "totals": totals(review),
            "partial": review.is_partial,
            "warnings": list(map(_parts, uncompared(review))),
            "headlines": list(map(_parts, headlines(review, entries.names))),
            "notes": list(map(_parts, notes(review))),
            "reports": [self._numbers[report] for report in affected_reports(review)],
            "breaking": list(map(self._entry, entries.breaking())),
            "groups": [
                {"table": self._numbers[group.table], "entries": list(map(self._entry, entries.of(group)))}
                for group in entries.groups
            ],
        }

    def _entry(self, entry: Entry) -> dict[str, Any]:
        (file, line), in_base = entry.citation
        return {
            "kind": entry.kind,
            "node": self._numbers[entry.subject],
            "text": _parts(entry.phrase),
            "downstream": _parts(entry.downstream),
            "place": {
                "file": file,
                "line": line,
                "url": "" if in_base else source_url(self._review.project, self._paths[file]),
                "inBase": in_base,
            },
        }


def _parts(phrase: Phrase) -> list[Any]:
    """Our words are strings, and users' text is a list of its kind and itself."""
    return [
        ("value" if isinstance(part, Value) else "name", part) if isinstance(part, Name) else part
        for part in phrase
    ]


def _marks(review: Review, payload: Payload) -> dict[str, Any]:
    """Every difference is marked, or the drawing would be of neither version.

    What `--where` leaves out is marked as such, so that the page does not open on it.
    """
    nodes, edges, kept = review.whole_beyond_renames
    # A comparison does not list the root of a resource that comes or goes with its nodes.
    new = set(review.head.graph.roots).difference(kept.values())
    gone = [root for root in review.base.graph.roots if root not in kept]
    node_marks = _by_item(Changes([*nodes.added, *new], [*nodes.removed, *gone], nodes.changed))
    for old, now in review.whole_renames:
        was = ("Name", [old.name], [now.name]) if old.name != now.name else ("Path", [old.path], [now.path])
        others = node_marks[now]["changes"] if now in node_marks else []
        node_marks[now] = {"status": Kind.RENAMED, "changes": [was, *others]}
    edge_marks = _by_item(edges)
    if review.where.conditions:
        listed = review.beyond_renames
        _leave_out(node_marks, {*_by_item(listed.nodes), *(now for _, now in review.renames)})
        _leave_out(edge_marks, _by_item(listed.edges))
    return {"nodes": _numbered(payload.nodes, node_marks), "edges": _numbered(payload.edges, edge_marks)}


def _leave_out(marks: dict[Item, dict[str, Any]], listed: Container[Item]) -> None:
    for item, mark in marks.items():
        mark["isLeftOut"] = item not in listed


def _by_item(changes: Changes[Item]) -> dict[Item, dict[str, Any]]:
    marks: dict[Item, dict[str, Any]] = {}
    for kind, items in ((Kind.ADDED, changes.added), (Kind.REMOVED, changes.removed)):
        marks |= {item: {"status": kind, "changes": []} for item in items}
    for _, item, differences in changes.changed:
        mark = marks.setdefault(item, {"status": Kind.CHANGED, "changes": []})
        mark["changes"] += map(_change, differences)
    return marks


def _numbered(items: Iterable[Node | Edge], marks: dict[Any, Any]) -> list[tuple[int, Any]]:
    return [(number, marks[item]) for number, item in enumerate(items) if item in marks]


def _change(difference: Difference) -> tuple[str, Sequence[str], Sequence[str]]:
    """Return the panel's label for a difference, and the values before and after."""
    name, is_attribute, before, after, *_ = difference
    if is_attribute:
        return f"Attribute {name}", before, after
    if name in ("external", "generated"):
        before, after = (["no"], ["yes"]) if "true" in after else (["yes"], ["no"])
    return _LABELS.get(name, name[0].upper() + name[1:]), before, after
