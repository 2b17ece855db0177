"""Models in the order of their dependencies, and then exposures."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from lineagec.diagnostics.codes import Code
from lineagec.diagnostics.problems import each_of
from lineagec.diagnostics.sources import SourceFile
from lineagec.diagnostics.wording import listing
from lineagec.errors import UsageError
from lineagec.inputs.dbt.hooks import rendered, writing_hooks
from lineagec.inputs.dbt.manifest import DbtNode, DbtProject, Exposure, read_project
from lineagec.inputs.dbt.snapshots import bookkeeping_columns
from lineagec.inputs.dbt.warehouse import (
    add_catalogued,
    add_documentation,
    attribute_details,
    stored_name,
    table_of,
    warehouse_at,
    written_name,
)
from lineagec.inputs.definitions import Definitions
from lineagec.inputs.sink import Sink, facts
from lineagec.inputs.sql.catalogue import Table
from lineagec.inputs.sql.cursor import QualifiedName
from lineagec.inputs.sql.definitions import fill
from lineagec.inputs.sql.dialects import DIALECTS, dialect_named
from lineagec.inputs.sql.expressions import Evaluator
from lineagec.inputs.sql.parsing import parse_tokens
from lineagec.inputs.sql.passages import Passages
from lineagec.inputs.sql.queries import relation_of
from lineagec.inputs.sql.reader import SqlReader
from lineagec.inputs.sql.reporting import Reporter, UnreadableError
from lineagec.inputs.sql.scope import Scope
from lineagec.inputs.sql.tokens import tokens_from
from lineagec.inputs.sql.values import Relation
from lineagec.inputs.texts import read_each, read_text
from lineagec.model.graph import Node
from lineagec.model.template import EdgeType
from lineagec.project.input_files import InputFile
from lineagec.queries.ordering import needs_first
from lineagec.queries.walk import breadth_first

_EPHEMERAL_PREFIX = "__dbt__cte__"
_EPHEMERAL_CTE = re.compile(rf"{_EPHEMERAL_PREFIX}\w+\W?\s+as\s*\(", re.IGNORECASE)
_GENERATE = (
    "`dbt docs generate` writes the compiled SQL, and catalog.json with every table's columns; "
    "dbt 2.0 writes the catalog only with `--write-catalog`"
)


class DbtOptions(NamedTuple):
    into: str | None = None
    renames: Mapping[str, str] = {}
    flatten: bool = False


def read_dbt(manifests: Sequence[InputFile], options: DbtOptions, sink: Sink) -> None:
    projects = read_each(manifests, lambda file, _: read_project(file), sink)
    readers = [_DbtReader(project, options, sink) for project in projects]
    sink.connect_later(lambda: "; ".join([reader.connect() for reader in readers]))


class _DbtReader:
    def __init__(self, project: DbtProject, options: DbtOptions, sink: Sink) -> None:
        self._project, self._sink = project, sink
        self._metadata = self._excerpt("metadata", f"adapter_type: {project.adapter}").start
        self._dialect = dialect_named(project.adapter) or DIALECTS["ansi"]._replace(
            fold=None, ignores_case=True
        )
        self._catalogue = warehouse_at(
            sink, self._dialect, project, options.into, options.renames, self._metadata
        )
        self._catalogue.flatten = options.flatten
        self._read: set[Node] = set()
        """The tables that the SQL of the model at hand reads."""
        self._files: dict[str, SourceFile] = {}
        self._tables: dict[str, Table] = {}
        for key, node in project.nodes.items():
            self._files[key] = self._compiled(node)
            if node.materialized != "ephemeral":
                self._catalogue.begin_statement(self._files[key].start)
                self._tables[key] = table_of(node, self._catalogue)
                describe = partial(self._add_catalogued, node)
                if node.kind == "source":
                    sink.borrow(self._tables[key].node, self._files[key].start, describe)
                else:
                    describe()
        self._definitions = Definitions(sink)
        for key, node in project.nodes.items():
            table = self._tables.get(key)
            path = [each.name for each in table.node.ancestry()] if table and node.is_built else None
            self._definitions.add(key, path, node.parents, partial(self._define, node))
        self._hooks = self._declare_hooks()

    def _add_catalogued(self, node: DbtNode) -> None:
        self._catalogue.begin_statement(self._files[node.id].start)
        add_catalogued(node, self._tables[node.id], self._catalogue)

    def _define(self, node: DbtNode) -> None:
        if table := self._tables.get(node.id):
            reporter = self._catalogue.begin_statement(self._files[node.id].start)
            if node.is_built:
                table.begin_definition(reporter.start)
                self._build(node, table)
                table.end_definition()
                self._sink.close(table.node)
            else:
                self._sink.complete([each.name for each in table.node.ancestry()])
                table.take_declared_columns()
                if not table.complete:  # Whoever has the table does not list its columns.
                    self._add_catalogued(node)
            add_documentation(node, table, self._catalogue)

    def connect(self) -> str:
        if not dialect_named(self._project.adapter):
            message = "this adapter's dialect is not known, so its SQL is read as standard SQL"
            self._sink.problems.add(Code.UNRESOLVED_LINEAGE, self._metadata, message)
        self._definitions.run_all()
        for exposure in self._project.exposures:
            self._expose(exposure)
        if self._hooks:
            self._hooks.connect()
        return self._coverage()

    def _declare_hooks(self) -> SqlReader | None:
        texts: dict[str, None] = {}
        for number, (text, owners) in enumerate(writing_hooks(self._project, self._dialect), 1):
            written = [rendered(text, owner, self._project, self._dialect) for owner in owners]
            texts |= dict.fromkeys(filter(None, written))
            if unread := [owner for owner, each in zip(owners, written, strict=True) if each is None]:
                message = f"this hook of {listing(unread)} may write data, and its Jinja is not run"
                hint = "if it does, add the SQL that it runs to the project, as an input or with `import sql`"
                start = self._excerpt(f"hook-{number}", text).start
                self._sink.problems.add(Code.UNREADABLE_INPUT, start, message, hint=hint)
        if not texts:
            return None
        built = (table.node for key, table in self._tables.items() if self._project.nodes[key].is_built)
        # Hooks run in the target's schema, whose name dbt lengthens for the models that have their own.
        if schemas := [node.ancestry()[1:-1] for node in built]:
            home = min(schemas, key=lambda path: len(path[-1].name))
            self._catalogue.home = tuple(self._dialect.stored(each.name) for each in home)
        reader = SqlReader(self._catalogue, self._sink.problems)
        reader.declare([self._excerpt(f"hook-sql-{n}", text) for n, text in enumerate(texts, 1)])
        return reader

    def _excerpt(self, key: str, text: str) -> SourceFile:
        """A manifest is one endless line, so findings show a node's own text."""
        file = self._project.file
        return self._sink.problems.sources.add(
            f"{file.path}#{key}", f"{file.shown_as}#{key}", text.replace("\r\n", "\n")
        )

    def _compiled(self, node: DbtNode) -> SourceFile:
        """Its places lead to the model's own file, if that is in the folder above the manifest's."""
        file = self._excerpt(node.id, self._sql(node) or node.name)
        file.find_statements = lambda: [range(len(file.text))]
        file.sql = Passages(file, self._dialect)
        has_file = node.is_built and node.path.endswith((".sql", ".py")) and not self._sink.importing
        if has_file and (model := self._project.file.beside(f"../{node.path}")):
            with suppress(UsageError):
                file.compiled_from = read_text(model, self._sink.problems.sources)
        return file

    def _build(self, node: DbtNode, table: Table) -> None:
        file = self._files[node.id]
        try:
            self._read_sql(node, table, file)
        except (UnreadableError, RecursionError) as error:
            known = UnreadableError.of(error)
            message = f"`{node.name}` is linked to its parents only as a whole: {known}"
            hint = None if node.sql or node.is_python else _GENERATE
            self._sink.problems.add(
                Code.UNREADABLE_INPUT, file.start + (known.offset or 0), message, hint=hint
            )
            table.feed_whole(self._stored(node.parents))

    def _sql(self, node: DbtNode) -> str:
        """With a table's name wherever a parent is read by other means."""
        sql = node.sql
        for parent in filter(None, map(self._project.nodes.get, node.parents)):
            if parent.relation and not written_name(parent, self._dialect):
                parts = (part.text.replace('"', '""') for part in stored_name(parent, self._dialect))
                sql = sql.replace(parent.relation, ".".join(f'"{part}"' for part in parts))
        return sql

    def _read_sql(self, node: DbtNode, table: Table, file: SourceFile) -> None:
        if node.is_python:
            raise UnreadableError("it is written in Python")
        self._read.clear()
        rows, evaluator = self._query(node, file, self._missing_ephemerals(node))
        if unread := [each.name for each in self._stored(node.parents) if each not in self._read]:
            message = f"`{node.name}` depends on {listing(unread)}, which its compiled SQL does not read"
            evaluator.reporter.unresolved(
                message,
                hint="what a macro or a hook reads is not linked",
                faults=each_of(unread, f"the SQL of `{node.name}` does not read "),
            )
        if node.kind == "snapshot":
            # The settings are parsed apart from the SQL, so their positions are not the file's.
            settings = replace(evaluator, reporter=evaluator.reporter._replace(has_positions=False))
            rows = replace(rows, columns=[*rows.columns, *bookkeeping_columns(node, rows, settings)])
        if node.catalogued:
            self._fill_catalogued(node, table, rows, evaluator.reporter)
        else:
            fill(table, rows, (), evaluator.reporter, hint=_GENERATE)
            table.complete = not rows.unlisted

    def _query(self, node: DbtNode, file: SourceFile, scope: Scope) -> tuple[Relation, Evaluator]:
        tokens = [each for each in tokens_from(file.text, 0, self._dialect) if each.word != ";"]
        if not node.sql or not tokens:
            raise UnreadableError("the manifest has no compiled SQL for it")
        catalogue = self._catalogue
        reporter = catalogue.begin_statement(file.start + tokens[0].start)
        own = self._tables.get(node.id)
        home = [self._dialect.stored(each.name) for each in own.node.ancestry()[1:-1]] if own else None

        def find_table(name: QualifiedName) -> Table:
            table = catalogue.completed_table(catalogue.path(name, home))
            self._read.add(table.node)
            return table

        evaluator = Evaluator(self._dialect, reporter, find_table, relation_of)
        return evaluator.relation(parse_tokens(tokens, self._dialect), scope), evaluator

    def _missing_ephemerals(self, node: DbtNode) -> Scope:
        """dbt puts ephemeral models into the SQL as CTEs. Where it has not yet, their own SQL stands in."""
        if _EPHEMERAL_CTE.search(node.sql):
            return Scope()
        ctes: dict[str, Relation] = {}
        nodes = self._project.nodes
        ephemerals = {
            key: nodes[key].parents for key in self._upstream(node.parents) if key not in self._tables
        }
        for parent in map(nodes.__getitem__, needs_first(ephemerals)):
            name = self._dialect.name(_EPHEMERAL_PREFIX + parent.parts[-1], quoted=False)
            file = self._files[parent.id]
            ctes[name.key], _ = self._query(parent, file, Scope(ctes=ctes))
        return Scope(ctes=ctes)

    def _fill_catalogued(self, node: DbtNode, table: Table, rows: Relation, reporter: Reporter) -> None:
        unexplained = []
        for name in table.names():
            if (value := rows.value_of(name)) is None:
                unexplained.append(name.text)
            else:
                table.feed(table.column(name), value.filtered(rows.filters))
        if unexplained:
            message = f"where {listing(unexplained)} of `{node.name}` came from is not known"
            reporter.unresolved(
                message,
                hint="catalog.json has it, but no one result of the SQL has that name",
                faults=each_of(unexplained, "the source of ", f" of `{node.name}` is not known"),
            )
            table.feed_whole([each for unlisted in rows.unlisted for each in unlisted.tables])
        for column in rows.columns:  # The catalog may be older than the SQL.
            if column.name and column.name.key not in table.columns and len(rows.named(column.name)) == 1:
                table.feed(
                    table.column(column.name, origin=column.value.origin, like=column.value),
                    column.value.filtered(rows.filters),
                )

    def _upstream(self, keys: list[str]) -> list[str]:
        """These nodes, and the parents of those that are ephemeral."""
        nodes = self._project.nodes
        return list(
            breadth_first(
                keys, lambda key: () if key in self._tables else nodes[key].parents, nodes.__contains__
            )
        )

    def _stored(self, keys: list[str]) -> list[Node]:
        return [self._tables[key].node for key in self._upstream(keys) if key in self._tables]

    def _expose(self, exposure: Exposure) -> None:
        sink, origin = self._sink, self._excerpt(exposure.id, exposure.name).start
        folder = sink.node(sink.resource("Custom Reports", origin), self._project.name, origin)
        report = sink.node(
            folder, exposure.name, origin, "Report", details=facts(origin, description=exposure.description)
        )
        sink.describe(report, attribute_details(exposure.attributes, origin))
        for table in self._stored(exposure.parents):
            sink.edge(table, report, origin)
        if others := [key for key in exposure.parents if key not in self._project.nodes]:
            message = f"`{exposure.name}` is not linked to {listing(others)}: only tables are imported"
            faults = each_of(others, f"`{exposure.name}` is not linked to ")
            self._sink.problems.add(Code.UNRESOLVED_LINEAGE, origin, message, faults=faults)

    def _coverage(self) -> str:
        built = [table for key, table in self._tables.items() if self._project.nodes[key].is_built]
        columns = {column for table in built for column in table.stored_columns()}
        direct = [
            flow for flow in self._sink.flows if flow.type is EdgeType.DIRECT and flow.target in columns
        ]
        sourced, known = {flow.target for flow in direct if flow.source}, {flow.target for flow in direct}
        return (
            f"Columns of models and snapshots: {len(sourced):,} with a source, "
            f"{len(known - sourced):,} generated, {len(columns - known):,} unknown"
        )
