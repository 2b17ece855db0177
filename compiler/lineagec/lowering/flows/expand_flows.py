"""Pass: run `like`, `copy` and `via` in the order of their dependencies, then expand every other flow."""

from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from typing import NamedTuple

from lineagec.diagnostics.codes import Code
from lineagec.diagnostics.problems import Note, Problems
from lineagec.diagnostics.wording import listing
from lineagec.lowering.builder import Builder, Duplicate
from lineagec.lowering.declare.types import infer_types
from lineagec.lowering.flows.column_names import names_of_source_columns
from lineagec.lowering.flows.expand_flow import expand_flow
from lineagec.lowering.flows.expansion import Expansion
from lineagec.lowering.flows.expansion_limit import check_expansion_limit
from lineagec.lowering.flows.job_leaves import add_job_leaves, columns_written
from lineagec.lowering.flows.like import duplicate_node
from lineagec.lowering.flows.on_demand import StepsOnDemand
from lineagec.lowering.flows.schedule import Step, generations, path_key, schedule
from lineagec.lowering.inputs import InputReaders
from lineagec.lowering.references import Reach, References
from lineagec.macroedges.matching import Strategy
from lineagec.model.graph import Node
from lineagec.model.origin import Origin
from lineagec.syntax.document import FlowDeclaration, Text


class Expanded(NamedTuple):
    expansions: list[Expansion]
    """One for each flow that could run, in the order of the sources."""
    job_leaves: dict[Node, dict[Node, Node]]
    """By job, then by the column that the leaf feeds."""
    edges_to_duplicate: list[tuple[Origin, dict[Node, Node]]]
    """For each `like` that takes edges, each original's duplicate."""


def expand_flows(
    builder: Builder, references: References, flows: Sequence[FlowDeclaration], readers: InputReaders
) -> Expanded:
    return _Expander(builder, references, flows, readers).run()


