"""A column or a table as an end of a relation: its names and types from the top down, and its `props`."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from lineagec.backends.catalogues import Json
from lineagec.backends.collibra_lineage import settings as types
from lineagec.backends.collibra_lineage.settings import TARGET, AssetType, LineageSettings
from lineagec.backends.path_rules import PathRules
from lineagec.diagnostics.codes import Code
from lineagec.diagnostics.problems import Problems
from lineagec.formats.manta import known_role
from lineagec.model.graph import Node
from lineagec.model.template import Form, Role
from lineagec.syntax.values import Map

_TYPE_OF_ROLE = {
    Role.SYSTEM: types.SYSTEM,
    Role.DATABASE: types.DATABASE,
    Role.SCHEMA: types.SCHEMA,
    Role.DATASET: types.TABLE,
    Role.FIELD: types.COLUMN,
    Role.REPORT: types.REPORT,
    Role.REPORT_FIELD: types.REPORT_ATTRIBUTE,
    Role.ENTITY: types.ENTITY,
    Role.ATTRIBUTE: types.ATTRIBUTE,
}
_ABOVE_TABLES = (Role.SYSTEM, Role.DATABASE, Role.SCHEMA)
_USUAL_HIERARCHY = [types.DATABASE, types.SCHEMA, types.TABLE]
"""With or without a System above it, Collibra joins it to the catalog's assets by its names alone."""


class _Level(NamedTuple):
    name: str
    type: AssetType
    node: Node


