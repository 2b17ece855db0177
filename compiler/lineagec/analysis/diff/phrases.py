"""The words of a diff for people: the sentences that open and close it.

A phrase keeps users' text apart from ours, so that each format can escape it in its own way.
"""

import sys
from collections.abc import Callable, Iterable, Sequence
from typing import TypeAlias

from lineagec.analysis.diff.breaking import Acceptance
from lineagec.analysis.diff.downstream import is_report
from lineagec.analysis.diff.guards import GuardChange
from lineagec.analysis.diff.review import Review
from lineagec.analysis.short_names import Name, ShortNames
from lineagec.diagnostics.findings import with_place
from lineagec.diagnostics.wording import counted
from lineagec.model.graph import Node
from lineagec.queries.compare import Comparison

_MOST_FAULTS = 3
_MOST_ENTRIES = 8


class Value(Name):
    """Logic, a description or the like, which needs quotes where nothing else sets it off."""


Phrase: TypeAlias = Sequence[str]


def render(phrase: Phrase, escape: Callable[[Name], str]) -> str:
    return "".join([escape(part) if isinstance(part, Name) else part for part in phrase])


def joined(names: Iterable[Name], most: int = 8) -> list[str]:
    every = list(names)
    parts = [part for name in every[:most] for part in (", ", name)][1:]
    return [*parts, f" and {len(every) - most:,} more"] if len(every) > most else parts


def verdict(review: Review) -> Phrase:
    scope = (
        [" at or upstream of ", *joined(map(Name, review.where.conditions))]
        if review.where.conditions
        else []
    )
    if review.exact.is_empty:
        opening = "No lineage changes"
    else:
        opening = counted(len(review.breaks), "breaking change") if review.breaks else "No breaking changes"
    counts = [
        (len({each for one in review.acceptances for each in one.excused}), "accepted break", ""),
        (len(review.removed_reports), "report", " removed"),
        (len(affected_reports(review)), "report", " downstream"),
        (len(review.new_errors), "new error", ""),
        (len(review.guard_changes), "guard", " changed"),
    ]
    more = [f", {counted(number, noun)}{state}" for number, noun, state in counts if number]
    partial = " (partial)" if review.is_partial else ""
    return [opening, *scope, " against ", Name(review.earlier.name), *more, partial]


def headlines(review: Review, names: ShortNames, most: int = sys.maxsize) -> list[Phrase]:
    """Return what a reviewer must not miss, with at most `most` lines of a kind and names in a line."""
    lines: list[Phrase] = []
    if review.removed_reports:
        lines.append(["Removed reports: ", *joined((names[each] for each in review.removed_reports), most)])
    if review.owners:
        lines.append(["Owners of what is hit: ", *joined(map(Name, review.owners), most)])
    kinds: dict[str, list[Phrase]] = {
        "changed guard": [_guard_change(each, min(most, _MOST_ENTRIES)) for each in review.guard_changes],
        "acceptance": [_acceptance(each, names, min(most, _MOST_ENTRIES)) for each in review.acceptances],
        "new error": [["New error: ", Name(with_place(each))] for each in review.new_errors],
    }
    for noun, phrases in kinds.items():
        lines += phrases[:most]
        if len(phrases) > most:
            lines.append([f"And {counted(len(phrases) - most, f'more {noun}')}."])
    return lines


def _guard_change(change: GuardChange, most: int) -> Phrase:
    phrase = [
        "Guard changed: ",
        Value(change.guard),
        " of " if change.guard == "approval" else " in ",
        Name(change.place),
    ]
    if change.removed:
        phrase += [" loses ", *joined(map(Value, change.removed), most)]
    if change.added:
        phrase += ["; it gains " if change.removed else " gains ", *joined(map(Value, change.added), most)]
    return phrase


def _acceptance(acceptance: Acceptance, names: ShortNames, most: int) -> Phrase:
    excused = joined((names[each.column] for each in acceptance.excused), most) or ["nothing in this change"]
    return [
        "Accepted: ",
        Name(acceptance.path),
        ", because ",
        Value(acceptance.reason),
        ". It excuses ",
        *excused,
    ]


def affected_reports(review: Review) -> list[Node]:
    return list(filter(is_report, dict.fromkeys(node.table for node in review.impact)))


def totals(review: Review) -> str:
    """Return a line such as `Nodes: 1 added, 2 renamed. Edges: 3 removed.`"""
    nodes, edges, _ = review.beyond_renames
    counts = {"Nodes": {**nodes._asdict(), "renamed": review.renames}, "Edges": edges._asdict()}
    return " ".join(
        f"{title}: {', '.join(f'{len(items):,} {kind}' for kind, items in lists.items() if items)}."
        for title, lists in counts.items()
        if any(lists.values())
    )


def uncompared(review: Review) -> list[Phrase]:
    """These go first, since "no changes" would otherwise mislead."""
    reason = (
        " was not compared: its files are not in the base commit, since git ignores them or a submodule "
        "holds them. Put their earlier version where the input's `base` points. "
        "That key counts only once it is in the base commit's lineagec.yaml."
    )
    return [["The input ", Name(name), reason] for name in review.earlier.uncompared]


def notes(review: Review) -> list[Phrase]:
    faults = review.earlier.faults
    found: list[Phrase] = []
    if faults:
        found.append(["This diff is partial: what the base failed to compile shows as added, or not at all."])
        found += [["In the base: ", Name(fault)] for fault in faults[:_MOST_FAULTS]]
    if len(faults) > _MOST_FAULTS:
        found.append([f"The base has {counted(len(faults) - _MOST_FAULTS, 'more error')}."])
    if review.earlier.is_absent:
        found.append(["The base has no project here, so everything is new."])
    if outside := _size(review.whole) - _size(review.exact):
        found.append([f"Left out by the selection: {counted(outside, 'other change')}."])
    if review.exact.nodes.removed or review.exact.edges.removed:
        found.append(["Manta keeps removed nodes and edges, and old names, until its next major revision."])
    return found


def _size(comparison: Comparison) -> int:
    return sum(
        len(each.added) + len(each.removed) + len(each.changed)
        for each in (comparison.nodes, comparison.edges)
    )
