"""`--into`: the resource, and the path in it, where tables go."""

from collections.abc import Sequence

from lineagec.errors import UsageError
from lineagec.inputs.sink import Sink
from lineagec.inputs.sql.catalogue import Catalogue
from lineagec.inputs.sql.dialects import Dialect
from lineagec.model.origin import Origin
from lineagec.model.paths import name_and_type
from lineagec.model.template import Form, Role, Template, levels_above_tables


def stated_template(sink: Sink, resource: str, depth: int | None = None) -> Template | None:
    """That of the project's resource of this name, or else the one that its name or `[Type]` picks.

    A name picks an optional template only if that is a database's, with `depth` levels above its tables.
    """
    name, type_name = name_and_type(resource)
    if known := next((each.template for each in sink.graph.resources if each.name == name), None):
        return known
    template = sink.templates.get(type_name or name)
    if type_name and not template:
        raise UsageError(f"there is no template for `{type_name}`; see `lineagec templates`")
    if template and template.optional and not type_name:
        roles = [template.node_type(level).role for level in levels_above_tables(template)]
        return template if Role.DATABASE in roles and depth in (None, len(roles)) else None
    return template


def catalogue_at(sink: Sink, dialect: Dialect, segments: Sequence[str], origin: Origin) -> Catalogue:
    """A resource whose name picks no template gets the dialect's, or else levels that fit the path."""
    name, *home = (name_and_type(segment)[0] for segment in segments)
    template = stated_template(sink, segments[0], len(home))
    if (
        template
        and template.form is Form.TEMPLATE
        and len(levels := levels_above_tables(template)) != len(home)
    ):
        into = sink.option("into")
        if not levels:
            raise UsageError(f"{into} names a resource of type `{template.type}`, which holds no tables")
        wanted = "/".join(["", name, *map(str.upper, levels)])
        raise UsageError(f"{into} must lead to where `{template.type}` keeps its tables: {wanted}")
    usual = sink.templates.get(dialect.technology)
    if not template and usual and len(levels_above_tables(usual)) == len(home):
        template = usual
    above = ["Server", "Database", "Schema"][3 - len(home) :] if len(home) <= 3 else ["Folder*"]
    root = sink.resource(
        name, origin, template.type if template else None, levels=[*above, "Table", "Column"]
    )
    return Catalogue(sink, dialect, root, home)
