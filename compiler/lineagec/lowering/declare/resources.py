"""Pass: make the layers and the resources."""

from collections.abc import Iterable, Sequence
from typing import TypeVar

from lineagec.diagnostics.codes import Code
from lineagec.diagnostics.problems import Nearest, Problems
from lineagec.diagnostics.wording import listing
from lineagec.lowering.builder import Builder
from lineagec.lowering.declare.layers import Layers
from lineagec.lowering.ownership import Ownership
from lineagec.model.graph import Resource
from lineagec.model.origin import Origin
from lineagec.model.paths import Typed, best_spelling, name_and_type
from lineagec.model.template import Form, Role, free_template, template_from_levels
from lineagec.project.templates import Templates
from lineagec.syntax.document import Document, NodeDeclaration, ResourceDeclaration, Text, aliases_in

_HOLDS = {"datasets": Role.DATASET, "jobs": Role.JOB, "reports": Role.REPORT}


def declare_resources(
    builder: Builder,
    documents: Sequence[Document],
    templates: Templates,
    layers: Layers,
    ownership: Ownership | None,
) -> dict[Resource, list[NodeDeclaration]]:
    """Each resource, with the nodes that all its declarations list."""
    by_name: dict[str, list[tuple[str | None, Origin, ResourceDeclaration]]] = {}
    spellings: dict[str, str] = {}
    for declaration in (each for document in documents for each in document.resources):
        if segment := resource_segment(builder, declaration.name):
            type_name = written_type(segment, declaration.type, declaration.name.origin, builder.problems)
            name = name_and_type(segment)[0]
            spellings[name] = best_spelling([name, spellings.get(name, name)])
            by_name.setdefault(name, []).append((type_name, declaration.name.origin, declaration))
        else:
            builder.recovery.set_aside(aliases_in(declaration.nodes))

    declared: dict[Resource, list[NodeDeclaration]] = {}
    for name, namesakes in by_name.items():
        for type_name, declarations in group_by_type(name, namesakes, builder.problems).items():
            resource = _resource(builder, spellings[name], type_name or name, declarations, templates, layers)
            declared[resource] = [node for declaration in declarations for node in declaration.nodes]
            builder.add_resource(resource)
            if ownership:
                ownership.declare(
                    resource.root, None, [(each.name.origin, each.external) for each in declarations]
                )
                resource.external = resource.root.external
    return declared


def resource_segment(builder: Builder, name: Text) -> str | None:
    """A resource's name is one segment, so a slash in it needs no quotes: `ER/Studio`."""
    segments = builder.paths.segments(name)
    if segments is None or len(segments) == 1:
        return segments[0] if segments else None
    last, type_name = name_and_type(segments[-1])
    whole = "/".join([*segments[:-1], last])
    return Typed(whole, type_name) if type_name else whole


