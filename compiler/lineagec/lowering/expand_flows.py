"""Pass: run `like`, `copy` and `via` in the order of their dependencies, then expand every other flow."""

from collections.abc import Iterable, Sequence
from functools import partial
from typing import NamedTuple

from lineagec.diagnostics.codes import Code
from lineagec.diagnostics.problems import Note
from lineagec.diagnostics.wording import listing
from lineagec.lowering.builder import Builder, Duplicate, LimitError
from lineagec.lowering.duplicate_node import duplicate_node
from lineagec.lowering.expand_flow import expand_flow
from lineagec.lowering.expansion import Expansion
from lineagec.lowering.infer_types import infer_types
from lineagec.lowering.job_leaves import make_job_leaves
from lineagec.lowering.references import Reach, References
from lineagec.lowering.schedule import Step, schedule
from lineagec.macroedges.matching import Strategy
from lineagec.model import limits
from lineagec.model.graph import Node
from lineagec.model.span import Span
from lineagec.syntax.document import Flow, Text


class Expanded(NamedTuple):
    expansions: list[Expansion]
    """One for each flow that could run, in the order of the sources."""
    job_leaves: dict[Node, dict[Node, Node]]
    """By job, then by the column that the leaf feeds."""
    edges_to_duplicate: list[tuple[Span, dict[Node, Node]]]
    """For each `like` that takes edges, each original's duplicate."""


def expand_flows(builder: Builder, references: References, flows: Sequence[Flow]) -> Expanded:
    return _Expander(builder, references, flows).run()


class _Expander:
    def __init__(self, builder: Builder, references: References, flows: Sequence[Flow]) -> None:
        self._builder = builder
        self._references = references
        self._flows = flows
        self._expansions: dict[int, Expansion] = {}
        self._result = Expanded([], {}, [])
        self._jobs: set[Node] = set()

    def run(self) -> Expanded:
        makers = {
            i
            for i, flow in enumerate(self._flows)
            if flow.options.via or flow.options.strategy is Strategy.COPY
        }
        steps = [*self._like_steps(), *self._flow_steps(sorted(makers))]
        ordered, circles = schedule(steps)
        for circle in circles:
            self._report_circle(circle)
        for step in set(steps).difference(ordered):
            self._builder.doubts.incomplete.update(reach.node for reach in step.writes)
            self._builder.doubts.unexpanded.update(reach.node for reach in step.writes)
        _refuse_doubling(self._builder, ordered)
        for step in ordered:
            step.run()
        if steps:
            infer_types(self._builder)
        for position in range(len(self._flows)):
            if position not in makers:
                self._expand(position)
        self._result.expansions.extend(self._expansions[position] for position in sorted(self._expansions))
        return self._result

    def _reaches(self, references: Iterable[Text]) -> list[Reach]:
        return [reach for reach in map(self._references.reach, references) if reach]

    def _like_steps(self) -> Iterable[Step]:
        first_of: dict[Node, tuple[Reach, Duplicate]] = {}
        for duplicate in self._builder.duplicates:
            node, like = duplicate
            if (original := self._references.reach(like.node)) is None:
                self._builder.doubts.incomplete.add(node)
                continue
            first_original, first = first_of.setdefault(node, (original, duplicate))
            if first is duplicate:
                run = partial(self._duplicate, duplicate)
                yield Step(like.node.span, run, reads=[original], writes=[Reach(node)], is_like=True)
            elif (first_original, first.like.edges) != (original, like.edges):
                message = f"two declarations of `{node.path}` give different values for `like`"
                self._builder.problems.clash(
                    Code.CONFLICTING_DECLARATION, first.like.node.span, like.node.span, message
                )

    def _flow_steps(self, positions: Iterable[int]) -> Iterable[Step]:
        by_job: dict[Reach, dict[int, Step]] = {}
        for position in positions:
            flow = self._flows[position]
            sources, targets = self._reaches(flow.sources), self._reaches(flow.targets)
            jobs = self._reaches([flow.options.via] if flow.options.via else [])
            needs = [*jobs, *self._reaches(self._columns_named_by_reference(flow))]
            step = Step(flow.span, partial(self._expand, position), [*sources, *targets], needs)
            if flow.options.strategy is Strategy.COPY:
                step.reads, step.needs, step.writes = sources, [*needs, *targets], targets
            for job in jobs:
                by_job.setdefault(job, {})[position] = step
            yield step
        self._jobs.update(job.node for job in by_job if not job.rest)
        for job, steps in by_job.items():
            run = partial(self._make_job_leaves, list(steps))
            first = next(iter(steps.values()))
            yield Step(first.span, run, writes=[job], is_job=True, after=list(steps.values()))

    def _columns_named_by_reference(self, flow: Flow) -> Iterable[Text]:
        for name in [
            *flow.options.filters,
            *(name for entry in flow.options.columns for name in entry.sources),
        ]:
            if "/" in name.text and self._references.can_start(name):
                yield name

    def _expand(self, position: int) -> None:
        self._expansions[position] = expand_flow(
            self._builder, self._references, self._flows[position], self._jobs
        )

    def _duplicate(self, duplicate: Duplicate) -> None:
        node, like = duplicate
        if (original := self._references.resolve(like.node)) is None:
            self._builder.doubts.incomplete.add(node)
            self._builder.doubts.untyped.add(node)
            return
        duplicates = duplicate_node(self._builder, node, original, like.node.span)
        if like.edges:
            self._result.edges_to_duplicate.append((like.node.span, duplicates))

    def _make_job_leaves(self, positions: list[int]) -> None:
        expansions = [self._expansions[position] for position in positions if position in self._expansions]
        if job := next((expansion.job for expansion in expansions if expansion.job), None):
            self._jobs.add(job)
            leaves = make_job_leaves(self._builder, job, expansions)
            self._result.job_leaves.setdefault(job, {}).update(leaves)

    def _report_circle(self, circle: list[Step]) -> None:
        spans = sorted({step.span for step in circle})
        made = dict.fromkeys("/".join([node.path, *rest]) for step in circle for node, rest in step.writes)
        message = f"{listing(made, most=4)} would be made from {'each other' if len(made) > 1 else 'itself'}"
        note = Note(spans[0], "also in the circle") if len(spans) > 1 else None
        hint = "declare the columns of one side, and join it with `map: name`"
        self._builder.problems.add(Code.COPY_CYCLE, spans[-1], message, hint=hint, note=note)


def _refuse_doubling(builder: Builder, ordered: Sequence[Step]) -> None:
    """Count what the `like`s will make before they run: a short chain of them can double without end."""
    made: dict[Step, int] = {}
    total = builder.node_count
    for step in ordered:
        if step.is_like and not (original := step.reads[0]).rest:
            inside = [
                each
                for each in step.after
                if each in made and original.node in each.writes[0].node.ancestry()
            ]
            made[step] = sum(1 for _ in original.node.walk()) - 1 + sum(made[each] for each in inside)
            total += made[step]
            if total > limits.NODES:
                raise LimitError(step.span, f"this takes the project past {limits.NODES:,} nodes")
