"""Where each dbt node's table is, and which columns dbt says it has."""

from collections.abc import Mapping
from contextlib import suppress

from lineagec.diagnostics.wording import listing
from lineagec.errors import UsageError
from lineagec.formats.manta import FIELD_BYTES, RESERVED_ON_NODES, SERIALISED_PREFIX
from lineagec.inputs.dbt.manifest import Attributes, DbtColumn, DbtNode, DbtProject
from lineagec.inputs.sink import Sink, facts
from lineagec.inputs.sql.catalogue import Catalogue, Table
from lineagec.inputs.sql.cursor import Cursor, QualifiedName
from lineagec.inputs.sql.dialects import ANY_DATABASE, Dialect, Name
from lineagec.inputs.sql.home import catalogue_at, stated_template
from lineagec.inputs.sql.parsing import declared_shape
from lineagec.inputs.sql.reporting import UnreadableError
from lineagec.inputs.sql.stored_structs import shape_of_names
from lineagec.inputs.sql.tokens import tokens_from
from lineagec.inputs.sql.values import Value
from lineagec.model.details import Details, Fact
from lineagec.model.origin import Origin
from lineagec.model.template import levels_above_tables


def warehouse_at(
    sink: Sink,
    dialect: Dialect,
    project: DbtProject,
    into: str | None,
    renames: Mapping[str, str],
    origin: Origin,
) -> Catalogue:
    """The path is filled up to a schema's depth; the names of dbt's relations then replace its end."""
    resource, *given = sink.segments(into) if into else [_usual_resource(sink, dialect, project)]
    template = stated_template(sink, resource) or sink.templates.get(dialect.technology)
    depth = len(levels_above_tables(template)) if template else 0
    home = [*(given or [project.name]), "default", "default"][: max(depth or 3, len(given))]
    catalogue = catalogue_at(sink, dialect, [resource, *home], origin)
    used = {
        part.key: part.text for node in project.nodes.values() for part in _name(node, dialect)[:-1] if part
    }
    for old, new in renames.items():
        if (key := dialect.stored(old).key) not in used:
            known = listing(used.values())
            raise UsageError(f"{sink.option('rename')}: the manifest has no `{old}`, only {known}")
        catalogue.renames[key] = dialect.stored(new)
    return catalogue


def _usual_resource(sink: Sink, dialect: Dialect, project: DbtProject) -> str:
    """A dbt project that the sources already keep under the template for any database stays there."""
    is_kept = any(root.name == ANY_DATABASE and project.name in root.children for root in sink.graph.roots)
    template = sink.templates.get(dialect.technology)
    return ANY_DATABASE if is_kept and template and template.optional else dialect.technology


def _name(node: DbtNode, dialect: Dialect) -> QualifiedName:
    return written_name(node, dialect) or stored_name(node, dialect)


def written_name(node: DbtNode, dialect: Dialect) -> QualifiedName | None:
    """None if the relation is no name, as when dbt-duckdb reads a source with `read_csv(...)`."""
    if node.relation.startswith("'"):
        return None
    cursor = Cursor(list(tokens_from(node.relation, 0, dialect)), dialect)
    with suppress(UnreadableError):
        name = cursor.qualified_name()
        return None if cursor else name
    return None


def stored_name(node: DbtNode, dialect: Dialect) -> tuple[Name, ...]:
    return tuple(dialect.name(part, quoted=False) for part in node.parts if part)


def table_of(node: DbtNode, catalogue: Catalogue) -> Table:
    dialect = catalogue.dialect
    try:
        path = catalogue.path(_name(node, dialect))
    except UnreadableError as error:
        into = catalogue.sink.option("into")
        raise UsageError(f"{error}; name a resource of another type with {into}") from None
    table = catalogue.table(path)
    table.describe(node.description, is_view=node.materialized.endswith("view"))
    catalogue.sink.describe(table.node, attribute_details(node.attributes, catalogue.reporter.start))
    return table


def add_catalogued(node: DbtNode, table: Table, catalogue: Catalogue) -> None:
    """Define the table by the columns that the catalog lists, if it lists any."""
    if not node.catalogued:
        return
    dialect = catalogue.dialect
    table.begin_definition(catalogue.reporter.start)
    documented = {_bare(column.name).casefold(): column for column in node.documented}
    for column in node.catalogued:
        if not _is_nested(column, dialect):
            description = documented.get(column.name.casefold(), column).description or column.description
            name = dialect.name(column.name, quoted=True)
            is_spread = table.structs.spreads(declared_shape(column.datatype, dialect))
            table.column(name, column.datatype, None if is_spread else description)
    table.complete = True
    table.end_definition()


def add_documentation(node: DbtNode, table: Table, catalogue: Catalogue) -> None:
    """A column that is documented may have gone since, so it is added only where nothing else lists them."""
    dialect, origin = catalogue.dialect, catalogue.reporter.start
    known = {name.text.casefold(): name for name in table.names()}
    described = []
    for column in node.documented:
        bare = _bare(column.name)
        name = known.get(bare.casefold())
        if not name and not table.complete and not _is_nested(column, dialect):
            name = dialect.name(bare, quoted=column.quoted or bare != column.name)
        if name:
            table.listed.append(name)
            like = _documented_struct(bare, node, dialect) if catalogue.flatten else None
            stored = table.column(
                name, None if like else column.datatype, None if like else column.description, like=like
            )
            described.append((column, table.structs.stored(stored)))
    if catalogue.flatten:
        fields = [each for each in [*node.catalogued, *node.documented] if "." in each.name]
        for column in sorted(fields, key=lambda each: len(each.name)):
            prefix = f"{_bare(column.name)}.".casefold()
            inside = [
                each for each in table.stored_columns() if f"{each.name}.".casefold().startswith(prefix)
            ]
            described.append((column, inside))
            if [each.name.casefold() for each in inside] == [prefix[:-1]]:
                catalogue.sink.describe(inside[0], facts(origin, datatype=column.datatype))
    # What is said first stands, so a field's own words come before those of the structs around it.
    for column, leaves in reversed(described):
        details = {
            **facts(origin, description=column.description),
            **attribute_details(column.attributes, origin),
        }
        for leaf in leaves:
            catalogue.sink.describe(leaf, details)


def _documented_struct(name: str, node: DbtNode, dialect: Dialect) -> Value | None:
    """The struct whose fields are documented beside it, for a table that no catalog describes."""
    paths = [each.name.split(".") for each in node.documented if _is_nested(each, dialect)]
    fields = [rest for first, *rest in paths if first.casefold() == name.casefold()]
    return shape_of_names(fields, dialect) if fields else None


def attribute_details(attributes: Attributes, origin: Origin) -> Details:
    """A name that Manta keeps for itself gets a prefix, and a value that it would deserialise gets quotes."""
    return {
        _within_limit(f"meta.{name}" if name in RESERVED_ON_NODES else name): Fact(
            tuple(
                _within_limit(f'"{each}"' if each.startswith(SERIALISED_PREFIX) else each) for each in values
            ),
            origin,
        )
        for name, values in attributes.items()
    }


def _within_limit(text: str) -> str:
    return text.encode(errors="replace")[:FIELD_BYTES].decode(errors="ignore")


def _bare(name: str) -> str:
    return name.strip('"`[]') or name


def _is_nested(column: DbtColumn, dialect: Dialect) -> bool:
    """For BigQuery, dbt lists the fields of a struct beside it."""
    return dialect.among("bigquery") and "." in column.name
