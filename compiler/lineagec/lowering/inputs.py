"""Pass: run the readers of outside formats, in step with the `like` and `copy` that they depend on."""

from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from operator import attrgetter

from lineagec.diagnostics.codes import Code
from lineagec.diagnostics.problems import Note, Problems
from lineagec.diagnostics.wording import counted, listing
from lineagec.errors import UsageError
from lineagec.inputs.sink import Input, InputFlow, ListedColumn, Sink
from lineagec.lowering.builder import Builder
from lineagec.lowering.declare.layers import Layers
from lineagec.lowering.declare.types import infer_types
from lineagec.lowering.flows.on_demand import PathKey, StepsOnDemand, path_key_of
from lineagec.lowering.rivals import report_foreign_changes, report_rival_definitions
from lineagec.lowering.variables import PathReader, variables_in
from lineagec.model.details import NO_DETAILS, accumulated
from lineagec.model.graph import Canvas, Layer, Node, Owner, Resource
from lineagec.model.origin import NOWHERE, FileId, Origin, file_id
from lineagec.model.paths import best_spelling, name_and_type
from lineagec.model.template import EdgeType, Template
from lineagec.queries.lookup import look_up
from lineagec.syntax.document import Text


class InputReaders:
    """The readers of a project's `inputs`, and of what is being imported into it."""

    def __init__(
        self, builder: Builder, layers: Layers, inputs: Sequence[Input], imported: Input | None
    ) -> None:
        self.builder, self.layers, self.project = builder, layers, builder.project
        self.open_tables: set[Node] = set()
        self.temporaries: set[PathKey] = set()
        self.temporary_makers: dict[PathKey, dict[PathKey, Origin]] = {}
        self.sinks = [_GraphSink(self, each, importing=False) for each in inputs]
        self._imported = imported and _GraphSink(self, imported, importing=True)
        self._providers: dict[PathKey, list[tuple[_GraphSink, Callable[[], bool]]]] = {}
        self._provided_below: dict[PathKey, list[PathKey]] = {}
        self.borrowed: list[tuple[_GraphSink, Node, Callable[[], None]]] = []
        self.borrowing_files: set[FileId] = set()
        self._running: list[_GraphSink] = []
        self._files_owned = len(self.project.sources.files)
        self._steps: StepsOnDemand | None = None
        self.flows: list[InputFlow] = []
        """Each edge, and each generated column, once."""
        self.summaries: dict[str, str] = {}
        self.option_paths: list[Sequence[str]] = []

    def __bool__(self) -> bool:
        return bool(self.sinks or self._imported)

    def declare(self) -> None:
        """Let each reader make, or promise, the nodes that it defines."""
        for sink in self.sinks:
            self._call(sink, sink.read)
            if sink.owner.external and sink.input.defines_tables:
                self._unmark_nodes_of(sink)
        for sink, table, describe in self.borrowed:
            if not self._is_anothers(table, sink):
                self._call(sink, describe)
        functions = {name for sink in self.sinks for name in sink.functions}
        for sink in self.sinks:
            sink.foreign_functions |= functions - sink.functions
        if self.sinks:
            infer_types(self.builder)

    def connect(self, steps: StepsOnDemand | None = None) -> None:
        """Run what is left of each reader. A step that lacks a node may ask for this while one is running."""
        self._steps = steps or self._steps
        for sink in self.sinks:
            if sink not in self._running and sink.postponed:
                work, sink.postponed = sink.postponed, None
                if self._steps and not sink.input.defines_tables:
                    self._steps.run_all(
                        except_above=[path_key_of(sink.segments(each)) for each in sink.input.homes]
                    )
                    infer_types(self.builder)
                self._call(sink, work)

    def finish(self) -> None:
        """Run the import, which sees all that the project makes, and gather every reader's flows."""
        self._steps = None
        if sink := self._imported:
            infer_types(self.builder)
            self._call(sink, sink.read)
            if sink.postponed:
                self._call(sink, sink.postponed)
        absent = {column for each in self.sinks for column in each.absent}
        for each in [*self.sinks, *filter(None, [sink])]:
            if absent:
                each.flows = [flow for flow in each.flows if absent.isdisjoint((flow.source, flow.target))]
            flows = _merged(_without_loops(each.flows, self.builder.problems))
            self.flows += [flow._replace(external=True) for flow in flows] if each.owner.external else flows
            for table, (columns, origin) in each.defined.items():
                self._report_further_columns(table, columns, origin)
            if summary := each.summary_line():
                earlier = self.summaries.get(each.input.name)
                self.summaries[each.input.name] = f"{earlier}; {summary}" if earlier else summary
        if len(self.sinks) > 1:
            report_rival_definitions(self.sinks, self.builder.problems)
            report_foreign_changes(self.sinks, self.builder.problems)
        self._keep_variables()
        recovery, problems = self.builder.recovery, self.builder.problems
        is_incomplete = recovery.incomplete or recovery.files_missing
        if is_incomplete and not sink and not self.project.members and problems.has_errors():
            # A reader cannot tell which tables lack their columns only because of an error elsewhere.
            problems.withdraw(Code.UNRESOLVED_LINEAGE)

    def provide(self, path: PathKey, sink: "_GraphSink", define: Callable[[], bool]) -> None:
        self._providers.setdefault(path, []).append((sink, define))
        for length in range(1, len(path)):
            self._provided_below.setdefault(path[:length], []).append(path)

    def supply(self, path: PathKey, *, below: bool) -> bool:
        """Have the inputs define what a step reads. Return False if one is waiting for that very step."""
        holders = [path[:length] for length in range(1, len(path) + 1)]
        is_whole = True
        for key in [*holders, *(self._provided_below.get(path, ()) if below else ())]:
            for sink, define in self._providers.get(key, ()):
                with self._turn_of(sink):
                    is_whole &= define()
        return is_whole

    def complete(self, path: PathKey, reader: "_GraphSink") -> None:
        if all(sink is not reader for sink, _ in self._providers.get(path, ())):
            self.supply(path, below=False)
            if self._steps:
                self._steps.run_writers_of(path)

    def columns_by_job(self) -> dict[Node, dict[Node, Origin]]:
        """Return the columns that each job writes, with the first place that says so."""
        by_job: dict[Node, dict[Node, Origin]] = {}
        for flow in self.flows:
            if flow.job:
                by_job.setdefault(flow.job, {}).setdefault(flow.target, flow.origin)
        return by_job

    def mark_external_nodes(self) -> None:
        if any(sink.owner.external for sink in self.sinks):
            graph = self.builder.graph
            for node in graph.walk():
                node.external |= graph.owner(node).external
            for resource in graph.resources:
                resource.external = resource.root.external

    def _unmark_nodes_of(self, sink: "_GraphSink") -> None:
        """They are all marked at the end. What other inputs add under them must not inherit it."""
        graph = self.builder.graph
        for node in graph.walk():
            if node.external and graph.owner(node) is sink.owner:
                node.external = False

    def tables_without_owner(self) -> set[Node]:
        """Return those of which no input or member has the last word on the columns."""
        return self.open_tables | {table for _, table, _ in self.borrowed if self.is_borrowed(table)}

    def is_borrowed(self, node: Node) -> bool:
        return file_id(node.origin) in self.borrowing_files

    def _is_anothers(self, table: Node, borrower: "_GraphSink") -> bool:
        providers = self._providers.get(path_key_of(each.name for each in table.ancestry()), ())
        if any(sink is not borrower for sink, _ in providers):
            return True
        is_owned = not (table.external or self.is_borrowed(table))
        return is_owned and self.builder.graph.owner(table).project != borrower.owner.project

    def _call(self, sink: "_GraphSink", work: Callable[[], str | None]) -> None:
        try:
            with self._turn_of(sink):
                sink.summary = work() or sink.summary
        except UsageError as error:
            if sink.importing:
                raise
            self.builder.problems.add(Code.INVALID_INPUT, sink.input.origin, str(error))
            self.builder.recovery.files_missing = True
            sink.postponed = None

    @contextmanager
    def _turn_of(self, sink: "_GraphSink") -> Iterator[None]:
        """The files that are read meanwhile belong to this reader."""
        self._claim_files()
        self._running.append(sink)
        try:
            yield
        finally:
            self._claim_files()
            self._running.pop()

    def _claim_files(self) -> None:
        files = self.project.sources.files
        for file in files[self._files_owned :] if self._running else ():
            self.builder.owners[file.id] = self._running[-1].owner
        self._files_owned = len(files)

    def _keep_variables(self) -> None:
        """A node that an input's path names by a variable remembers that, whoever made the node."""
        for path in self.option_paths:
            for depth, segment in enumerate(path, 1):
                nodes, rest = look_up(self.builder.graph.roots, path[:depth])
                name = name_and_type(segment)[0]
                for node in (node for node in nodes if not rest and node.name == name):
                    node.name = best_spelling([node.name, name])

    def _report_further_columns(self, table: Node, columns: Collection[Node], origin: Origin) -> None:
        graph, defined = self.builder.graph, set(columns)
        further: dict[Origin, list[str]] = {}
        for leaf in table.leaves():
            if leaf not in defined and graph.owner(leaf).input is None:
                further.setdefault(leaf.origin, []).append(leaf.name)
        for at, names in further.items():
            self.builder.problems.add(
                Code.CONFLICTING_DECLARATION,
                at,
                f"an input defines `{table.path}`, and gives it no column {listing(names, 'or')}",
                hint="change the input's own file; to describe or mark a column, use `annotate`",
                note=Note(origin, "it is defined here"),
                focus=names[0],
            )


