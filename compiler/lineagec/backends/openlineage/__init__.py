"""The target `openlineage`: a folder of events, one a file, and a ZIP for a consumer that imports one."""

from collections import Counter
from pathlib import Path

from lineagec.backends.export_losses import NotExported, count_what_contraction_loses
from lineagec.backends.openlineage.events import Events
from lineagec.backends.openlineage.names import check_names
from lineagec.backends.openlineage.plan import Plan, carries_data, plan, tables_read
from lineagec.backends.openlineage.settings import read_settings
from lineagec.backends.target import Build, Counts
from lineagec.backends.zips import write_zip
from lineagec.diagnostics.codes import Code
from lineagec.diagnostics.problems import Problems
from lineagec.formats.openlineage_consumers import Consumer
from lineagec.model.graph import Graph
from lineagec.model.template import FILTER_TYPES, JOB_ROLES, Role
from lineagec.queries.adjacency import Adjacency


def check(build: Build, problems: Problems) -> None:
    settings = read_settings(build, problems)
    planned = build.once(_plan)
    left_out = NotExported("openlineage")
    check_names(planned, settings.consumer, problems, left_out)
    if settings.consumer.most_bytes:
        _check_sizes(Events(planned, settings), settings.consumer, problems)
    count_what_contraction_loses(build.graph, left_out)
    _count_losses(build.graph, left_out)
    if settings.consumer.one_job_a_pair:
        _count_replaced(planned, settings.consumer, left_out)
    # After an error, a table may have lost its flows to that error.
    for table in planned.datasets.keys() - planned.in_jobs() if settings.runs and build.whole else ():
        left_out.add("dataset", "a run event holds only what its job reads or writes", table.origin)
    left_out.report(problems)


def emit(build: Build, folder: Path) -> dict[str, Counts]:
    settings = read_settings(build, Problems())
    planned = build.once(_plan)
    events = Events(planned, settings)
    (home := folder / f"{build.connection}.openlineage").mkdir()
    count = 0
    for name, text in events.of_runs() if settings.runs else events.of_design():
        (home / name).write_bytes(text.encode())
        count += 1
    jobs, datasets = len(planned.jobs), len(planned.datasets)
    in_folder = len(planned.in_jobs()) if settings.runs else datasets
    written: dict[str, Counts] = {home.name: {"event": count, "job": jobs, "dataset": in_folder}}
    if settings.consumer.archive:
        archive = folder / f"{home.name}.zip"
        write_zip(archive, {name: [text] for name, text in events.of_design()}, rows=jobs + datasets)
        written[archive.name] = {"event": jobs + datasets, "job": jobs, "dataset": datasets}
    return written


def _plan(build: Build) -> Plan:
    return plan(build.graph, read_settings(build, Problems()))


def _check_sizes(events: Events, consumer: Consumer, problems: Problems) -> None:
    for job in events.too_large():
        table = next(iter(job.outputs))
        message = (
            f"an event that writes `{table.path}` is over the {consumer.most_bytes:,} bytes "
            f"that {consumer.title} takes, even with one link"
        )
        hint = "shorten the descriptions or the logic of this table, and of what it is made from"
        problems.add(Code.LIMIT_EXCEEDED, table.origin, message, hint=hint)


def _count_replaced(planned: Plan, consumer: Consumer, left_out: NotExported) -> None:
    pairs = Counter(
        (source, table)
        for job in planned.jobs
        for table, columns in job.outputs.items()
        for source in (tables_read(columns) if columns else job.inputs)
    )
    reason = f"where several jobs join the same two tables, {consumer.title} keeps the columns of only one"
    for (_, table), jobs in pairs.items():
        for _ in range(jobs - 1):
            left_out.add("table edge", reason, table.origin)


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
