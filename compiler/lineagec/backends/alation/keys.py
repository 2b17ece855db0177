"""What Alation calls each node. A key that it does not know makes a ghost object, so none is guessed."""

from functools import cache
from typing import NamedTuple

from lineagec.backends.alation.settings import MULTIPART_TYPES, VIRTUAL_TYPE, AlationSettings
from lineagec.backends.catalogues import fact, stable_id
from lineagec.backends.path_rules import PathRules
from lineagec.diagnostics.codes import Code
from lineagec.diagnostics.problems import Problems
from lineagec.model.graph import Node
from lineagec.model.template import PHYSICAL_LAYER, Form, Role
from lineagec.syntax.values import truth

_EXCLUDED = "the settings say so"


class Key(NamedTuple):
    otype: str
    key: str


class Home(NamedTuple):
    """The source in Alation that holds a table, a file or a report."""

    kind: str
    """`data_source`, `file_system` or `bi_server`."""
    id: int
    ruled: Node
    """The node that the rule is written for."""


class Keys:
    def __init__(self, settings: AlationSettings, rules: PathRules, problems: Problems) -> None:
        self._settings, self._rules, self._problems = settings, rules, problems
        self._owners: dict[Key, Node] = {}
        self._databases: dict[int, Node] = {}
        self.home = cache(self._home)
        self.of = cache(self._key)
        self._why_table_is_left_out = cache(self._reason_for_table)

    def why_left_out(self, node: Node) -> str | None:
        if node.leaf and self._is_excluded(node):
            return _EXCLUDED
        return self._why_table_is_left_out(node.table)

    def is_virtual(self, table: Node) -> bool:
        written = self._rules.setting(table, "virtual")
        return truth(written) if written else table.resource.type == VIRTUAL_TYPE

    def schema_key(self, table: Node, home: Home) -> str:
        parents = [each for each in table.ancestry()[1:-1] if each.kind.role is not Role.SYSTEM]
        names = [each.name for each in parents]
        schema = self._rules.setting(table, "schema")
        if schema and not any(each.kind.role is Role.SCHEMA for each in parents):
            names.append(schema)
        written = self._rules.setting(table, "multipart")
        multipart = truth(written) if written else table.resource.type.casefold() in MULTIPART_TYPES
        if len(names) < 1 + multipart:
            message = f"Alation's key for a table under `{home.ruled.path}` needs a schema"
            message += " and a database" if multipart else ""
            hint = "give its rule in `alation.sources` a `schema`, or correct `multipart`"
            self._problems.add(Code.UNMAPPED_SERVER, home.ruled.origin, message, hint=hint)
        elif "." in names[-1] and self.is_virtual(table):
            names[-1] = self._settings.dotted_schema_prefix + names[-1]
        if not multipart and not self.is_virtual(table):
            self._check_one_database(parents[: len(names) - 1], home)
        return ".".join([str(home.id), *(self._segment(name, table) for name in names[-1 - multipart :])])

    def _check_one_database(self, dropped: list[Node], home: Home) -> None:
        """Keys without a database all name objects of one. A rule written for a database is believed."""
        database = next((each for each in dropped if each.kind.role is Role.DATABASE), None)
        if database is None:
            return
        first = self._databases.setdefault(home.id, database)
        if first.name.casefold() != database.name.casefold() and database not in home.ruled.ancestry():
            self._problems.add(
                Code.UNMAPPED_SERVER,
                database.origin,
                f"`{first.path}` and `{database.path}` share the data source {home.id}, "
                "whose keys name no database",
                hint=f"add `{database.path}: {{data_source: ID}}` to `alation.sources`, or set `multipart`",
            )

    def _is_excluded(self, node: Node) -> bool:
        if truth(self._rules.setting(node, "exclude") or ""):
            return True
        marks = self._settings.exclude_attributes.items()
        return node.type in self._settings.exclude_types or any(
            mark in fact(node, name) for name, mark in marks
        )

    def _reason_for_table(self, table: Node) -> str | None:
        if self._is_excluded(table):
            return _EXCLUDED
        if table.resource.layer.type != PHYSICAL_LAYER or table.role not in (Role.DATASET, Role.REPORT):
            return "it has only tables, files and reports"
        if table.role is Role.REPORT or self.home(table) or table.resource.template.form is not Form.TEMPLATE:
            return None
        if any(each.kind.role is Role.DATABASE for each in table.ancestry()):
            return None
        return "what is outside a database needs a `file_system` or `data_source` in `alation.sources`"

    def _home(self, table: Node) -> Home | None:
        kinds = ("bi_server",) if table.role is Role.REPORT else ("data_source", "file_system")
        homes = (
            Home(kind, int(rule[kind]), ruled)
            for ruled, rule in self._rules.above(table)
            for kind in kinds
            if kind in rule
        )
        return next(homes, None)

    def _key(self, node: Node) -> Key | None:
        """Return the node's key, or report that no rule says where it is."""
        home = self.home(node.table)
        if home is None:
            self._report_unmapped(node.table)
            return None
        if home.kind == "bi_server":
            otype = "bi_report_column" if node.leaf else "bi_report"
            key = self._settings.bi_key.replace("{server}", str(home.id)).replace("{otype}", otype)
            return Key(otype, key.replace("{external_id}", bi_id(node)))
        if node.leaf:
            table = self.of(node.table)
            if table is None or home.kind == "file_system":  # A file has no columns in Alation.
                return table
            key = f"{table.key}.{self._segment(node.name, node)}"
            return self._claim(Key(self._settings.column_otype, key), node)
        if home.kind == "file_system":
            names = [each.name for each in node.ancestry()[1:] if each.kind.role is not Role.SYSTEM]
            return self._claim(Key("file", f"{home.id}.{'/'.join(names)}"), node)
        return self._claim(
            Key("table", f"{self.schema_key(node, home)}.{self._segment(node.name, node)}"), node
        )

    def _segment(self, name: str, node: Node) -> str:
        if '"' in name and self._settings.quote_escape is None:
            message = f"`{name}` holds a double quote, and Alation documents no way to write one in a key"
            hint = "exclude it in `alation.sources`, or set `alation.quote_escape` to what your server takes"
            self._problems.add(Code.INVALID_VALUE, node.origin, message, hint=hint)
        escaped = name.replace('"', self._settings.quote_escape or '"')
        return f'"{escaped}"' if "." in name or '"' in name else name

    def _claim(self, key: Key, node: Node) -> Key:
        first = self._owners.setdefault(Key(key.otype, key.key.lower()), node)
        if first is not node and (not node.leaf or first.table is node.table):
            self._problems.clash(
                Code.DUPLICATE_NODE,
                first.origin,
                node.origin,
                f"`{first.path}` and `{node.path}` would be one object in Alation, `{key.key}`",
                hint="keys ignore case; in `alation.sources`, set `multipart`, use two ids, or exclude one",
            )
        return key

    def _report_unmapped(self, table: Node) -> None:
        server = table.ancestry()[:-1][:2][-1]
        kind = "bi_server" if table.role is Role.REPORT else "data_source"
        self._problems.add(
            Code.UNMAPPED_SERVER,
            server.origin,
            f"`alation.sources` gives no `{kind}` for `{table.path}`",
            hint=f"add `{server.path}: {{{kind}: ID}}` there, or `{{exclude: true}}` to leave it out",
            once=True,
        )


def bi_id(node: Node) -> str:
    """Return the `external_id` of a folder, a report or a report's column."""
    return f"lineagec-{stable_id(node.path)}"