def _without_loops(flows: list[InputFlow], problems: Problems) -> list[InputFlow]:
    """No flow joins a whole table to itself. Through a job, each half of the way becomes a flow."""
    looped = {
        (each.target, each.job) for each in flows if each.source is each.target and _is_forbidden_loop(each)
    }
    if not looped:
        return flows
    kept = []
    for flow in flows:
        if flow.job and flow.source and (flow.target, flow.job) in looped:
            kept.append(flow._replace(target=flow.job, job=None))
            kept.append(InputFlow(flow.job, flow.target, EdgeType.DIRECT, NO_DETAILS, flow.origin))
        elif _is_forbidden_loop(flow):
            message = f"the edge from `{flow.target.path}` to itself is left out"
            hint = "a flow can join a column to itself, but not a whole table"
            problems.add(Code.DROPPED_DATA, flow.origin, message, hint=hint)
        else:
            kept.append(flow)
    return kept


def _is_forbidden_loop(flow: InputFlow) -> bool:
    return flow.source is flow.target and not flow.target.leaf and not flow.unchecked


def _merged(flows: Sequence[InputFlow]) -> list[InputFlow]:
    """An outside tool may say one thing many times, so a repeat is no mistake, and its details add up."""
    merged: dict[object, InputFlow] = {}
    for key, flow in zip(map(attrgetter("source", "target", "type", "job"), flows), flows, strict=True):
        if (first := merged.setdefault(key, flow)) is not flow and flow.details:
            merged[key] = first._replace(details=accumulated(first.details, flow.details))
    return list(merged.values())


