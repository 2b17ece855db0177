"""The target `openlineage`: a folder of events, one a file."""

import json
from pathlib import Path

from lineagec.backends.export_losses import NotExported, count_what_contraction_loses
from lineagec.backends.openlineage.events import Plan, carries_data, events, plan
from lineagec.backends.openlineage.settings import read_settings
from lineagec.backends.target import Build, Counts
from lineagec.diagnostics.codes import Code
from lineagec.diagnostics.problems import Problems
from lineagec.formats.openlineage import Name
from lineagec.model.graph import Graph, Node
from lineagec.model.template import FILTER_TYPES, Role
from lineagec.queries.adjacency import Adjacency
from lineagec.queries.contraction import JOB_ROLES


def check(build: Build, problems: Problems) -> None:
    settings = read_settings(build, problems)
    planned = build.once(_plan)
    _check_names(planned, problems)
    left_out = NotExported("openlineage")
    count_what_contraction_loses(build.graph, left_out)
    _count_losses(build.graph, left_out)
    for table in planned.datasets.keys() - planned.in_jobs() if settings.runs else ():
        left_out.add("dataset", "a run event holds only what its job reads or writes", table.origin)
    left_out.report(problems)


def emit(build: Build, folder: Path) -> dict[str, Counts]:
    settings = read_settings(build, Problems())
    planned = build.once(_plan)
    (home := folder / f"{build.connection}.openlineage").mkdir()
    written = 0
    for name, event in events(planned, settings):
        (home / name).write_bytes(f"{json.dumps(event)}\n".encode())
        written += 1
    datasets = planned.in_jobs() if settings.runs else planned.datasets
    return {home.name: {"event": written, "job": len(planned.jobs), "dataset": len(datasets)}}


def _plan(build: Build) -> Plan:
    return plan(build.graph, read_settings(build, Problems()).namespaces)


def _check_names(planned: Plan, problems: Problems) -> None:
    """A consumer takes equal names for one thing, and would join their lineage."""
    owners: dict[Name, Node] = {}
    for table, name in planned.datasets.items():
        if (other := owners.setdefault(name, table)) is not table:
            message = f"`{other.path}` and `{table.path}` would both be `{name.name}` in `{name.namespace}`"
            hint = "give one its own namespace, under `namespaces` in the section `openlineage`"
            problems.clash(Code.CONFLICTING_DECLARATION, other.origin, table.origin, message, hint=hint)
        for column in table.leaves():
            if column.namesakes and (first := column.namesakes[0]) is not column and first.leaf:
                message = (
                    f"`{table.path}` has two columns `{column.name}`, which OpenLineage cannot tell apart"
                )
                problems.clash(Code.CONFLICTING_DECLARATION, first.origin, column.origin, message)


def _count_losses(graph: Graph, left_out: NotExported) -> None:
    for edge in Adjacency(graph.edges).edges:
        ends = (edge.source, edge.target)
        if not all(map(carries_data, ends)):
            left_out.add("application edge", "only datasets have lineage in OpenLineage", edge.origin)
        elif any(not end.leaf and end.role not in JOB_ROLES for end in ends) and (
            edge.type in FILTER_TYPES or edge.details or any(end.leaf for end in ends)
        ):
            reason = "with a whole table at one end, an edge has no column, type or logic"
            left_out.add("edge detail", reason, edge.origin)
    for node in graph.nodes():
        if not node.leaf and node.role is Role.ENTITY:
            left_out.add("logical or conceptual table", "OpenLineage has no layers", node.origin)
