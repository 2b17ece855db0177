"""Stand-ins for the consumers of OpenLineage. Each refuses or drops what docs/receivers.md says that it does.

None reads `templates/consumers/`, so a wrong fact there fails a test.
"""

import json
import re
from itertools import product
from urllib.parse import parse_qsl
from uuid import UUID

from tests.support.stand_ins import SECRET, StandIn


def name_of(dataset):
    return dataset["namespace"], dataset["name"]


def column_links(event):
    """Each source, its target, and the target's entry in `columnLineage`."""
    return [
        ((*name_of(source), source["field"]), (*name_of(output), column), entry)
        for output in event.get("outputs", ())
        for column, entry in output["facets"].get("columnLineage", {"fields": {}})["fields"].items()
        for source in entry["inputFields"]
    ]


def table_links(event):
    return set(product(map(name_of, event["inputs"]), map(name_of, event["outputs"])))


def fields_of(dataset):
    return dataset["facets"].get("schema", {"fields": []})["fields"]


class Consumer(StandIn):
    """`columns` is the column lineage that it would show, with each link's logic; `tables` is the rest."""

    base = ""

    def __init__(self):
        super().__init__()
        self.columns, self.tables = {}, set()

    def environment(self):
        return {"URL": self.url + self.base, "TOKEN": SECRET}

    def on_upload(self, request):
        if request.route != self.route:
            return 404, {}
        assert request.headers["Content-Type"] == "application/json"
        return self.on_event(json.loads(request.body), len(request.body))

    def store(self, event, keeps=lambda source, target: True):
        self.accepted.append(event)
        self.tables |= table_links(event) if "job" in event else set()
        for source, target, entry in column_links(event):
            if keeps(source, target):
                self.columns[source, target] = entry.get("transformationDescription")


class Marquez(Consumer):
    route = "/api/v1/lineage"

    def on_event(self, event, size):
        """It takes anything, and looks for both ends of a link among the fields of the run's datasets."""
        datasets = event["inputs"] + event["outputs"] if "run" in event else []
        known = {
            (re.sub("[^a-zA-Z0-9:/_.@+-]", "_", each["namespace"]), each["name"], field["name"])
            for each in datasets
            for field in fields_of(each)
        }
        self.store(event, lambda source, target: source in known and target in known)
        return 201, b""


class DataHub(Consumer):
    route = "/openapi/openlineage/api/v1/lineage"

    def on_event(self, event, size):
        if "name" not in event.get("run", {}).get("facets", {}).get("processing_engine", {}):
            return 500, {"error": "Unable to determine orchestrator"}
        self.store(event, lambda *ends: not any("://" in end[0] and " " in end[1] for end in ends))
        return 200, b""


class OpenMetadata(Consumer):
    route = "/api/v1/openlineage/lineage"
    unknown_tables = ()

    def on_event(self, event, size):
        assert UUID(event["run"]["runId"])
        assert all(field["type"] for each in event["inputs"] + event["outputs"] for field in fields_of(each))
        made = []
        if event["eventType"] == "COMPLETE":
            self.store(event)
            made = [link for link in table_links(event) if link[0][1] not in self.unknown_tables]
        return 200, {"status": "success", "lineageEdgesCreated": len(made)}


class Dataplex(Consumer):
    base = "/v1/projects/p/locations/eu"
    route = f"{base}:processOpenLineageRunEvent"

    def on_event(self, event, size):
        assert event["schemaURL"].endswith("/RunEvent")
        assert size <= 5_000_000
        assert max(len(table_links(event)), len(column_links(event))) <= 1000
        assert all(len(".".join(name_of(each))) <= 4000 for each in event["inputs"] + event["outputs"])
        self.store(event)
        return 200, {"process": "p", "run": "r"}


class Watsonx(Consumer):
    """On IBM Cloud, where a token lasts an hour."""

    route = "/gov_lineage/v2/lineage_events/openlineage/batch"
    token_route = "/identity/token"

    def environment(self):
        return {"URL": self.url, "IAM_URL": self.url, "API_KEY": SECRET}

    def on_token(self, request):
        form = dict(parse_qsl(request.body.decode()))
        if form != {"grant_type": "urn:ibm:params:oauth:grant-type:apikey", "apikey": SECRET}:
            return 400, {"errorMessage": f"no such key: {request.body.decode()}"}
        return 200, {"access_token": self.new_token(), "expires_in": 3600}

    def on_event(self, batch, size):
        assert isinstance(batch, list)
        for event in batch:
            assert UUID(event["run"]["runId"])
            assert "parent" not in event["run"]["facets"]
            for owner in [event["run"], event["job"], *event["inputs"], *event["outputs"]]:
                for facet in owner["facets"].values():
                    assert facet["_schemaURL"].startswith("https://openlineage.io/spec/facets/")
                    assert "dataset" not in facet
            self.store(event)
        return 201, b""


class CloudPak(Watsonx):
    token_route = "/icp4d-api/v1/authorize"

    def environment(self):
        return {"URL": self.url, "USER": "ci", "PASSWORD": SECRET}

    def on_token(self, request):
        if json.loads(request.body) not in (
            {"username": "ci", key: SECRET} for key in ("password", "api_key")
        ):
            return 401, {"message": f"refused: {request.body.decode()}"}
        return 200, {"token": self.new_token()}


CONSUMERS = {
    "marquez": Marquez,
    "datahub": DataHub,
    "openmetadata": OpenMetadata,
    "dataplex": Dataplex,
    "watsonx": Watsonx,
}
