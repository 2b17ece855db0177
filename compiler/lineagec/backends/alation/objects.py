"""What no connector of Alation's would bring: reports, and the tables of virtual data sources."""

from lineagec.backends.alation.keys import Home, Keys, bi_id
from lineagec.backends.alation.settings import AlationSettings
from lineagec.backends.catalogues import Json, fact, rich_text
from lineagec.model.graph import Node
from lineagec.model.template import Role


class Objects:
    def __init__(self, keys: Keys, settings: AlationSettings) -> None:
        self._keys, self._settings = keys, settings
        self.virtual: dict[int, dict[str, Json]] = {}
        """By data source and key."""
        self.bi: dict[tuple[int, str, int], dict[Node, Json]] = {}
        """By server, kind and depth, since a parent must exist before its child is posted."""

    def add_table(self, table: Node, home: Home) -> None:
        lines = self.virtual.setdefault(home.id, {})
        schema = self._keys.schema_key(table, home)
        lines.setdefault(schema.lower(), {"key": schema})
        view = table.type in self._settings.view_types
        code = "\n".join(fact(table, "TRANSFORMATION_LOGIC"))
        self._add_line(
            lines,
            table,
            {"table_type": "VIEW" if view else "TABLE", "view_sql" if view else "definition_sql": code},
        )
        for position, column in enumerate(self._columns(table), 1):
            self._add_line(lines, column, {"column_type": _datatype(column), "position": position})

    def add_report(self, report: Node, home: Home) -> None:
        owner = {"owner": self._settings.bi_placeholder}
        folders = [each for each in report.ancestry()[1:-1] if each.kind.role is not Role.SYSTEM]
        parent: Json = {}
        for depth, folder in enumerate(folders):
            self._add_bi((home.id, "folder", depth), folder, owner | parent)
            parent = {"parent_folder": bi_id(folder)}
        report_type = self._settings.report_types.get(report.type, "SIMPLE")
        self._add_bi((home.id, "report", 0), report, owner | parent | {"report_type": report_type})
        for column in self._columns(report):
            expression = "\n".join(fact(column, "TRANSFORMATION_LOGIC"))
            fields = {"report": bi_id(report), "data_type": _datatype(column), "expression": expression}
            self._add_bi((home.id, "column", 0), column, fields)

    def _columns(self, table: Node) -> list[Node]:
        return [column for column in table.leaves() if not self._keys.why_left_out(column)]

    def _add_line(self, lines: dict[str, Json], node: Node, fields: Json) -> None:
        if key := self._keys.of(node):
            description = rich_text(fact(node, "DESCRIPTION"))
            lines[key.key.lower()] = _filled({"key": key.key, "description": description, **fields})

    def _add_bi(self, group: tuple[int, str, int], node: Node, fields: Json) -> None:
        placeholder = self._settings.bi_placeholder
        self.bi.setdefault(group, {})[node] = {
            "name": node.name,
            "external_id": bi_id(node),
            "source_url": placeholder,
            "bi_object_type": node.type,
            "description_at_source": rich_text(fact(node, "DESCRIPTION")) or placeholder,
            **_filled(fields),
        }


def _datatype(column: Node) -> str:
    return ", ".join(fact(column, "DATA_TYPE"))


def _filled(fields: Json) -> Json:
    return {name: value for name, value in fields.items() if value}
