"""Making a job of each routine, and the edges that run through it."""

from functools import cache

from lineagec.inputs.sql.catalogue import Catalogue
from lineagec.inputs.sql.routines.calls import Program
from lineagec.inputs.sql.routines.contents import Resolution
from lineagec.inputs.sql.routines.frames import Procedure, Write
from lineagec.inputs.sql.scope import DECLARE_IT
from lineagec.inputs.sql.values import Term, Value, distinct
from lineagec.model.graph import Node
from lineagec.model.origin import Origin
from lineagec.model.template import Form, NodeType, Role

_TYPES = {"function": "Function", "trigger": "Trigger"}


def link_writes(program: Program) -> None:
    """By now every call is known, so each symbol can give way to the columns that it stands for."""
    catalogue, resolution = program.catalogue, Resolution(lambda _: True)
    job_of = cache(lambda procedure: _job(procedure, catalogue))
    # With no template, a job that has no leaves would be taken for a table.
    if catalogue.root.resource.template.form is Form.TEMPLATE:
        for procedure in program.library.procedures():
            job_of(procedure)
    # Callers come last, and what is resolved for them spares their callees the walk.
    resolved = [_resolved(write, resolution) for write in reversed(program.writes)]
    for table, column, value, reporter, by in reversed(resolved):
        table.link(column, value, reporter, by and job_of(by))
    for symbol, doubts in program.doubts.items():
        catalogue.sink.problems.extend(doubts if resolution.has_met(symbol) else ())


def _resolved(write: Write, resolution: Resolution) -> Write:
    conditions = write.reporter.conditions
    for condition in write.value.filters:
        for column in resolution.of(Value(filters=(condition,))).filters if condition in conditions else ():
            conditions.setdefault(column, conditions[condition])
    value = resolution.of(write.value._replace(shape=None))
    if write.column is write.table.node and any(each.leaf for each in value.sources):
        message = (
            f"the order of the columns of `{write.column.name}` is not known, so only the tables are linked"
        )
        write.reporter.unresolved(message, hint=f"list them, or {DECLARE_IT}")
        value = Value((Term(distinct(each.table for each in value.sources)),))
    return write._replace(value=value if value.terms else value._replace(terms=(Term(()),)))


def _job(procedure: Procedure, catalogue: Catalogue) -> Node | None:
    """Return None if the resource's template has no type for it."""
    origin, kind = procedure.origin, procedure.routine.kind
    catalogue.begin_statement(origin)
    parent, name = catalogue.container(procedure.schema), procedure.name.text
    template = parent.resource.template
    types = template.node_types.values() if template.form is Form.TEMPLATE else ()
    if package := procedure.package:
        folder = next((each for each in types if each.name.endswith("Package")), None)
        if folder:
            parent = _child(parent, package.name.text, folder, origin, catalogue)
        elif kind != "package":
            name = f"{package.name.text}.{name}"
    jobs = sorted(
        (each for each in types if each.role is Role.JOB),
        key=lambda each: each.name != _TYPES.get(kind, "Procedure"),
    )
    return _child(parent, name, jobs[0] if jobs else None, origin, catalogue) if jobs or not types else None


def _child(parent: Node, name: str, node_type: NodeType | None, origin: Origin, catalogue: Catalogue) -> Node:
    """A trigger or a function may have the name of a table."""
    if any(map(catalogue.is_table, parent.children_named(name))):
        name = f"{name} ({node_type.name.lower() if node_type else 'routine'})"
    return catalogue.sink.node(parent, name, origin, node_type and node_type.name)
