"""Any consumer of OpenLineage's HTTP API: one event a request."""

import httpx

from lineagec.publish.client import Client, bearer
from lineagec.publish.http import Headers, Request


class OpenLineage(Client):
    def requests(self, url: str) -> list[Request]:
        return [
            Request("POST", f"{url}/lineage", file=file) for file in self.built_files("openlineage", "*.json")
        ]

    def log_in(self, url: str) -> Headers:
        return bearer(self.environment.token()) if self.environment.has("TOKEN") else {}

    def follow(self, url: str, request: Request, response: httpx.Response) -> None:
        """An event starts no job."""
