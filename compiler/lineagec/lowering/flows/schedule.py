"""The order in which `like`, `copy` and `via` make their nodes: each after all that make what it reads."""

from collections.abc import Callable, Iterator, Reversible, Sequence
from dataclasses import dataclass, field
from itertools import dropwhile

from lineagec.lowering.references import Reach
from lineagec.model.origin import Origin
from lineagec.model.paths import name_and_type
from lineagec.queries.ordering import needs_first
from lineagec.syntax.document import Text


@dataclass(slots=True, eq=False)
class Step:
    origin: Origin
    run: Callable[[], None]
    reads: Sequence[Reach] = ()
    """Subtrees that must be whole before it runs."""
    needs: Sequence[Reach] = ()
    """Nodes that must exist before it runs."""
    writes: Sequence[Reach] = ()
    is_job: bool = False
    """It makes a job's leaves, which a flow above that job does not read."""
    is_like: bool = False
    takes_all: bool = False
    """What it writes gets every node of what it reads."""
    read_texts: Sequence[Text] = ()
    """The references behind `reads`, some of which may lead nowhere yet."""
    other_texts: Sequence[Text] = ()
    key: object = None
    """It is the same each time that the steps are worked out."""
    after: list["Step"] = field(default_factory=list)


class _PathTree:
    """A tree of the paths that steps write, whether or not their nodes exist yet."""

    def __init__(self) -> None:
        self.children: dict[object, _PathTree] = {}
        self.writers: list[Step] = []
        self.writers_below: list[Step] = []


def schedule(steps: Sequence[Step]) -> tuple[list[Step], list[list[Step]]]:
    """Return the steps that can run, in order, and the cycles that keep the others from running."""
    root = _PathTree()
    for step in steps:
        for reach in step.writes:
            tree = root
            for key in path_key(reach):
                tree.writers_below.append(step)
                tree = tree.children.setdefault(key, _PathTree())
            tree.writers.append(step)
    for step in steps:
        step.after += [writer for reach in step.reads for writer in _makers_of_subtree(root, reach, step)]
        undeclared = [reach for reach in step.needs if reach.rest]
        step.after += [
            each for reach in undeclared for each in _writers_above(root, reach)[0] if each is not step
        ]
    return _in_order(steps)


def path_key(reach: Reach) -> tuple[object, ...]:
    """Return a key that is the same however a path is written, even if its node is not made yet."""
    return (*reach.node.ancestry(), *(name_and_type(segment)[0] for segment in reach.rest))


def generations(ordered: Sequence[Step]) -> dict[Step, int]:
    """Return how long a chain of steps each waits for. The order of files does not change this."""
    generation: dict[Step, int] = {}
    for step in ordered:
        generation[step] = 1 + max((generation.get(each, 0) for each in step.after), default=0)
    return generation


def _writers_above(root: _PathTree, reach: Reach) -> tuple[list[Step], _PathTree | None]:
    writers: list[Step] = []
    tree = root
    for key in path_key(reach):
        writers += tree.writers
        if key not in tree.children:
            return writers, None
        tree = tree.children[key]
    return writers, tree


def _makers_of_subtree(root: _PathTree, reach: Reach, reader: Step) -> Iterator[Step]:
    if reach.node.leaf and not reach.rest and not reader.is_like:
        return
    above, tree = _writers_above(root, reach)
    yield from (writer for writer in above if reach.rest or not writer.is_job)
    if tree:
        yield from tree.writers
        yield from (writer for writer in tree.writers_below if reader.is_like or not writer.is_job)


def _in_order(steps: Sequence[Step]) -> tuple[list[Step], list[list[Step]]]:
    cycles: list[list[Step]] = []
    stuck: set[Step] = set()

    def note_cycle(waiting: Reversible[Step], needed: Step) -> None:
        if next(reversed(waiting)) not in stuck:
            cycle = list(dropwhile(lambda step: step is not needed, waiting))
            if stuck.isdisjoint(cycle):
                cycles.append(cycle)
            stuck.update(cycle)

    ordered = list(needs_first({step: step.after for step in steps}, note_cycle))
    return [step for step in ordered if step not in stuck], cycles
