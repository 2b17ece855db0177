"""A Plan as events."""

import json
from collections.abc import Iterator
from functools import cache
from uuid import NAMESPACE_URL, uuid5

from lineagec.backends.openlineage.facets import PRODUCER, column_lineage_facet, dataset_facets, job_facets
from lineagec.backends.openlineage.plan import Plan
from lineagec.backends.openlineage.settings import Settings
from lineagec.formats.openlineage import Json, Name
from lineagec.model.graph import Node

_SCHEMA = "https://openlineage.io/spec/2-0-2/OpenLineage.json#/$defs/"


def events(plan: Plan, settings: Settings) -> Iterator[tuple[str, Json]]:
    """Each with its file's name. The names sort in the order in which the events are to be sent."""
    facets_of = cache(dataset_facets)

    def event(kind: str, **content: object) -> Json:
        return {"eventTime": settings.time, "producer": PRODUCER, "schemaURL": _SCHEMA + kind, **content}

    def dataset(table: Node, **more_facets: Json) -> Json:
        return {**plan.datasets[table]._asdict(), "facets": facets_of(table) | more_facets}

    if not settings.runs:
        for table, name in plan.datasets.items():
            yield f"dataset-{_stable_id(name)}.json", event("DatasetEvent", dataset=dataset(table))
    for job in plan.jobs:
        name = Name(settings.job_namespace, job.name)
        content = {
            "job": {**name._asdict(), "facets": job_facets(job.node)},
            "inputs": [dataset(table) for table in job.inputs],
            "outputs": [
                dataset(table, **column_lineage_facet(columns, plan.datasets))
                for table, columns in job.outputs.items()
            ],
        }
        key = _stable_id(name)
        if settings.runs:
            for step, state in enumerate(("START", "COMPLETE"), 1):
                yield (
                    f"run-{key}-{step}.json",
                    event("RunEvent", eventType=state, run={"runId": key}, **content),
                )
        else:
            yield f"job-{key}.json", event("JobEvent", **content)


def _stable_id(name: Name) -> str:
    return str(uuid5(NAMESPACE_URL, json.dumps(name)))
