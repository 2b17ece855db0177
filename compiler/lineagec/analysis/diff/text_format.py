"""A diff for a terminal."""

from collections.abc import Iterator
from functools import lru_cache

import click

from lineagec.analysis.diff.entries import Entries, Entry, Kind
from lineagec.analysis.diff.phrases import (
    Phrase,
    Value,
    headlines,
    notes,
    render,
    totals,
    uncompared,
    verdict,
)
from lineagec.analysis.diff.review import Review
from lineagec.analysis.diff.side import Citation
from lineagec.analysis.short_names import Name
from lineagec.diagnostics.wording import printable

_SIGNS = {
    Kind.ADDED: click.style("+", fg="green"),
    Kind.REMOVED: click.style("-", fg="red"),
    Kind.CHANGED: click.style("~", fg="yellow"),
    Kind.RENAMED: click.style(">", fg="cyan"),
}


def format_text(review: Review) -> str:
    entries = Entries(review)
    lines = list(map(_plain, uncompared(review)))
    if first := headlines(review, entries.names):
        lines += [*map(_plain, first), ""]
    for group in entries.groups:
        lines.append(click.style(printable(review.paths[group.table]), bold=True))
        lines += [line for entry in entries.of(group) for line in _lines(_SIGNS[entry.kind], entry)]
        lines.append("")
    if review.breaks:
        lines.append(click.style("Breaking", fg="red", bold=True))
        lines += [line for entry in entries.breaking() for line in _lines("!", entry)]
        lines.append("")
    lines += map(_plain, notes(review))
    lines.append(f"{_plain(verdict(review))}. {totals(review)}".rstrip())
    return "\n".join(lines)


def format_headlines(review: Review) -> list[str]:
    """Return what a log must show when the diff itself goes to a page."""
    faults = [["This diff is partial. In the base: ", Name(fault)] for fault in review.earlier.faults]
    return list(map(_plain, [*uncompared(review), *faults, *headlines(review, Entries(review).names)]))


def _lines(sign: str, entry: Entry) -> Iterator[str]:
    yield f"  {sign} {_plain(entry.phrase)}  ({_where(entry.citation)})"
    if entry.downstream:
        yield f"      downstream: {_plain(entry.downstream)}"


@lru_cache(maxsize=256)  # One flow's edges come in a run, and share a place.
def _where(citation: Citation) -> str:
    return printable(f"{citation.place}{' in the base' if citation.in_base else ''}")


def _plain(phrase: Phrase) -> str:
    return printable(render(phrase, _quoted))


def _quoted(name: Name) -> str:
    return f"`{name}`" if isinstance(name, Value) else name
