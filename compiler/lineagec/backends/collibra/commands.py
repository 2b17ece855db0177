"""The commands of Collibra's Import API, each after those that it refers to."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import groupby
from typing import NamedTuple

from lineagec.backends.catalogues import (
    LOGIC,
    Json,
    count_what_edges_lose,
    count_what_ends_in_jobs,
    fact,
    lacks_a_source,
    rich_text,
    stable_id,
)
from lineagec.backends.collibra.assets import TECHNOLOGY, Asset, Assets
from lineagec.backends.collibra.settings import CollibraSettings, name_or_id
from lineagec.backends.export_losses import NotExported
from lineagec.backends.path_rules import PathRules
from lineagec.backends.target import Build
from lineagec.diagnostics.problems import Problems
from lineagec.model.details import attributes
from lineagec.model.graph import Graph, Node
from lineagec.model.template import EdgeType
from lineagec.queries.contraction import ColumnLineage, Feed, Transformation, contract

_CONTAINMENT = {
    **{(kind, parent): "technology_in_technology" for kind in TECHNOLOGY for parent in TECHNOLOGY},
    **{("schema", parent): "schema_in_database" for parent in TECHNOLOGY},
    **{("table", parent): "table_in_technology" for parent in TECHNOLOGY},
    ("table", "database"): "table_in_database",
    ("table", "schema"): "table_in_schema",
    ("table", "file"): "table_in_file",
    ("column", "table"): "column_in_table",
    ("entity", "model"): "entity_in_model",
    ("attribute", "entity"): "attribute_in_entity",
    ("report", "report"): "report_in_report",
    ("report_attribute", "report"): "attribute_in_report",
}
_ELEMENTS = ("column", "attribute", "report_attribute")
_STRUCTURES = ("schema", "table", "model", "entity")

Relations = Mapping[str, Iterable[Asset]]


class Stage(NamedTuple):
    """Commands that a synchronisation treats alike. No batch mixes two stages."""

    commands: Sequence[Json]
    shared: bool = False
    """What they name may be someone else's, so it is never synchronised."""


