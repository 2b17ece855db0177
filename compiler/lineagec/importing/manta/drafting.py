"""A Repository as a Draft, which takes over its nodes."""

from collections.abc import Mapping

from lineagec.formats.manta import MANTA_NAMES
from lineagec.importing.manta.via import Passage, find_passages
from lineagec.inputs.draft import Draft, Lineage
from lineagec.inputs.manta.repository import Attributes, Repository
from lineagec.inputs.manta.shaping import shape
from lineagec.model.details import NO_DETAILS, Details, Fact, FactKey, Field, only
from lineagec.model.graph import Node
from lineagec.model.template import EdgeType

_FIELDS = {name: field for field, name in MANTA_NAMES.items()}
_EXTERNAL_FIELDS = {name: field for name, field in _FIELDS.items() if field is not Field.DATATYPE}
"""An external node's `datatype` is never built, so there it stays an attribute."""


def draft_of(repository: Repository, *, pulled: bool = False) -> Draft:
    """What is `pulled` belongs to the scanners, and need not be built again."""
    draft = Draft()
    draft.graph = repository.graph
    shape(repository, draft)
    direct = draft.lineage[None] = Lineage(dict.fromkeys(repository.edges, NO_DETAILS))
    for owner, attributes in repository.attributes.items():
        if isinstance(owner, Node):
            owner.details = _details(
                attributes, _EXTERNAL_FIELDS if owner.external and not pulled else _FIELDS
            )
        else:
            direct.edges[owner] = _details(_last_values_last(attributes), _FIELDS)
    passages = find_passages(repository)
    for leaf, passage in passages.items():
        _route_through_job(draft, leaf, passage)
    _find_generated(draft, repository, passages)
    return draft


def _last_values_last(attributes: Attributes) -> Attributes:
    """Manta keeps only the last value of an edge's attribute, so dropping repeats must not change which."""
    return {name: list(dict.fromkeys(reversed(values)))[::-1] for name, values in attributes.items()}


def _details(attributes: Attributes, fields: Mapping[str, Field]) -> Details:
    details: dict[FactKey, Fact] = {}
    for name, values in attributes.items():
        details[fields.get(name, name) if all(values) else name] = Fact(tuple(dict.fromkeys(values)), 0)
    return details


def _route_through_job(draft: Draft, leaf: Node, passage: Passage) -> None:
    job, column, direct = leaf.table, passage.column, draft.lineage[None].edges
    del direct[leaf, column, EdgeType.DIRECT]
    for source, _, kind in passage.incoming:
        del direct[source, leaf, kind]
        draft.edge(source, column, kind, leaf.details if kind is EdgeType.DIRECT else NO_DETAILS, job=job)
    if all(kind is not EdgeType.DIRECT for _, _, kind in passage.incoming):
        draft.generated(column, leaf.details, job=job)
    leaf.details = NO_DETAILS
    draft.made.add(leaf)


def _find_generated(draft: Draft, repository: Repository, passages: Mapping[Node, Passage]) -> None:
    """A column that has logic and no source, in a table whose other columns are fed."""
    with_logic = [
        node
        for node in repository.attributes
        if isinstance(node, Node) and node.leaf and node not in passages and Field.LOGIC in node.details
    ]
    if not with_logic:
        return
    fed = {target for _, target, kind in repository.edges if kind is EdgeType.DIRECT}
    written = {column.table for column in fed}
    for column in with_logic:
        if column not in fed and column.table in written and len(column.details[Field.LOGIC].values) == 1:
            draft.generated(column, only(column.details, Field.LOGIC))
            column.details = {key: fact for key, fact in column.details.items() if key is not Field.LOGIC}