class _Expander:
    def __init__(
        self,
        builder: Builder,
        references: References,
        flows: Sequence[FlowDeclaration],
        readers: InputReaders,
    ) -> None:
        self._builder = builder
        self._references = references
        self._flows = flows
        self._readers = readers
        self._columns_of_inputs: dict[Node, dict[Node, Origin]] = {}
        self._expansions: dict[int, Expansion] = {}
        """Those of the flows that make nodes, by position."""
        self._result = Expanded([], {}, [])
        self._jobs: set[Node] = set()
        self._taking_edges: dict[Node, tuple[Origin, dict[Node, Node]]] = {}
        self._quiet_references = references.reporting_to(Problems())

    def run(self) -> Expanded:
        makers = {
            i
            for i, flow in enumerate(self._flows)
            if flow.options.via or flow.options.strategy is Strategy.COPY
        }
        early = self._run_with_inputs(sorted(makers)) if self._readers.sinks else []
        done = {step.key for step in early}
        steps = [step for step in self._steps(sorted(makers)) if step.key not in done]
        ordered, circles = schedule(steps)
        for circle in circles:
            self._report_circle(circle)
        for step in set(steps).difference(ordered):
            self._give_up(step)
        check_expansion_limit(self._builder, ordered)
        self._run_steps(ordered)
        if steps or self._readers:
            infer_types(self._builder)
        self._references.settle_types()
        if self._taking_edges:
            self._order_edges_to_duplicate([*early, *ordered])
        for position, flow in enumerate(self._flows):
            if position not in makers:
                self._result.expansions.append(expand_flow(self._builder, self._references, flow, self._jobs))
            elif position in self._expansions:
                self._result.expansions.append(self._expansions[position])
        return self._result

    def _steps(self, makers: Sequence[int]) -> list[Step]:
        return [*self._like_steps(), *self._flow_steps(makers)]

    def _run_with_inputs(self, makers: Sequence[int]) -> list[Step]:
        """Run the readers of the inputs. Return the steps that had to run for them."""
        ordered, _ = schedule(self._steps(makers))
        check_expansion_limit(self._builder, ordered)
        early = StepsOnDemand(self._builder, self._quiet_references, ordered, self._readers, self._give_up)
        self._readers.connect(early)
        early.report_late_additions()
        infer_types(self._builder)
        self._references.settle_resources()
        return early.done

    def _give_up(self, step: Step) -> None:
        recovery = self._builder.recovery
        recovery.incomplete.update(reach.node for reach in step.writes)
        recovery.failed_flow_targets.update(reach.node for reach in step.writes)
        if step.is_like:
            recovery.give_up_on(step.writes[0].node)

    def _run_steps(self, ordered: Sequence[Step]) -> None:
        """Jobs wait as long as they can, since their leaves' names depend on all that they write."""
        waiting: dict[Step, None] = {}
        for step in ordered:
            if step.is_job:
                waiting[step] = None
                continue
            for earlier in step.after:
                if earlier in waiting:
                    del waiting[earlier]
                    earlier.run()
            step.run()
        if self._readers:
            self._readers.finish()
            self._columns_of_inputs = self._readers.columns_by_job()
        has_late_leaves = bool(self._columns_of_inputs)
        for step in waiting:
            step.run()
        for job in list(self._columns_of_inputs):
            self._add_job_leaves(job, {})
        for origin, duplicates in self._taking_edges.values() if has_late_leaves else ():
            self._duplicate_jobs(origin, duplicates)

    def _order_edges_to_duplicate(self, ordered: Sequence[Step]) -> None:
        """One `like` takes the edges that another has made, so their order must not be that of the files."""
        ranks = {step.writes[0].node: rank for step, rank in generations(ordered).items() if step.is_like}
        for node in sorted(self._taking_edges, key=lambda node: (ranks[node], node.path)):
            self._result.edges_to_duplicate.append(self._taking_edges[node])

    def _reaches(self, references: Iterable[Text]) -> list[Reach]:
        return [reach for reach in map(self._references.reach, references) if reach]

    def _like_steps(self) -> Iterable[Step]:
        first_of: dict[Node, tuple[Reach, Duplicate]] = {}
        for duplicate in self._builder.duplicates:
            node, like = duplicate
            if (original := self._references.reach(like.node)) is None:
                if not self._builder.awaits_resources:
                    self._builder.recovery.give_up_on(node)
                continue
            first_original, first = first_of.setdefault(node, (original, duplicate))
            if first is duplicate:
                run = partial(self._duplicate, duplicate)
                step = Step(like.node.origin, run, [original], writes=[Reach(node)], key=node)
                step.is_like, step.takes_all, step.read_texts = True, True, [like.node]
                yield step
            elif (first_original, first.like.edges) != (original, like.edges):
                message = f"two declarations of `{node.path}` give different values for `like`"
                self._builder.problems.clash(
                    Code.CONFLICTING_DECLARATION, first.like.node.origin, like.node.origin, message
                )

    def _flow_steps(self, positions: Iterable[int]) -> Iterable[Step]:
        by_job: dict[tuple[object, ...], tuple[Reach, dict[int, Step]]] = {}
        for position in positions:
            flow = self._flows[position]
            sources, targets = self._reaches(flow.sources), self._reaches(flow.targets)
            jobs = self._reaches([flow.options.via] if flow.options.via else [])
            needs = [*jobs, *self._columns_named_by_reference(flow)]
            step = Step(
                flow.origin, partial(self._expand, position), [*sources, *targets], needs, key=position
            )
            step.read_texts = flow.sources
            step.other_texts = [*flow.targets, *filter(None, [flow.options.via])]
            if flow.options.strategy is Strategy.COPY:
                step.reads, step.needs = sources, [*needs, *targets]
                step.writes = [target for target in targets if not target.node.leaf]
                step.takes_all = not flow.options.excepted and not flow.options.excepted_tables
            for job in jobs:
                by_job.setdefault(path_key(job), (job, {}))[1][position] = step
            self._jobs.update(job.node for job in jobs if not job.rest)
            yield step
        for job, steps in by_job.values():
            run = partial(self._make_job_leaves, list(steps))
            first = next(iter(steps.values()))
            yield Step(first.origin, run, writes=[job], is_job=True, after=list(steps.values()))

    def _columns_named_by_reference(self, flow: FlowDeclaration) -> Iterable[Reach]:
        """Asked quietly: a name that looks like a reference may turn out to be a column of the sources."""
        references = self._quiet_references
        for name in names_of_source_columns(flow.options):
            if references.can_start(name) and (reach := references.reach(name)):
                yield reach

    def _expand(self, position: int) -> None:
        self._expansions[position] = expand_flow(
            self._builder, self._references, self._flows[position], self._jobs
        )

    def _duplicate(self, duplicate: Duplicate) -> None:
        node, like = duplicate
        if (original := self._references.resolve(like.node)) is None:
            self._builder.recovery.give_up_on(node)
            return
        duplicates = duplicate_node(self._builder, node, original, like.node.origin)
        if like.edges:
            self._taking_edges[node] = (like.node.origin, duplicates)
            self._duplicate_jobs(like.node.origin, duplicates)

    def _duplicate_jobs(self, origin: Origin, duplicates: dict[Node, Node]) -> None:
        """A job that is taken with its edges is a job too, and has a leaf for each of the original's.

        Those that an input gives the original come after `like` has run, so it has not duplicated them.
        """
        by_job = self._result.job_leaves
        for original in [node for node in duplicates if node in by_job]:
            job = duplicates[original]
            leaves = by_job.setdefault(job, {})
            columns = {leaf: duplicates.get(column, column) for column, leaf in by_job[original].items()}
            for leaf in filter(duplicates.__contains__, columns):
                leaves.setdefault(columns[leaf], duplicates[leaf])
            self._add_job_leaves(job, dict.fromkeys(columns.values(), origin))
            for leaf, column in columns.items():
                if column in leaves:  # A job that has no room for leaves has been reported.
                    duplicates.setdefault(leaf, leaves[column])

    def _make_job_leaves(self, positions: list[int]) -> None:
        by_job: dict[Node, list[Expansion]] = {}  # Namesakes that `like` has made share a step.
        for expansion in map(self._expansions.get, positions):
            if expansion and expansion.job:
                by_job.setdefault(expansion.job, []).append(expansion)
        for job, expansions in by_job.items():
            self._add_job_leaves(job, columns_written(expansions))

    def _add_job_leaves(self, job: Node, columns: Mapping[Node, Origin]) -> None:
        self._jobs.add(job)
        columns = {**self._columns_of_inputs.pop(job, {}), **columns}
        add_job_leaves(self._builder, job, columns, self._result.job_leaves.setdefault(job, {}))

    def _report_circle(self, circle: list[Step]) -> None:
        origins = sorted({step.origin for step in circle}, key=self._builder.reading_order)
        made = dict.fromkeys(reach.path for step in circle for reach in step.writes)
        message = f"{listing(made, most=4)} would be made from {'each other' if len(made) > 1 else 'itself'}"
        note = Note(origins[0], "also in the circle") if len(origins) > 1 else None
        hint = "declare the columns of one side, and join it with `map: name`"
        self._builder.problems.add(Code.COPY_CYCLE, origins[-1], message, hint=hint, note=note)