class Ends:
    def __init__(self, settings: LineageSettings, rules: PathRules, problems: Problems) -> None:
        self._settings, self._rules, self._problems = settings, rules, problems
        self.types_used: dict[str, str] = {}
        """The UUID of each asset type, by its name."""
        self._named: dict[object, Node] = {}
        self.of = cache(self._end)
        self._levels = cache(self._levels_down_to)
        in_a_domain = {id(rule) for node, rule in rules.rules.items() if self._domain_rule(node)}
        for rule in rules.rules.values():
            if "fullname" in rule and id(rule) not in in_a_domain:
                message = "`fullname` needs a `domain_id`, in this rule or in one above it"
                problems.add(Code.INVALID_VALUE, rule.value_origin("fullname"), message)

    def _end(self, node: Node) -> Json:
        """The node must be one that `can_be_end` accepts."""
        above_leaf = self._levels(node.table)
        levels = [*above_leaf, self._level(node)] if node.leaf else above_leaf
        for level in levels:
            self._use_type(level)
        assets = [{"name": level.name, "type": level.type.name} for level in levels]
        end: Json = {"nodes": assets[: len(above_leaf) - 1], "parent": assets[len(above_leaf) - 1]}
        if node.leaf:
            end["leaf"] = assets[-1]
            self._claim((node.table, levels[-1].name), node)
        if props := self._props(node, levels):
            end["props"] = props
            self._claim(tuple(props.values()), node)
        return end

    def _levels_down_to(self, table: Node) -> list[_Level]:
        root, *nodes = table.ancestry()
        levels = self._with_database([self._level(node) for node in nodes], table)
        if len(levels) == 1 or _role(nodes[0]) is not Role.SYSTEM:
            levels.insert(0, self._level(root))  # The resource stands for the server that the path lacks.
        if not self._settings.system and levels[0].type == types.SYSTEM:
            # Outside a database, the server may be all that tells two files apart.
            is_database = levels[1].type == types.DATABASE
            levels[:1] = [] if is_database else [levels[0]._replace(type=types.DIRECTORY)]
        self._claim(tuple(level[:2] for level in levels), table)
        return levels

    def _level(self, node: Node) -> _Level:
        role = _role(node)
        if node.parent is None:
            usual = types.SYSTEM
        elif role is Role.DATASET and node.type == "File":
            usual = types.FILE
        elif role is Role.SYSTEM and node.parent.parent is not None:
            usual = types.DIRECTORY
        elif role is Role.CONTAINER and not node.children:
            usual = types.TABLE
        else:
            usual = _TYPE_OF_ROLE.get(role, types.DIRECTORY)
        name = self._rules.rules[node].get("name", node.name) if node in self._rules.rules else node.name
        return _Level(name, self._settings.node_types.get(node.type, usual), node)

    def _with_database(self, levels: list[_Level], table: Node) -> list[_Level]:
        """Where a technology has no schemas, a rule can make each database a Schema in a Database."""
        name = self._rules.setting(table, "database")
        if name is None or [level.type for level in levels[-2:]] != [types.DATABASE, types.TABLE]:
            return levels
        *above, database, last = levels
        return [*above, database._replace(name=name), database._replace(type=types.SCHEMA), last]

    def _props(self, node: Node, levels: Sequence[_Level]) -> Json | None:
        if (home := self._domain_rule(node)) is None:
            return None
        if [level.type for level in self._levels(node.table)[-3:]] == _USUAL_HIERARCHY:
            message = (
                f"`{node.table.path}` is in a Database and a Schema, and Collibra takes no `props` there"
            )
            hint = "give `domain_id` to a narrower path; to match a System or a Database, give it a `name`"
            self._problems.add(
                Code.INVALID_VALUE, home.value_origin("domain_id"), message, hint=hint, once=True
            )
            return None
        rules = list(self._rules.above(node))
        separator = next((rule["separator"] for _, rule in rules if "separator" in rule), ">")
        before_leaf = next(
            (rule["column_separator"] for _, rule in rules if "column_separator" in rule), separator
        )
        start, fullname = next(
            ((at, rule["fullname"]) for at, rule in rules if "fullname" in rule), (None, "")
        )
        covered = start.ancestry() if start else ()
        for level in levels:
            if level.node not in covered:
                fullname += (before_leaf if level.node.leaf else separator) * bool(fullname) + level.name
        return {"fullname": fullname, "domain_id": home["domain_id"]}

    def _domain_rule(self, node: Node) -> Map | None:
        return next((rule for _, rule in self._rules.above(node) if "domain_id" in rule), None)

    def _use_type(self, level: _Level) -> None:
        name, uuid = level.type
        if self.types_used.setdefault(name, uuid) != uuid:
            message = f"the asset type `{name}` would have two UUIDs, {self.types_used[name]} and {uuid}"
            hint = f"give them two names in `{TARGET}.node_types`"
            origin = level.node.resource.root.origin
            self._problems.add(Code.INVALID_VALUE, origin, message, hint=hint)

    def _claim(self, identity: object, node: Node) -> None:
        """Collibra would merge the lineage of two nodes that it cannot tell apart."""
        if (first := self._named.setdefault(identity, node)) is not node:
            hint = f"give one a `name` of its own under `{TARGET}.rules`"
            if not self._settings.system and first.ancestry()[1] is not node.ancestry()[1]:
                hint += f", or set `{TARGET}.system` if your Collibra names systems"
            message = f"`{first.path}` and `{node.path}` would be one object in Collibra's technical lineage"
            self._problems.clash(Code.DUPLICATE_NODE, first.origin, node.origin, message, hint=hint)


def can_be_end(node: Node) -> bool:
    """Relations join columns and what holds them, and a folder can stand for its files."""
    table = node.table
    is_application = table.role is Role.CONTAINER and table.resource.template.form is Form.TEMPLATE
    return table.parent is not None and _role(table) not in _ABOVE_TABLES and not is_application


def _role(node: Node) -> Role:
    """Where no template gives a role, a type such as Schema still means what it says."""
    if node.role is Role.CONTAINER and node.resource.template.form is not Form.TEMPLATE:
        usual = known_role(node.type, None)
        return usual if usual in (*_ABOVE_TABLES, Role.DATASET) else Role.CONTAINER
    return node.role