def _resource(
    builder: Builder,
    name: str,
    type_name: str,
    declarations: list[ResourceDeclaration],
    templates: Templates,
    layers: Layers,
) -> Resource:
    def agreed(key: str) -> Text | None:
        return builder.agreed((getattr(declaration, key) for declaration in declarations), key, name)

    origin = declarations[0].name.origin
    free, holds, description = agreed("template"), agreed("holds"), agreed("description")
    levels = _agreed_levels(builder, name, declarations)
    found = template_from_levels(type_name, levels) if levels else None if free else templates.get(type_name)
    roles = [pair for declaration in declarations for pair in declaration.roles]
    is_optional = found is not None and found.optional
    if is_optional and (holds or roles):
        found = None
    template = found or free_template(type_name, _agreed_roles(builder, name, roles))
    layer_name = agreed("layer")
    layer = layers.of_resource(layer_name, template, origin)
    external = None if builder.project.members else agreed("external")
    resource = Resource(
        name, template, layer, origin, external=external is not None and external.text == "true"
    )
    resource.description = description.text if description else ""
    resource.holds = _HOLDS[holds.text if holds else "datasets"]
    if layer_name and layer_name.text != layer.name:
        builder.recovery.wrong_layer.add(resource)
    if len(declarations) > 1:
        builder.restated[resource.root] = [declaration.name.origin for declaration in declarations[1:]]

    if free and levels:
        builder.problems.add(
            Code.INVALID_VALUE, free.origin, f"`{name}` has both `levels` and `template: none`"
        )
    if holds and template.form is Form.TEMPLATE:
        message = f"`holds` has no meaning here: the template for `{type_name}` gives each node its role"
        builder.problems.add(Code.INVALID_VALUE, holds.origin, message)
    if roles and found:
        message = f"`roles` is for a free-form resource, and `{name}` has a template or `levels`"
        builder.problems.add(Code.INVALID_VALUE, roles[0][0].origin, message, hint="say `template: none`")
    if any(each.damaged for each in declarations) or (not found and builder.recovery.may_be_declared(name)):
        builder.recovery.unknown_template.add(resource)
    elif not found and not free:
        otherwise = "give it a `type` from `lineagec templates`, or `levels`, or say `template: none`"
        cause, hint = f"there is no template for `{type_name}`", Nearest(type_name, templates.all, otherwise)
        if is_optional:
            cause = f"the template for `{type_name}` takes no `holds` or `roles`"
            hint = Nearest(type_name, tuple, "leave them out, or give it `levels`, or say `template: none`")
        message = f"{cause}, so this resource's hierarchy is not checked"
        builder.problems.add(Code.NO_TEMPLATE, origin, message, hint=hint)
    return resource


def _agreed_roles(builder: Builder, name: str, pairs: Sequence[tuple[Text, Text]]) -> dict[str, Role]:
    written: dict[str, list[Text]] = {}
    for type_name, role in pairs:
        written.setdefault(type_name.text, []).append(role)
    for key, roles in written.items():
        builder.agreed(roles, f"roles: {key}", name)
    return {key: Role(roles[0].text) for key, roles in written.items()}


def _agreed_levels(builder: Builder, name: str, declarations: Iterable[ResourceDeclaration]) -> list[str]:
    written = [declaration.levels for declaration in declarations if declaration.levels]
    builder.agreed(
        (Text(repr([level.text for level in each]), each[0].origin) for each in written), "levels", name
    )
    seen: set[str] = set()
    for level in written[0] if written else ():
        if (type_name := level.text.removesuffix("*")) in seen:
            builder.problems.add(Code.INVALID_VALUE, level.origin, f"`{type_name}` is in `levels` twice")
        seen.add(type_name)
    return [level.text for level in written[0]] if written else []


T = TypeVar("T")


def written_type(segment: str, key: Text | None, origin: Origin, problems: Problems) -> str | None:
    """The type that `name[Type]` or the key `type` gives."""
    name, in_brackets = name_and_type(segment)
    if key and in_brackets and key.text != in_brackets:
        message = f"`{name}` is given two types, `{in_brackets}` and `{key.text}`"
        problems.clash(Code.CONFLICTING_DECLARATION, origin, key.origin, message)
    return in_brackets or (key.text if key else None)


def group_by_type(
    name: str, declarations: Sequence[tuple[str | None, Origin, T]], problems: Problems
) -> dict[str | None, list[T]]:
    """Declarations of one name, by the thing that they declare. An untyped one joins its only namesake."""
    if len(declarations) == 1:
        ((type_name, _, declaration),) = declarations
        return {type_name: [declaration]}
    types = list(dict.fromkeys(type_name for type_name, _, _ in declarations if type_name))
    groups: dict[str | None, list[T]] = {}
    for type_name, origin, declaration in declarations:
        if type_name is None and len(types) > 1:
            choices = [f"{name}[{each}]" for each in types]
            message = f"`{name}` has no type here, and could be {listing(choices, 'or')}"
            problems.add(Code.AMBIGUOUS_NODE, origin, message, hint="write its type", focus=name)
        groups.setdefault(type_name or next(iter(types), None), []).append(declaration)
    return groups
