"""The evidence for people: a page that prints well, and the same in Markdown."""

import re
from base64 import b64encode
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from hashlib import sha256
from typing import Any, NamedTuple

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from lineagec.analysis.evidence.diagram import draw
from lineagec.analysis.evidence.gather import Element, Evidence, State
from lineagec.analysis.evidence.trail import Step
from lineagec.analysis.markdown import code
from lineagec.analysis.short_names import ShortNames
from lineagec.bundled import TEMPLATES
from lineagec.diagnostics.wording import counted, printable
from lineagec.model.graph import Node
from lineagec.queries.gaps import GapKind
from lineagec.version import VERSION

_GAP_TITLES = {
    GapKind.UNFED: "Unfed column",
    GapKind.WHOLE_TABLE: "Whole-table hop",
    GapKind.UNREAD: "Not read",
}
_APPROVAL_WORDS = {
    State.CURRENT: "contains this fingerprint",
    State.STALE: "does not contain this fingerprint",
    State.MISSING: "is not set",
}
_BASIS = (
    "This document states what the project's files say: the lineage that people wrote down, and what was "
    "read from its inputs, such as SQL. No database was queried and no data was examined."
)
_TERMS = {
    "Element": "A selected column.",
    "Hop": "One step from some columns to another. Hops are listed from the element back to its sources.",
    "Original source": "A column at which the element's value starts, as far as the project knows.",
    "Filter": "A hop that chooses rows and carries no value, as a join or a WHERE does. The summary counts "
    "only the hops that carry the value.",
    "Gap": "A place upstream where the lineage is incomplete: a column that nothing feeds, a hop between "
    "whole tables, or a part of an input that was not read.",
    "Fingerprint": "A digest of every hop, its logic and every gap upstream, filters included. If two "
    "documents give an element one fingerprint, its lineage is the same in both.",
}
_BREAKS = re.compile(r"(?<=[/_])(?=[^/_])")


class _Row(NamedTuple):
    step: Step
    targets: list[Node]


def format_html(evidence: Evidence) -> str:
    templates = _templates(evidence, is_html=True)
    style = templates.get_template("evidence.css.j2").render()
    style_hash = b64encode(sha256(style.encode()).digest()).decode()
    return templates.get_template("evidence.html.j2").render(style=style, style_hash=style_hash)


def format_markdown(evidence: Evidence) -> str:
    return _templates(evidence, is_html=False).get_template("evidence.md.j2").render()


def _templates(evidence: Evidence, *, is_html: bool) -> Environment:
    """HTML is escaped as it is written. In Markdown, the filter `code` does that."""
    templates = Environment(
        loader=FileSystemLoader(TEMPLATES / "reports"),
        autoescape=is_html,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    paths, tables = evidence.trails.paths, _tables(evidence)
    names = ShortNames(dict.fromkeys(table.parent for table in tables if table.parent))
    templates.filters |= {
        "code": lambda value: "<br>".join(map(code, _lines(str(value)))),
        "text": lambda value: "\n".join(_lines(str(value))),
        "breakable": lambda value: Markup("<wbr>").join(_BREAKS.split(printable(str(value)))),
        "counted": counted,
        "name": names.__getitem__,
        "path": paths.__getitem__,
        "by_table": _by_table,
        "rows": _rows,
        "diagram": partial(draw, names=names),
    }
    values: dict[str, Any] = {
        **evidence._asdict(),
        "version": VERSION,
        "gap_titles": _GAP_TITLES,
        "tables": sorted(tables, key=lambda table: (names[table].casefold(), paths[table])),
        "approval_words": _APPROVAL_WORDS,
        "basis": _BASIS,
        "terms": _TERMS,
        "summary": _summary(evidence.elements),
        "has_owners": _has_owners(evidence),
        "has_approvals": any(each.approvals for each in evidence.elements),
    }
    templates.globals |= values
    return templates


def _summary(elements: Sequence[Element]) -> str:
    with_gaps = sum(bool(each.trail.gaps) for each in elements)
    states = Counter(approval.state for each in elements for approval in each.approvals)
    approvals = ", ".join(f"{states[state]:,} {state}" for state in State if states[state])
    text = f"{counted(len(elements), 'element')}, {f'{with_gaps:,}' if with_gaps else 'none'} with a gap."
    return f"{text} Approvals: {approvals}." if approvals else text


def _has_owners(evidence: Evidence) -> bool:
    steps = (step for each in evidence.elements for step in (*each.trail.values, *each.trail.filters))
    columns = (each.column for each in evidence.elements)
    return any(step.owners for step in steps) or any(map(evidence.trails.owners, columns))


def _lines(text: str) -> list[str]:
    """Line breaks stay. Other characters that could hide or reorder text are spelt out."""
    return [printable(line.removesuffix("\r").expandtabs(4)) for line in text.strip("\r\n").split("\n")]


def _tables(evidence: Evidence) -> list[Node]:
    def nodes() -> Iterator[Node | None]:
        for element in evidence.elements:
            trail = element.trail
            yield element.column
            yield from (gap.node for gap in trail.gaps)
            for step in (*trail.values, *trail.filters):
                yield from (step.target, step.job, *step.sources)

    return list(dict.fromkeys(node.table for node in nodes() if node))


def _by_table(nodes: Iterable[Node]) -> list[tuple[Node, list[Node]]]:
    """Pair each table with its columns among the nodes. It has none if it stands for itself."""
    tables: dict[Node, list[Node]] = {}
    for node in nodes:
        tables.setdefault(node.table, []).extend([node] if node.leaf else [])
    return list(tables.items())


def _rows(steps: Sequence[Step]) -> list[_Row]:
    """A condition bears on all the columns that its statement writes, and is shown once for them."""
    rows: dict[object, _Row] = {}
    for step in steps:
        key = step._replace(target=step.target.table) if step.is_filter else step
        rows.setdefault(key, _Row(step, [])).targets.append(step.target)
    return list(rows.values())
