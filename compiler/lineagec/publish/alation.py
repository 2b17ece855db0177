"""Alation: first the objects that lineage refers to, then the dataflows, each request a job."""

import json
from contextlib import suppress

import httpx

from lineagec.errors import UsageError
from lineagec.publish.client import Client, Progress, Reply, as_text, field_of
from lineagec.publish.http import Headers, Request, json_object

_BI_PATHS = {"folder": "folder/", "report": "report/", "column": "report/column/"}
_KEEP_THE_REST = {"set_title_descs": "true", "remove_not_seen": "false"}


class Alation(Client):
    def requests(self, url: str) -> list[Request]:
        job = Request("POST", f"{url}/integration/v2/dataflow/", starts_job=True)
        requests = []
        for file in self.built_files("alation", "virtual_*_*.jsonl"):
            address = f"{url}/api/v1/bulk_metadata/extraction/{_id_in(file.name, 1)}"
            requests.append(job._replace(url=address, query=_KEEP_THE_REST, file=file))
        for kind, path in _BI_PATHS.items():
            for file in self.built_files("alation", f"bi_server_*_{kind}_*.json"):
                address = f"{url}/integration/v2/bi/server/{_id_in(file.name, 2)}/{path}"
                requests.append(job._replace(url=address, file=file))
        return requests + [job._replace(file=file) for file in self.built_files("alation", "dataflow_*.json")]

    def log_in(self, url: str) -> Headers:
        environment = self.environment
        if environment.has("TOKEN"):
            return {"Token": environment.token()}
        if not environment.has("REFRESH_TOKEN"):
            raise UsageError(f"set {environment.name('TOKEN')}, or _REFRESH_TOKEN and _USER_ID")
        if not (user := environment.value("USER_ID")).isdecimal():
            raise UsageError(f"{environment.name('USER_ID')} must be the user's number, not a name")
        body = {"refresh_token": environment.secret("REFRESH_TOKEN"), "user_id": int(user)}
        request = Request("POST", f"{url}/integration/v1/createAPIAccessToken/", json=body)
        return {"Token": self.fetch_token(request, "api_access_token")}

    def follow(self, url: str, request: Request, response: httpx.Response) -> None:
        reply = json_object(request, response)
        by = "name" if "job_name" in reply else "id"
        job = field_of(reply, f"job_{by}")
        self.wait(job, Request("GET", f"{url}/api/v1/bulk_metadata/job/", {by: job}), _progress)


def _id_in(name: str, position: int) -> str:
    if not (number := name.split("_")[position]).isdecimal():
        raise UsageError(f"{name} is not a file that `lineagec build` wrote")
    return number


def _progress(reply: Reply) -> Progress:
    status, result = field_of(reply, "status").lower(), reply.get("result")
    if isinstance(result, str):  # A virtual data source's result is JSON inside a string.
        with suppress(ValueError):
            result = json.loads(result)
    refused = isinstance(result, dict) and (result.get("error") or result.get("error_objects"))
    if status == "failed" or (status == "successful" and refused):
        return Progress(status, True, [as_text(reply.get("msg") or status), as_text(result)])
    return Progress(status, status == "successful")
