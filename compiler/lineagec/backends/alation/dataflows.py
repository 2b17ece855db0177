"""Dataflow objects and their paths, in requests of a bounded size."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from lineagec.backends.alation.keys import Key, Keys
from lineagec.backends.alation.settings import AlationSettings
from lineagec.backends.catalogues import Json, batches, fact, rich_text, stable_id
from lineagec.model.graph import Node
from lineagec.queries.contraction import ColumnLineage, Transformation

Path = list[list[Json]]


class Dataflow(NamedTuple):
    description: Json
    paths: list[Path]


class Dataflows:
    def __init__(self, keys: Keys, settings: AlationSettings, connection: str) -> None:
        self._keys, self._settings, self._connection = keys, settings, connection

    def of(self, transformation: Transformation) -> Iterator[Dataflow]:
        """Posting a dataflow again may drop its paths, so one too long for a request becomes several."""
        fed = [column for column in transformation.columns if column.sources]
        per_column = self._settings.dataflow_per_column
        for number, columns in enumerate(batches(fed, 1 if per_column else self._settings.batch_size)):
            part = columns[0].target.path if per_column else str(number)
            external_id = f"api/lineagec/{stable_id(self._connection, transformation.named_after.path, part)}"
            described = transformation.columns if len(columns) == len(fed) and not per_column else columns
            yield Dataflow(
                self._describe(external_id, transformation, described), self._paths(external_id, columns)
            )

    def _describe(
        self, external_id: str, transformation: Transformation, columns: Sequence[ColumnLineage]
    ) -> Json:
        node = transformation.named_after
        logic = [f"{_label(each.target)}: {text}" for each in columns for text in each.logic]
        fields = {
            "external_id": external_id,
            "title": node.name,
            "description": rich_text([*(fact(node, "DESCRIPTION") if transformation.job else ()), *logic]),
            "content": "\n".join(fact(node, "TRANSFORMATION_LOGIC")),
            "group_name": self._settings.group,
        }
        return {name: value for name, value in fields.items() if value}

    def _paths(self, external_id: str, columns: Sequence[ColumnLineage]) -> list[Path]:
        """All of a segment feeds all of the next, so each target has a path of its own."""
        sources_of: dict[Key, dict[Key, None]] = {}
        for column in columns:
            sources = dict.fromkeys(filter(None, map(self._keys.of, column.sources)))
            if target := self._keys.of(column.target):
                sources_of.setdefault(target, {}).update(sources)
        middle = Key("dataflow", external_id)._asdict()
        return [
            [[source._asdict() for source in sources], [middle], [target._asdict()]]
            for target, sources in sources_of.items()
        ]


def _label(node: Node) -> str:
    return f"{node.table.name}.{node.name}" if node.leaf else node.name


def requests(dataflows: Sequence[Dataflow], most_paths: int) -> list[list[Dataflow]]:
    packed: list[list[Dataflow]] = []
    room = 0
    for dataflow in dataflows:
        if len(dataflow.paths) > room:
            packed.append([])
            room = most_paths
        packed[-1].append(dataflow)
        room -= len(dataflow.paths)
    return packed