class _GraphSink(Sink):
    def __init__(self, readers: InputReaders, input: Input, *, importing: bool) -> None:
        builder, project = readers.builder, readers.project.member_at(input.origin)
        super().__init__(builder.graph, project.templates, builder.problems, readers.open_tables, importing)
        self._readers, self._builder = readers, builder
        self.input, self._variables = input, project.variables
        self.owner = Owner(project.connection, input.name, input.external)
        self.postponed: Callable[[], str | None] | None = None
        self.summary, self.temporaries = "", readers.temporaries
        self.temporary_makers = readers.temporary_makers

    def read(self) -> str | None:
        return self.input.read(self)

    def summary_line(self) -> str:
        count = self.input.other_files
        others = f"{counted(count, 'file')} of other kinds passed over" if count else ""
        return "; ".join(filter(None, [self.summary, others]))

    def is_declared(self, node: Node) -> bool:
        return self._builder.owners.get(file_id(node.origin), self.owner) is not self.owner

    def is_closed(self, table: Node) -> bool:
        is_defined = any(table in sink.defined for sink in self._readers.sinks)
        return not self.importing and is_defined and table not in self.defined

    def listed_columns(self, table: Node) -> Sequence[ListedColumn]:
        return next(filter(None, (sink.list_columns(table) for sink in self._readers.sinks)), ())

    def restate(self, node: Node, origin: Origin) -> None:
        if file_id(origin) in self._readers.borrowing_files:
            return
        if self._readers.is_borrowed(node) or self._takes_over(node):  # Whoever makes it owns it.
            node.origin = origin
        elif origin not in (places := self._builder.restated.setdefault(node, [])):
            places.append(origin)

    def _takes_over(self, node: Node) -> bool:
        """Another repository's build also lists those of our tables that it reads."""
        owner = self._builder.owners.get(file_id(node.origin), self.owner)
        return owner.external and not (self.owner.external or self.importing)

    def close(self, table: Node) -> None:
        if table not in self.defined or not (further := list(filter(self._takes_over, table.leaves()))):
            return
        columns, origin = self.defined[table]
        gone = [leaf for leaf in further if leaf not in columns]
        for leaf in gone:
            message = f"an input defines `{table.path}` with no column `{leaf.name}`, so that gives no edge"
            note = Note(origin, "it is defined here")
            self.problems.add(Code.UNRESOLVED_LINEAGE, leaf.origin, message, note=note)
        self.absent.update(gone)
        self.remove(gone)

    def add_layer(self, layer: Layer, origin: Origin) -> None:
        self._readers.layers.add_from_input(layer, origin)

    def add_resource(
        self,
        name: str,
        template: Template,
        origin: Origin,
        *,
        layer: Layer | None = None,
        external: bool = False,
    ) -> Resource:
        layer = layer or self._readers.layers.of_resource(None, template, origin)
        return self._builder.add_resource(Resource(name, template, layer, origin, external=external))

    def remove(self, nodes: Collection[Node]) -> None:
        for parent in {node.parent for node in nodes if node.parent and node.parent not in nodes}:
            parent.keep_children([child for child in parent.children.values() if child not in nodes])
        for root in [root for root in self.graph.roots if root in nodes]:
            self._builder.remove_resource(root.resource)

    def add_canvas(self, canvas: Canvas) -> None:
        if self.importing:  # Another project's drawings would replace this one's default canvases.
            self._builder.canvases.append(canvas)

    def segments(self, path: str) -> list[str]:
        unset = {name: f"${{{name}}}" for name in variables_in(path)} if self.importing else {}
        problems = Problems()
        reader = PathReader({**unset, **self._variables}, problems)
        if segments := reader.segments(Text(path.rstrip("/") or path, NOWHERE)):
            if not self.importing:
                self._readers.option_paths.append(segments)
            return segments
        raise UsageError(next(iter(problems)).message)

    def borrow(self, table: Node, origin: Origin, describe: Callable[[], None]) -> None:
        if self.importing:
            describe()
        else:
            self._readers.borrowing_files.add(file_id(origin))
            self._readers.borrowed.append((self, table, describe))

    def connect_later(self, connect: Callable[[], str | None]) -> None:
        self.postponed = connect

    def provide(self, path: Sequence[str], define: Callable[[], bool]) -> None:
        if not self.importing:
            self._readers.provide(path_key_of(path), self, define)

    def complete(self, path: Sequence[str]) -> None:
        if not self.importing:
            self._readers.complete(path_key_of(path), self)
