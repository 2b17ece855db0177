"""Reads a JSON array of events, and prints for each what OpenMetadata's two parsers have against it.

It runs in the environment that `.ci/run` makes, which has openmetadata-ingestion and pydantic alone.
"""

import json
import sys
from importlib import import_module
from importlib.util import find_spec, module_from_spec

# The package's own `__init__` is not run, since it loads the profiler and everything that needs.
sys.modules["metadata"] = module_from_spec(find_spec("metadata"))
# This hook renames tables, and no part of an event. It too would load the profiler, for every object.
import_module("metadata.ingestion.models.custom_pydantic").transform_entity_names = lambda entity, model: (
    entity
)
connector = import_module("metadata.ingestion.source.pipeline.openlineage.utils")
api = import_module("metadata.generated.schema.api.lineage.openlineage.openLineageRunEvent")
PARSERS = {
    "connector": connector.message_to_open_lineage_event,
    "api": api.OpenLineageRunEvent.model_validate,
}


def objections(event):
    for name, parse in PARSERS.items():
        try:
            parse(event)
        except ValueError as error:
            yield name, str(error)


json.dump([dict(objections(event)) for event in json.load(sys.stdin)], sys.stdout)
