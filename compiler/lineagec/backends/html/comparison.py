"""Two snapshots as one, with a mark on whatever differs. Where a thing is written is no difference."""

from collections.abc import Callable, Mapping, Sequence
from typing import Literal, NamedTuple, TypeAlias, TypeVar

from lineagec.backends.html.snapshot import EdgeKey, EdgeRecord, NodeRecord, Snapshot

Key = TypeVar("Key")
Record = TypeVar("Record", NodeRecord, EdgeRecord)
Properties: TypeAlias = dict[str, Sequence[str]]


class Change(NamedTuple):
    what: str
    before: Sequence[str]
    after: Sequence[str]


class Mark(NamedTuple):
    status: Literal["added", "removed", "changed"]
    changes: Sequence[Change] = ()


class Marks(NamedTuple):
    nodes: Mapping[str, Mark]
    edges: Mapping[EdgeKey, Mark]


def compare(base: Snapshot, head: Snapshot) -> tuple[Snapshot, Marks]:
    both = head._replace(nodes=_union(base.nodes, head.nodes), edges=_union(base.edges, head.edges))
    return both, Marks(
        _marks(base.nodes, head.nodes, _node_properties), _marks(base.edges, head.edges, _stated_properties)
    )


def _union(base: Mapping[Key, Record], head: Mapping[Key, Record]) -> dict[Key, Record]:
    return {**head, **{key: record for key, record in base.items() if key not in head}}


def _marks(
    base: Mapping[Key, Record], head: Mapping[Key, Record], properties: Callable[[Record], Properties]
) -> dict[Key, Mark]:
    marks = {key: Mark("removed") for key in base if key not in head}
    for key, record in head.items():
        if key not in base:
            marks[key] = Mark("added")
        elif record != base[key] and (changes := _changes(properties(base[key]), properties(record))):
            marks[key] = Mark("changed", changes)
    return marks


def _changes(before: Properties, after: Properties) -> list[Change]:
    pairs = (Change(what, before.get(what, ()), after.get(what, ())) for what in before | after)
    return [change for change in pairs if set(change.before) != set(change.after)]


def _stated_properties(record: NodeRecord | EdgeRecord) -> Properties:
    facts = record.facts
    return {
        "Description": facts.description,
        "Data type": facts.datatype,
        "Logic": facts.logic,
        **{f"Attribute {name}": values for name, values in facts.attributes},
    }


def _node_properties(record: NodeRecord) -> Properties:
    kind = record.kind
    return {
        "Type": [kind.type],
        "Resource": [kind.resource],
        "Layer": [kind.layer],
        "Scanned": ["yes" if kind.external else "no"],
        "Generated": ["yes" if kind.generated else "no"],
        **_stated_properties(record),
    }
