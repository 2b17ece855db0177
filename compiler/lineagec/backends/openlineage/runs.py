"""A job divided into runs, for a consumer that would misread or refuse it as one."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import chain
from typing import TypeVar

from lineagec.backends.openlineage.facets import logic_without_input
from lineagec.backends.openlineage.plan import Job, tables_read
from lineagec.formats.openlineage_consumers import Consumer
from lineagec.model.graph import Node
from lineagec.queries.contraction import ColumnLineage

T = TypeVar("T")


def runs_of(job: Job, consumer: Consumer, fits: Callable[[Job], bool]) -> Iterator[Job]:
    """A run that has only one link is yielded even if it does not fit."""
    for run in _by_inputs(job) if consumer.joins_all else [job]:
        too_many = 0 < consumer.most_links < _links(run)
        if (too_many or not fits(run)) and (halves := _halves(run)):
            for half in halves:
                yield from runs_of(half, consumer, fits)
        else:
            yield run


def _by_inputs(job: Job) -> list[Job]:
    """Only outputs that are made from the same tables stay together."""
    alike: dict[frozenset[Node], dict[Node, Sequence[ColumnLineage]]] = {}
    for table, columns in job.outputs.items():
        alike.setdefault(frozenset(tables_read(columns)), {})[table] = columns
    return [_writing(job, outputs) for outputs in alike.values()]


def _links(job: Job) -> int:
    """It is not known whether links between columns count, so the larger number is taken."""
    columns = chain(*job.outputs.values())
    return max(len(job.inputs) * len(job.outputs), sum(len(_read(column)) for column in columns))


def _halves(job: Job) -> list[Job]:
    """Divide the outputs, or else the columns of the only one, or else what it reads."""
    if len(job.outputs) > 1:
        return [_writing(job, dict(half)) for half in _halved(list(job.outputs.items()))]
    [(table, columns)] = job.outputs.items()
    if not columns:
        return [job._replace(inputs=half) for half in _halved(job.inputs)]
    parts = _halved(columns) or [[_reading(columns[0], set(half))] for half in _halved(_read(columns[0]))]
    return [_writing(job, {table: part}) for part in parts]


def _writing(job: Job, outputs: Mapping[Node, Sequence[ColumnLineage]]) -> Job:
    """A job writes either whole tables, each from all its inputs, or columns."""
    columns = list(chain(*outputs.values()))
    return job._replace(inputs=tables_read(columns) if columns else job.inputs, outputs=outputs)


def _read(column: ColumnLineage) -> list[Node]:
    return list(dict.fromkeys((*column.sources, *column.filters)))


def _reading(column: ColumnLineage, kept: set[Node]) -> ColumnLineage:
    return column._replace(
        sources=[node for node in column.sources if node in kept],
        filters=[node for node in column.filters if node in kept],
        logic=logic_without_input(column),
    )


def _halved(items: Sequence[T]) -> list[Sequence[T]]:
    middle = len(items) // 2
    return [items[:middle], items[middle:]] if middle else []
