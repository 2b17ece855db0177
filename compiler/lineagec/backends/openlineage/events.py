"""The events of a plan, each as its file's name and text. The names sort in the order of sending."""

import json
from collections.abc import Iterator
from functools import cache, partial
from itertools import filterfalse, islice
from operator import itemgetter
from uuid import NAMESPACE_URL, uuid5

from lineagec.backends.openlineage.facets import (
    PRODUCER,
    dataset_facets,
    job_facets,
    output_facets,
    run_facets,
)
from lineagec.backends.openlineage.plan import Job, Plan
from lineagec.backends.openlineage.runs import runs_of
from lineagec.backends.openlineage.settings import Settings
from lineagec.formats.openlineage import Json, Name
from lineagec.model.graph import Node

_SCHEMA = "https://openlineage.io/spec/2-0-2/OpenLineage.json#/$defs/"
_STATES = ("START", "COMPLETE")
_name_of = itemgetter("namespace", "name")


class Events:
    def __init__(self, plan: Plan, settings: Settings) -> None:
        self._plan, self._settings, self._consumer = plan, settings, settings.consumer
        self._facets_of = cache(partial(dataset_facets, consumer=settings.consumer))

    def of_design(self) -> Iterator[tuple[str, str]]:
        for table, name in self._plan.datasets.items():
            yield f"dataset-{_stable_id(name)}.json", self._text("DatasetEvent", dataset=self._dataset(table))
        for job in self._plan.jobs:
            yield f"job-{_stable_id(self._name(job))}.json", self._text("JobEvent", **self._content(job))

    def of_runs(self) -> Iterator[tuple[str, str]]:
        for job in self._plan.jobs:
            for number, run in enumerate(runs_of(job, self._consumer, self._fits)):
                key = _stable_id([self._name(job), number] if number else self._name(job))
                for step, text in enumerate(self._of_run(run), 1):
                    yield f"run-{key}-{step}{self._consumer.file_suffix}", text

    def too_large(self) -> Iterator[Job]:
        """Yield the first run of each job that is over the consumer's size, and cannot be divided."""
        for job in filterfalse(self._fits, self._plan.jobs):
            runs = runs_of(job, self._consumer, self._fits)
            yield from islice(filterfalse(self._fits, runs), 1)

    def _fits(self, run: Job) -> bool:
        """The text is ASCII, every id has one length, and the last state has the longest name."""
        most = self._consumer.most_bytes
        return not most or len(self._run_texts(str(NAMESPACE_URL), self._content(run))[-1]) <= most

    def _of_run(self, job: Job) -> list[str]:
        content = self._content(job)
        return self._run_texts(_stable_id([self._name(job), _lineage(content)]), content)

    def _run_texts(self, run_id: str, content: Json) -> list[str]:
        """The states differ in one word, so the content is serialised once and joined to each envelope."""
        run, members = {"runId": run_id, "facets": run_facets()}, json.dumps(content).removeprefix("{")
        envelopes = (self._text("RunEvent", eventType=state, run=run) for state in _STATES)
        return [envelope.removesuffix("}\n") + f", {members}\n" for envelope in envelopes]

    def _content(self, job: Job) -> Json:
        return {
            "job": {**self._name(job)._asdict(), "facets": job_facets(job.node)},
            "inputs": [self._dataset(table) for table in job.inputs],
            "outputs": [
                self._dataset(table, **output_facets(columns, self._plan.datasets, self._consumer))
                for table, columns in job.outputs.items()
            ],
        }

    def _name(self, job: Job) -> Name:
        return Name(self._settings.job_namespace, job.name)

    def _dataset(self, table: Node, **more_facets: Json) -> Json:
        return {**self._plan.datasets[table]._asdict(), "facets": self._facets_of(table) | more_facets}

    def _text(self, kind: str, **content: object) -> str:
        event = {"eventTime": self._settings.time, "producer": PRODUCER, "schemaURL": _SCHEMA + kind}
        return f"{json.dumps(event | content)}\n"


def _lineage(content: Json) -> object:
    """Return what a run's id depends on: its datasets, edges and logic, in any order."""
    outputs = []
    for output in content["outputs"]:
        fields = output["facets"].get("columnLineage", {}).get("fields", {})
        outputs.append((_name_of(output), sorted(_facts_of(*each) for each in fields.items())))
    return sorted(map(_name_of, content["inputs"])), sorted(outputs)


def _facts_of(name: str, column: Json) -> tuple[str, list[str], list[tuple[str, ...]]]:
    inputs = [
        (*_name_of(each), each["field"], *(word for how in each["transformations"] for word in how.values()))
        for each in column["inputFields"]
    ]
    return name, sorted(column.get("transformationDescription", "").splitlines()), sorted(inputs)


def _stable_id(value: object) -> str:
    return str(uuid5(NAMESPACE_URL, json.dumps(value)))
