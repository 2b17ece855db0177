"""Manta's Orchestration API: a Keycloak token, then a workflow that is given the input ZIP."""

from urllib.parse import quote

import httpx

from lineagec.errors import UsageError
from lineagec.publish.client import Client, Progress, Reply, as_text, field_of
from lineagec.publish.http import Headers, Request, json_object
from lineagec.syntax.values import texts

EXECUTIONS = "/manta-admin-gui/public/process-manager/v1/executions"
ASSUMED: Reply = {
    "workflow_parameter": "workflowName",
    "workflow_in": "query",
    "file_field": "file",
    "id_field": "executionId",
    "status_path": EXECUTIONS + "/{id}/status",
    "status_field": "status",
    "succeeded": ["FINISHED", "SUCCESS"],
    "failed": ["FAILED", "FINISHED_WITH_ERRORS", "TERMINATED", "CANCELED"],
}
"""IBM publishes none of these names, so each is a setting."""


class Manta(Client):
    @property
    def _settings(self) -> Reply:
        return {**ASSUMED, **self.publication.settings.get("manta", {})}

    def requests(self, url: str) -> list[Request]:
        settings = self._settings
        if "workflow" not in settings:
            raise UsageError("name the workflow to run: set `publish.manta.workflow` in lineagec.yaml")
        workflow = {settings["workflow_parameter"]: settings["workflow"]}
        in_query = settings["workflow_in"] == "query"
        return [
            Request(
                "POST",
                url + EXECUTIONS,
                query=workflow if in_query else {},
                form={} if in_query else workflow,
                file=self.built("input.zip", "manta"),
                file_field=settings["file_field"],
                media_type="application/zip",
                multipart=True,
                starts_job=True,
            )
        ]

    def log_in(self, url: str) -> Headers:
        return self.client_credentials(
            f"{self.environment.address('REALM_URL')}/protocol/openid-connect/token"
        )

    def follow(self, url: str, request: Request, response: httpx.Response) -> None:
        hint = ", though the workflow was accepted; see `publish.manta.id_field`"
        job = field_of(json_object(request, response), self._settings["id_field"], hint)
        path = self._settings["status_path"].replace("{id}", quote(job, safe=""))
        self.wait(job, Request("GET", url + path), self._progress)

    def _progress(self, reply: Reply) -> Progress:
        settings = self._settings
        status = field_of(reply, settings["status_field"], "; see `publish.manta.status_field`")
        if status in texts(settings["failed"]):
            return Progress(status, True, [as_text(reply)])
        return Progress(status, status in texts(settings["succeeded"]))
