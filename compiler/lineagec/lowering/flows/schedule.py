"""The order in which `like`, `copy` and `via` make their nodes: each after all that make what it reads."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field

from lineagec.lowering.references import Reach
from lineagec.model.origin import Origin
from lineagec.model.paths import name_and_type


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
    after: list["Step"] = field(default_factory=list)


class _Place:
    """A path in a tree of all the paths that steps write, whether or not its node exists yet."""

    def __init__(self) -> None:
        self.children: dict[object, _Place] = {}
        self.writers: list[Step] = []
        self.writers_below: list[Step] = []


def schedule(steps: Sequence[Step]) -> tuple[list[Step], list[list[Step]]]:
    """The steps that can run, in order, and the circles that keep the others from running."""
    root = _Place()
    for step in steps:
        for reach in step.writes:
            place = root
            for key in place_of(reach):
                place.writers_below.append(step)
                place = place.children.setdefault(key, _Place())
            place.writers.append(step)
    for step in steps:
        step.after += [writer for reach in step.reads for writer in _makers_of_subtree(root, reach, step)]
        undeclared = [reach for reach in step.needs if reach.rest]
        step.after += [
            each for reach in undeclared for each in _writers_above(root, reach)[0] if each is not step
        ]
    return _in_order(steps)


def place_of(reach: Reach) -> tuple[object, ...]:
    """The same for every way to write the path of a node, even of one that is not made yet."""
    return (*reach.node.ancestry(), *(name_and_type(segment)[0] for segment in reach.rest))


def generations(ordered: Sequence[Step]) -> dict[Step, int]:
    """How long a chain of steps each waits for. Unlike its position, no order of files changes it."""
    generation: dict[Step, int] = {}
    for step in ordered:
        generation[step] = 1 + max((generation.get(each, 0) for each in step.after), default=0)
    return generation


def _writers_above(root: _Place, reach: Reach) -> tuple[list[Step], _Place | None]:
    writers: list[Step] = []
    place = root
    for key in place_of(reach):
        writers += place.writers
        if key not in place.children:
            return writers, None
        place = place.children[key]
    return writers, place


def _makers_of_subtree(root: _Place, reach: Reach, reader: Step) -> Iterator[Step]:
    if reach.node.leaf and not reach.rest and not reader.is_like:
        return
    above, place = _writers_above(root, reach)
    yield from (writer for writer in above if reach.rest or not writer.is_job)
    if place:
        yield from place.writers
        yield from (writer for writer in place.writers_below if reader.is_like or not writer.is_job)


def _in_order(steps: Sequence[Step]) -> tuple[list[Step], list[list[Step]]]:
    """Depth first, so that steps stay in the order of the sources wherever they can."""
    ordered: list[Step] = []
    circles: list[list[Step]] = []
    done: set[Step] = set()
    in_circle: set[Step] = set()
    for first in steps:
        trail: dict[Step, Iterator[Step]] = {} if first in done else {first: iter(first.after)}
        while trail:
            step = next(reversed(trail))
            earlier = next((each for each in trail[step] if each not in done), None)
            if earlier is None:
                done.add(trail.popitem()[0])
                ordered.append(step)
            elif earlier not in trail:
                trail[earlier] = iter(earlier.after)
            elif step not in in_circle:
                walked = list(trail)
                circle = walked[walked.index(earlier) :]
                if in_circle.isdisjoint(circle):
                    circles.append(circle)
                in_circle.update(circle)
    return [step for step in ordered if step not in in_circle], circles