class Commands:
    def __init__(self, build: Build) -> None:
        self.problems = problems = Problems()
        graph = build.graph
        self.settings = settings = CollibraSettings(
            build.project.settings.section("collibra"), build.connection
        )
        self._not_exported = NotExported("collibra")
        self._assets = Assets(graph, settings, PathRules(settings.rules, build, problems), problems)
        self.rule_uses = self._assets.rule_uses
        self.specifications: list[Json] = []
        self.field_mappings: list[Json] = []
        self._upstream: dict[Node, list[Asset]] = {}

        represented = self._represented_columns(graph)
        self.assets = [
            (self._node_command(asset, represented), self._assets.is_shared(asset))
            for asset in self._assets.in_order()
        ]
        for transformation in contract(graph):
            self._add_transformation(transformation)
        count_what_edges_lose(graph, self._not_exported)
        count_what_ends_in_jobs(graph, self._not_exported)
        self._not_exported.report(problems)

    def stages(self) -> list[Stage]:
        domains, types = self._assets.domains, self.settings.domain_types
        communities = dict.fromkeys(domain.community for domain in domains)
        homes = [{"resourceType": "Community", "identifier": {"name": name}} for name in communities] + [
            {"resourceType": "Domain", "identifier": domain.identifier, "type": name_or_id(types[key])}
            for domain, key in domains.items()
        ]
        return [
            Stage(homes, shared=True),  # Deleting a domain would take everyone's assets with it.
            *_stages_of([*self.assets, *((each, False) for each in self.specifications)]),
            Stage(self.field_mappings),
            *_stages_of(self._column_relations() if self.settings.column_relations else []),
        ]

    def _represented_columns(self, graph: Graph) -> dict[Node, list[Asset]]:
        represented: dict[Node, list[Asset]] = {}
        for edge in graph.edges:
            if edge.type is not EdgeType.MAPS_TO:
                continue
            columns = self._of_kind([edge.target], ["column"])
            if columns and self._of_kind([edge.source], ["attribute"]):
                represented.setdefault(edge.source, []).extend(columns)
            else:
                self._not_exported.add("`maps_to` edge", "only an attribute represents a column", edge.origin)
        return represented

    def _node_command(self, asset: Asset, represented: Mapping[Node, list[Asset]]) -> Json:
        relations: dict[str, Iterable[Asset]] = {}
        if asset.parent and (containment := _CONTAINMENT.get((asset.kind, asset.parent.kind))):
            relations[containment] = [asset.parent]
        if asset.node in represented:
            relations["attribute_represents_column"] = represented[asset.node]
        return self._asset_command(
            asset, relations, self._attributes(asset.node) if asset.kind != "file" else {}
        )

    def _attributes(self, node: Node) -> dict[str, str]:
        """A column's logic is in its Field Mapping, and a job's in its specification."""
        if not node.details:
            return {}
        for name in attributes(node.details):
            if name not in self.settings.attributes:
                self._not_exported.add("attribute", "each needs a type in `collibra.attributes`", node.origin)
        plain = self.settings.plain_attributes
        facts = {name: fact(node, name) for name in self.settings.attributes if name != LOGIC}
        return {name: ", ".join(each) if name in plain else rich_text(each) for name, each in facts.items()}

    def _asset_command(self, asset: Asset, relations: Relations, facts: Mapping[str, str]) -> Json:
        node, settings = asset.node, self.settings
        of_node = asset.kind != "specification" and (asset.parent is None or asset.parent.node is not node)
        asset_type = (of_node and settings.node_types.get(node.type)) or settings.types[asset.kind]
        status = {} if self._assets.is_shared(asset) else {"status": name_or_id(settings.status)}
        return {
            "resourceType": "Asset",
            "identifier": asset.identifier,
            "displayName": node.name,
            "type": name_or_id(asset_type),
            **status,
            **self._characteristics(relations, facts),
        }

    def _characteristics(self, relations: Relations, facts: Mapping[str, str]) -> Json:
        by_key: dict[str, dict[object, Json]] = {}
        for name, assets in relations.items():
            listed = by_key.setdefault(self.settings.relations[name], {})
            listed.update(((asset.domain, asset.name), asset.identifier) for asset in assets)
        parts = {
            "attributes": {
                self.settings.attributes[name]: [{"value": text}] for name, text in facts.items() if text
            },
            "relations": {key: list(listed.values()) for key, listed in by_key.items()},
        }
        return {key: part for key, part in parts.items() if part}

    def _add_transformation(self, transformation: Transformation) -> None:
        node, columns = transformation.named_after, transformation.columns
        fed = [column for column in columns if column.sources]
        for column in filter(lacks_a_source, columns):
            noun = "generated column" if column.target.leaf else "generated table"
            self._not_exported.add(noun, "a mapping needs a source", column.target.origin)
        sources = dict.fromkeys(source.table for column in fed for source in column.sources)
        targets = dict.fromkeys(column.target.table for column in fed)
        relations = {
            "specification_sources": self._of_kind(sources, _STRUCTURES),
            "specification_targets": self._of_kind(targets, _STRUCTURES),
        }
        for name, ends in (
            ("specification_source_reports", sources),
            ("specification_target_reports", targets),
        ):
            if name in self.settings.relations:
                relations[name] = self._of_kind(ends, ["report"])
        related = {asset.node for assets in relations.values() for asset in assets}
        if not related and not self._of_kind((column.target for column in fed), _ELEMENTS):
            for column in fed:  # A specification with no end would say nothing.
                self._count_unmapped(column, column.sources, related)
            return
        specification = self._assets.add("specification", node)
        logic = list(fact(node, LOGIC))
        for column in fed:
            for feed in column.feeds:
                if not self._add_field_mapping(column, feed, specification, related):
                    logic += feed.logic
        facts = self._attributes(node) if transformation.job else {}
        described = fact(node, "DESCRIPTION") if transformation.job else ()
        facts["DESCRIPTION"] = rich_text(dict.fromkeys([*described, *logic]))
        self.specifications.append(self._asset_command(specification, relations, facts))

    def _add_field_mapping(
        self, column: ColumnLineage, feed: Feed, specification: Asset, related: set[Node]
    ) -> bool:
        """Return False for the lineage of whole tables, which the specification's own relations carry."""
        target = self._of_kind([column.target], _ELEMENTS)
        sources = self._of_kind(feed.sources, _ELEMENTS) if target else []
        mapped = {source.node for source in sources}
        self._count_unmapped(column, [each for each in feed.sources if each not in mapped], related)
        if not sources:
            return False
        self._upstream.setdefault(column.target, []).extend(sources)
        legs = {
            "mapping_sources": sources,
            "mapping_target": target,
            "mapping_specification": [specification],
        }
        # A column has a mapping for each logic, and a source tells the later ones from the first.
        identity = (
            [specification, *target] if feed is column.feeds[0] else [specification, *target, sources[0]]
        )
        names = (part for each in identity for part in (*each.domain, each.name))
        self.field_mappings.append(
            {
                "resourceType": "Complex Relation",
                "identifier": {
                    "externalSystemId": self.settings.external_system,
                    "externalEntityId": stable_id(*names),
                },
                "complexRelationType": name_or_id(self.settings.types["field_mapping"]),
                **self._characteristics(legs, {LOGIC: rich_text(feed.logic)}),
            }
        )
        return True

    def _count_unmapped(self, column: ColumnLineage, sources: Iterable[Node], related: set[Node]) -> None:
        for source in sources:
            if not {source.table, column.target.table} <= related:
                reason = "lineage above columns needs a table at each end"
                self._not_exported.add("edge", reason, column.target.origin)

    def _column_relations(self) -> Iterator[tuple[Json, bool]]:
        """Lineage can run in a cycle, so these wait until every column exists."""
        for asset in sorted(
            map(self._assets.of_node.__getitem__, self._upstream), key=self._assets.is_shared
        ):
            relations = self._characteristics({"column_sources": self._upstream[asset.node]}, {})
            command = {"resourceType": "Asset", "identifier": asset.identifier, **relations}
            yield command, self._assets.is_shared(asset)

    def _of_kind(self, nodes: Iterable[Node], kinds: Sequence[str]) -> list[Asset]:
        return [asset for asset in map(self._assets.of_node.get, nodes) if asset and asset.kind in kinds]


def _stages_of(commands: Iterable[tuple[Json, bool]]) -> list[Stage]:
    """Group commands, which come in order, each with whether it is shared."""
    runs = groupby(commands, key=lambda pair: pair[1])
    return [Stage([command for command, _ in run], shared) for shared, run in runs]


def batch_name(number: int, *, shared: bool) -> str:
    return f"import_{number:04}{'.shared' if shared else ''}.json"
