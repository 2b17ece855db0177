"""Which nodes become assets, under which full names, in which domains."""

from collections import Counter
from typing import NamedTuple

from lineagec.backends.catalogues import Json
from lineagec.backends.collibra.settings import CollibraSettings
from lineagec.backends.path_rules import PathRules
from lineagec.diagnostics.codes import Code
from lineagec.diagnostics.problems import Problems
from lineagec.model.graph import Graph, Node
from lineagec.model.template import PERSPECTIVE_LAYER, Role
from lineagec.queries.contraction import Jobs

LONGEST_NAME = 2_000
NO_RULE = "No mapping rule found"

_KIND_OF_ROLE = {
    Role.SYSTEM: "system",
    Role.DATABASE: "database",
    Role.SCHEMA: "schema",
    Role.DATASET: "table",
    Role.FIELD: "column",
    Role.ENTITY: "entity",
    Role.ATTRIBUTE: "attribute",
    Role.REPORT: "report",
    Role.REPORT_FIELD: "report_attribute",
}
TECHNOLOGY = ("system", "database", "directory", "file")
_DOMAIN_OF_KIND = {
    **dict.fromkeys(TECHNOLOGY, "systems"),
    **dict.fromkeys(("schema", "table", "column"), "physical"),
    **dict.fromkeys(("model", "entity", "attribute"), "logical"),
    **dict.fromkeys(("report", "report_attribute"), "reports"),
    "specification": "transformations",
}
_SHAREABLE = ("system", "database", "directory", "schema")
"""Two resources on one host name the same System, and that is no clash."""


class Domain(NamedTuple):
    community: str
    name: str

    @property
    def identifier(self) -> Json:
        return {"name": self.name, "community": {"name": self.community}}


class Asset(NamedTuple):
    kind: str
    """A key of the setting `types`."""
    node: Node
    name: str
    domain: Domain
    parent: "Asset | None"

    @property
    def identifier(self) -> Json:
        return {"name": self.name, "domain": self.domain.identifier}


class Assets:
    def __init__(
        self, graph: Graph, settings: CollibraSettings, rules: PathRules, problems: Problems
    ) -> None:
        self._settings, self._rules, self._problems = settings, rules, problems
        self.domains: dict[Domain, str] = {}
        """Each with its key in the setting `domains`."""
        self.rule_uses = Counter(dict.fromkeys([*(node.path for node in rules.rules), NO_RULE], 0))
        self._named: dict[tuple[Domain, str], Asset] = {}
        self._shared: set[tuple[Domain, str]] = set()
        self.of_node: dict[Node, Asset] = {}
        for key, name in settings.domains.items():
            self.domains.setdefault(Domain(settings.community, name), key)
        jobs = Jobs()
        for node in graph.nodes():
            if node.resource.layer.type != PERSPECTIVE_LAYER and jobs.of(node) is None:
                self._add_node(node)

    def is_shared(self, asset: Asset) -> bool:
        """An external node's asset is someone else's, and so is whatever holds it."""
        return (asset.domain, asset.name) in self._shared

    def in_order(self) -> list[Asset]:
        """Put parents before children, and columns before the attributes that represent them."""
        assets = [asset for asset in self._named.values() if asset.kind != "specification"]
        return sorted(assets, key=lambda asset: (asset.kind == "attribute", not self.is_shared(asset)))

    def add(self, kind: str, node: Node, parent: Asset | None = None) -> Asset:
        asset = Asset(kind, node, self._full_name(kind, node), self._domain(kind, node), parent)
        first = self._named.setdefault((asset.domain, asset.name), asset)
        if first is asset:
            self.rule_uses[next((ruled.path for ruled, _ in self._rules.above(node)), NO_RULE)] += 1
        elif first.kind != kind or kind not in _SHAREABLE:
            self._report_clash(first, asset)
        if max(len(asset.name), len(node.name)) > LONGEST_NAME:
            message = f"Collibra takes a name of {LONGEST_NAME:,} characters, and this one is longer"
            self._problems.add(Code.LIMIT_EXCEEDED, node.table.origin, message)
        return asset

    def _add_node(self, node: Node) -> None:
        parent = self._nearest_asset(node)
        if node.type in self._settings.file_types and node.role is Role.DATASET:
            # A File is no Data Structure, so it can be no end of a specification; the Table in it can.
            parent = self.add("file", node, parent)
        if kind := self._kind(node):
            self.of_node[node] = self.add(kind, node, parent)
            if node.external:
                self._share(self.of_node[node])

    def _share(self, asset: Asset | None) -> None:
        while asset and not self.is_shared(asset):
            self._shared.add((asset.domain, asset.name))
            asset = self._named[asset.domain, asset.name].parent

    def _kind(self, node: Node) -> str | None:
        role = node.role
        if role in (Role.FOLDER, Role.CONTAINER):
            if any(child.role is Role.ENTITY for child in node.children.values()):
                return "model"
            if role is Role.FOLDER and any(each.type in self._settings.file_types for each in node.walk()):
                return "directory"
        return _KIND_OF_ROLE.get(role)

    def _nearest_asset(self, node: Node) -> Asset | None:
        above = node.parent
        while above is not None and above not in self.of_node:
            above = above.parent
        return self.of_node[above] if above else None

    def _domain(self, kind: str, node: Node) -> Domain:
        key = _DOMAIN_OF_KIND[kind]
        community, name = self._settings.community, self._settings.domains[key]
        for _, rule in reversed(list(self._rules.above(node))):
            community = rule.get("community", community)
            name = rule.get("domains", {}).get(key, name)
        domain = Domain(community, name)
        if (other := self.domains.setdefault(domain, key)) != key:
            self._check_shared_domain(domain, key, other, node)
        return domain

    def _check_shared_domain(self, domain: Domain, key: str, other: str, node: Node) -> None:
        if self._settings.domain_types[key] != self._settings.domain_types[other]:
            self._problems.add(
                Code.INVALID_VALUE,
                node.resource.root.origin,
                f"the Collibra domain `{domain.name}` is given to both `{other}` and `{key}`",
                hint="a domain has one type: name two domains, or give both one type in `domain_types`",
            )

    def _full_name(self, kind: str, node: Node) -> str:
        root, *chain = node.ancestry()
        renamed = next(((each, rule) for each, rule in self._rules.above(node) if "name" in rule), None)
        if renamed:
            below = [root, *chain].index(renamed[0])
            names = [renamed[1]["name"], *(each.name for each in chain[below:])]
        elif chain[0].kind.role not in (Role.SYSTEM, Role.DATABASE):
            names = [each.name for each in (root, *chain)]
        else:
            in_database = len(chain) > 1 and chain[1].kind.role is Role.DATABASE
            names = [each.name for each in chain[in_database and not self._settings.system_in_names :]]
        suffix = self._settings.column_suffix if kind == "column" else ""
        return self._settings.separator.join(names) + suffix

    def _report_clash(self, first: Asset, second: Asset) -> None:
        one, other = first.parent, second.parent
        if second.node.leaf and one and other and one.node is not other.node and one.name == other.name:
            return  # Their tables clash, and that has been said.
        self._problems.clash(
            Code.DUPLICATE_NODE,
            first.node.origin,
            second.node.origin,
            f"`{first.node.path}` and `{second.node.path}` would be one Collibra asset, `{first.name}`",
            hint="give one of them a `name`, a `community` or `domains` under `collibra.rules`",
        )
