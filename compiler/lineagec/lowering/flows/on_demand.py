"""Runs a `like` or a `copy` early, when the reader of an input is about to read what it makes."""

from collections.abc import Callable, Iterable, Sequence
from typing import Protocol, TypeAlias

from lineagec.diagnostics.codes import Code
from lineagec.lowering.builder import Builder
from lineagec.lowering.flows.schedule import Step
from lineagec.lowering.references import Reach, References
from lineagec.model.graph import Node
from lineagec.model.paths import name_and_type
from lineagec.queries.ordering import needs_first

PathKey: TypeAlias = tuple[str, ...]
"""The names of a path, with case folded, since SQL often ignores it. At worst a step then runs too early."""


def path_key_of(segments: Iterable[str]) -> PathKey:
    return tuple(name_and_type(segment)[0].casefold() for segment in segments)


def _key(reach: Reach) -> PathKey:
    return path_key_of([*(node.name for node in reach.node.ancestry()), *reach.rest])


class Inputs(Protocol):
    def supply(self, path: PathKey, *, below: bool) -> bool: ...

    def connect(self) -> None: ...


class StepsOnDemand:
    """A step that cannot run yet is left for the usual schedule, which reports whatever is still wrong."""

    def __init__(
        self,
        builder: Builder,
        references: References,
        ordered: Sequence[Step],
        inputs: Inputs,
        give_up: Callable[[Step], None],
    ) -> None:
        """`references` must report nothing."""
        self._builder, self._references, self._inputs, self._give_up = builder, references, inputs, give_up
        self._pending = {step: step.after for step in ordered}
        self._running: set[Step] = set()
        self._writers: dict[PathKey, list[Step]] = {}
        for step in ordered:
            for reach in step.writes if not step.is_job else ():
                self._writers.setdefault(_key(reach), []).append(step)
        self._sizes_read: list[tuple[Step, Node, int]] = []
        self.done: list[Step] = []

    def run_writers_of(self, path: PathKey) -> None:
        writers = [step for length in range(len(path)) for step in self._writers.get(path[: length + 1], ())]
        for step in list(needs_first(self._pending, starts=writers)):
            self._run(step, may_connect=True)

    def run_all(self, except_above: Sequence[PathKey]) -> None:
        """A step that reads one of these paths must wait for what an input will put there."""
        for step in list(self._pending):
            keys = list(map(_key, step.reads))
            if step.writes and not any(path[: len(key)] == key for path in except_above for key in keys):
                self._run(step, may_connect=False)

    def report_late_additions(self) -> None:
        """A copy that has missed some nodes would be silently wrong."""
        for step, node, size in self._sizes_read:
            if _size(node) != size:
                message = f"an input adds to `{node.path}`, and also needs what is made from it here"
                hint = "declare in a source the tables and columns that the input adds"
                self._builder.problems.add(Code.COPY_CYCLE, step.origin, message, hint=hint)

    def _run(self, step: Step, *, may_connect: bool) -> None:
        if step.is_job or step in self._running or step not in self._pending:
            return
        if any(earlier in self._pending for earlier in step.after):
            return
        self._running.add(step)
        for reach in step.needs:
            self._inputs.supply(_key(reach), below=False)
        if waiting := [reach for reach in step.reads if not self._inputs.supply(_key(reach), below=True)]:
            self._report_circle(step, waiting[0])
        else:
            if self._nodes_read(step) is None and may_connect:
                self._inputs.connect()
            if (nodes := self._nodes_read(step)) is not None:
                self._sizes_read += [(step, node, _size(node)) for node in nodes]
                step.run()
                self._finish(step)
        self._running.remove(step)

    def _nodes_read(self, step: Step) -> list[Node] | None:
        """Return None while a node that it names is missing, or one that it reads is empty."""
        nodes = [self._references.resolve(each) for each in (*step.read_texts, *step.other_texts)]
        read = [node for node in nodes[: len(step.read_texts)] if node and (node.leaf or node.children)]
        return read if all(nodes) and len(read) == len(step.read_texts) else None

    def _finish(self, step: Step) -> None:
        del self._pending[step]
        self.done.append(step)

    def _report_circle(self, step: Step, read: Reach) -> None:
        message = f"an input makes `{read.path}` from what is made from it here"
        hint = "declare the columns of one side, and join it with `map: name`"
        self._builder.problems.add(Code.COPY_CYCLE, step.origin, message, hint=hint)
        self._give_up(step)
        self._finish(step)


def _size(node: Node) -> int:
    return sum(1 for _ in node.walk())
