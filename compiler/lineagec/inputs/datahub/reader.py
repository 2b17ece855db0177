"""Entries to datasets and edges."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain, product

from lineagec.diagnostics.codes import Code
from lineagec.diagnostics.wording import listing
from lineagec.formats.openlineage import CONVENTIONS
from lineagec.inputs.datahub.entries import Dataset, entity_dataset, parse_urn, read_entries
from lineagec.inputs.places import Places
from lineagec.inputs.sink import Sink, facts
from lineagec.inputs.texts import read_each, read_text
from lineagec.model.details import NO_DETAILS, Details
from lineagec.model.graph import Node
from lineagec.model.origin import Origin
from lineagec.project.input_files import InputFile
from lineagec.syntax.values import Map

_OTHERS = "DataHub"
# DataHub calls these platforms what OpenLineage calls their schemes.
_TYPES = {each.scheme: type_name for type_name, each in CONVENTIONS.items()} | {
    "databricks": "Databricks",
    "hana": "SAP HANA",
}


def read_datahub(files: Sequence[InputFile], sink: Sink) -> None:
    found = read_each(
        files, lambda file, problems: read_entries(read_text(file, problems.sources), problems), sink
    )
    entries = list(chain(*found))
    importer = _Importer(entries, sink)
    for entry in entries:
        importer.connect_columns(entry)
    importer.connect_whole_tables(entries)


class _Importer:
    def __init__(self, entries: Sequence[Map], sink: Sink) -> None:
        self._sink, self._problems = sink, sink.problems
        self._places = Places(sink)
        self._entities = {entity_dataset(entry["entity"]): entry["entity"] for entry in entries}
        self._namesakes = Counter(
            (dataset.platform, each["name"]) for dataset, each in self._entities.items()
        )
        self._envs = {dataset[:2]: dataset.env for dataset in self._entities}
        self._platforms: dict[str, str] = {}
        """The first spelling of each."""
        self._tables: dict[Dataset, Node] = {}
        self._joined: set[tuple[Node, Node]] = set()

    def connect_columns(self, entry: Map) -> None:
        for lineage in entry.get("fineGrainedLineages") or ():
            sources, targets = (
                list(self._ends(lineage, "upstreams")),
                list(self._ends(lineage, "downstreams")),
            )
            details = facts(lineage.start, logic=lineage.get("transformOperation"))
            for source, target in product(sources, targets):
                self._join(source, target, lineage.start, details)
            if lineage.get("upstreamType") == "NONE" and not lineage.get("upstreams"):
                for target in filter(lambda node: node.leaf, targets):
                    self._sink.generated(target, lineage.start, details)
            elif not lineage.get("upstreams") or not lineage.get("downstreams"):
                message = "this gives no edge, since it lacks `upstreams` or `downstreams`"
                self._problems.add(Code.UNRESOLVED_LINEAGE, lineage.start, message)

    def connect_whole_tables(self, entries: Sequence[Map]) -> None:
        """Only where no column joins the two."""
        for entry in entries:
            target = self._entity(entry)
            for upstream in entry.get("upstream") or ():
                source = self._entity(upstream)
                if source and target and (source, target) not in self._joined:
                    self._join(source, target, upstream.start)

    def _join(self, source: Node, target: Node, origin: Origin, details: Details = NO_DETAILS) -> None:
        self._sink.edge(source, target, origin, details=details)
        if source is not target or source.leaf:
            self._joined.add((source.table, target.table))

    def _entity(self, entry: Map) -> Node | None:
        entity = entry["entity"]
        if (kind := entity.get("type") or "dataset") == "dataset":
            return self._table(entity_dataset(entity), entity.start)
        message = f"`{entity['name']}` is left out with its lineage: its type is `{kind}`, not `dataset`"
        self._problems.add(Code.UNREADABLE_INPUT, entity.start, message)
        return None

    def _ends(self, lineage: Map, key: str) -> Iterator[Node]:
        for urn, origin in lineage[key].entries() if lineage.get(key) else ():
            if parsed := parse_urn(urn):
                table = self._table(parsed[0], origin)
                yield self._places.column(table, parsed[1], origin) if parsed[1] else table
            else:
                hint = "in a [list], a URN needs quotes, since it holds commas"
                message = f"`{urn}` is left out: it is the URN of neither a dataset nor a field"
                self._problems.add(Code.UNREADABLE_INPUT, origin, message, hint=hint)

    def _table(self, dataset: Dataset, origin: Origin) -> Node:
        if dataset not in self._tables:
            self._tables[dataset] = self._place(dataset, origin)
        return self._tables[dataset]

    def _place(self, dataset: Dataset, origin: Origin) -> Node:
        """The file names no server, so the environment, after the platform instance, stands for one."""
        entity: Map | dict[str, str] = self._entities.get(dataset, {})
        name, instance = entity.get("name", dataset.name), entity.get("platform_instance")
        names = [name] if dataset.platform == "kafka" else name.split(".")
        type_name = _TYPES.get(dataset.platform)
        self._check_spelling(dataset.platform, origin)
        if not entity and (env := self._envs.setdefault(dataset[:2], dataset.env)) != dataset.env:
            message = (
                f"`{name}` is in {dataset.env} here and in {env} elsewhere; to DataHub those are two datasets"
            )
            hint = "they are kept apart; if they are one, give both the same environment"
            self._problems.add(Code.UNRESOLVED_LINEAGE, origin, message, hint=hint)
        elif known := self._in_project(dataset.platform, name, names, origin):
            return known
        server = f"{instance} ({dataset.env})" if instance else dataset.env
        among_others = [dataset.platform, server, name]
        if earlier := self._places.ending_in([_OTHERS, *among_others]):
            return earlier[0]
        table = self._places.in_technology(type_name, [server, *names], origin) if type_name else None
        return table or self._places.named(_OTHERS, among_others, origin)

    def _check_spelling(self, platform: str, origin: Origin) -> None:
        folded = platform.lower()
        usual = folded if folded in _TYPES else self._platforms.setdefault(folded, platform)
        if platform != usual:
            message = f"to DataHub `{platform}` is another platform than `{usual}`, so they are kept apart"
            hint = f"if they are one, write `{usual}`"
            self._problems.add(Code.UNRESOLVED_LINEAGE, origin, message, hint=hint)

    def _in_project(self, platform: str, name: str, names: Sequence[str], origin: Origin) -> Node | None:
        types = (_TYPES.get(platform, platform).casefold(), platform)
        known = [each for each in self._places.ending_in(names) if each.resource.type.casefold() in types]
        if len(known) == 1 and self._namesakes[platform, name] <= 1:
            return known[0]
        if known:
            paths = listing((each.path for each in known), "or")
            message = (
                f"it is not clear whether this `{name}` is the project's {paths}, so it is declared apart"
            )
            self._problems.add(Code.UNRESOLVED_LINEAGE, origin, message)
        return None
