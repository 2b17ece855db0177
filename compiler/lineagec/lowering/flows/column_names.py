"""Looking up the names in a flow's `columns`, `filter` and `except`."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import partial

from lineagec.diagnostics.codes import Code
from lineagec.diagnostics.wording import listing
from lineagec.lowering.flows.expansion import Feed, Pairing, columns_of
from lineagec.lowering.flows.scope import FlowScope
from lineagec.lowering.flows.tables import Tables, columns_named
from lineagec.macroedges.matching import Strategy
from lineagec.model.graph import Node
from lineagec.model.origin import Origin
from lineagec.model.paths import PathError, split_path
from lineagec.queries.lookup import fitting
from lineagec.syntax.document import FlowOptions, Text


def resolve_feeds(scope: FlowScope, tables: Sequence[Node], target: Node) -> list[Feed]:
    """The entries that this target has. `check_names_were_found` reports those that no target has."""
    feeds, sources = [], Tables(tables)
    for entry in scope.options.columns:
        columns = columns_named([target], entry.target.text)
        if len(columns) > 1:
            _fail_ambiguous(scope, entry.target, columns)
        elif columns:
            found = [_source_column(scope, sources, name) for name in entry.sources]
            if all(found):
                feeds.append(Feed(columns[0], list(filter(None, found)), entry.target.origin, entry.details))
            else:
                columns[0].fed = True  # Its finding has been given; it is not `unmapped-column` as well.
    return feeds


def resolve_filters(scope: FlowScope, tables: Sequence[Node]) -> list[tuple[Node, Origin]]:
    sources = Tables(tables)
    found = [(_source_column(scope, sources, name), name.origin) for name in scope.options.filters]
    return [(column, origin) for column, origin in found if column]


def check_names_were_found(scope: FlowScope, pairings: Sequence[Pairing]) -> None:
    """A name in `columns`, `except` or `except_tables` that fits nothing anywhere is a slip."""
    options = scope.options
    sources = [source for pairing in pairings for source in pairing.sources]
    targets = [pairing.target for pairing in pairings]
    if options.columns and pairings:
        _check_entries(scope, Tables(pairings[0].sources), Tables(targets))
    if options.excepted and pairings:
        columns = columns_of([*sources, *targets])
        for name in _unknown(options.excepted, columns, scope.withheld):
            scope.fail_unknown(name, "column", [*sources, *targets], columns)
    for name in _unknown(options.excepted_tables, scope.tables_seen, scope.withheld):
        parents = [table.parent for table in scope.tables_seen if table.parent]
        scope.fail_unknown(name, "table", parents or [*sources, *targets], scope.tables_seen)


def check_source_names(scope: FlowScope, tables: Sequence[Node]) -> None:
    """For a flow whose target is unknown: a slip on its other side is a second mistake."""
    if all(source.table.is_table for source in tables):
        sources = Tables(tables)
        for name in names_of_source_columns(scope.options):
            _source_column(scope, sources, name)


def check_target_names(scope: FlowScope, targets: Sequence[Node]) -> None:
    """For a flow whose source is unknown: a slip on its other side is a second mistake."""
    if scope.strategy is not Strategy.COPY and all(target.table.is_table for target in targets):
        columns = columns_of(targets)
        for name in _unknown([entry.target for entry in scope.options.columns], columns):
            scope.fail_unknown(name, "column", targets, columns)


def names_of_source_columns(options: FlowOptions) -> list[Text]:
    return [*options.filters, *(name for entry in options.columns for name in entry.sources)]


def _check_entries(scope: FlowScope, sources: Tables, targets: Tables) -> None:
    """An entry's sources can be wrong as well as its target, and one run reports both."""
    for entry in scope.options.columns:
        if not targets.columns_named(entry.target.text):
            scope.fail_unknown(entry.target, "column", targets.nodes, targets.columns)
            for name in entry.sources:
                _source_column(scope, sources, name)


def _unknown(names: Sequence[Text], nodes: Sequence[Node], also_known: Iterable[str] = ()) -> list[Text]:
    known = {node.name for node in nodes}.union(also_known)
    return [name for name in names if name.text not in known]


def _source_column(scope: FlowScope, sources: Tables, name: Text) -> Node | None:
    """In the sources, then as `<a source's name>/column`, then as a reference."""
    segments: list[str] = []
    found = sources.columns_named(name.text)
    if not found and not name.text.startswith("/"):
        with suppress(PathError):
            segments = split_path(name.text)
        found = _in_sources(scope, sources, name, segments)
    if len(found) == 1:
        return found[0]
    if found:
        _fail_ambiguous(scope, name, found)
    elif name.text.startswith("/") or scope.references.can_start(name):
        return _referenced_column(scope, name)
    elif len(segments) == 2 and (tables := sources.fitting(segments[0])):
        scope.fail_unknown(Text(segments[1], name.origin), "column", tables, columns_of(tables))
    elif len(segments) > 1:
        return _referenced_column(scope, name)
    else:
        scope.fail_unknown(name, "column", [source.table for source in sources.nodes], sources.columns)
    return None


def _in_sources(scope: FlowScope, sources: Tables, name: Text, segments: list[str]) -> Sequence[Node]:
    if len(segments) == 2:
        table = (scope.builder.paths.segments(name) or segments)[0] if "${" in segments[0] else segments[0]
        return fitting(segments[1], partial(columns_named, sources.fitting(table)))
    return fitting(segments[0], sources.columns_named) if len(segments) == 1 else ()


def _referenced_column(scope: FlowScope, name: Text) -> Node | None:
    node = scope.references.resolve(name)
    if node is not None and node.leaf:
        return node
    if node is not None:
        scope.fail(Code.UNKNOWN_NODE, f"there is no column `{name.text}`; it names `{node.path}`", at=name)
    scope.failed = True
    return None


def _fail_ambiguous(scope: FlowScope, name: Text, columns: Sequence[Node]) -> None:
    message = f"`{name.text}` could be {listing([column.path for column in columns], 'or')}"
    short = f"{columns[0].table.segment}/{columns[0].segment}"
    distinct = len({column.table.name for column in columns}) == len(columns)
    scope.fail(
        Code.AMBIGUOUS_NODE, message, f"say which: `{short if distinct else columns[0].path}`", at=name
    )
