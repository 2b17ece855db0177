"""Collibra's Import API: a job for each batch and, to synchronise, a last one for what is gone."""

from base64 import b64encode
from urllib.parse import quote

import httpx

from lineagec.backends.collibra.settings import built_in
from lineagec.errors import UsageError
from lineagec.publish.client import Client, Progress, Reply, as_text, bearer, field_of
from lineagec.publish.http import Headers, PublishError, Request, json_object

_API = "/rest/2.0"
_OBSOLETE = built_in(5011)
_ERRORS_SHOWN = 20


class Collibra(Client):
    def requests(self, url: str) -> list[Request]:
        publication = self.publication
        files = self.built_files("collibra", "import_*.json")
        expected = {f"import_{number:04}.json" for number in range(1, max(len(files), 1) + 1)}
        if missing := expected - {file.name for file in files}:
            raise UsageError(f"{min(missing)} is missing: run `lineagec build --target collibra` again")
        settings = publication.settings.get("collibra", {})
        sync_id = quote(settings.get("sync_id", f"lineagec-{publication.connection}"), safe="")
        sync = f"{url}{_API}/import/synchronize/{sync_id}"
        address = f"{sync}/batch/json-job" if publication.sync else f"{url}{_API}/import/json-job"
        job = Request("POST", address, file_field="file", multipart=True, starts_job=True)
        requests = [job._replace(form={"fileName": file.name}, file=file) for file in files]
        if publication.sync:
            # Collibra's own default is to delete, so the strategy is always sent.
            status = settings.get("obsolete_status", _OBSOLETE)
            form = {"finalizationStrategy": "CHANGE_STATUS", "missingAssetStatusId": status}
            form = {"finalizationStrategy": "REMOVE_RESOURCES"} if publication.delete else form
            requests.append(job._replace(url=f"{sync}/finalize/job", form=form))
        return requests

    def log_in(self, url: str) -> Headers:
        environment = self.environment
        if environment.has("TOKEN"):
            return bearer(environment.token())
        if environment.has("CLIENT_ID"):
            return self.client_credentials(f"{url}/rest/oauth/v2/token")
        if not environment.has("USER"):
            raise UsageError(
                f"set {environment.name('USER')} and _PASSWORD, or _CLIENT_ID and _CLIENT_SECRET, or _TOKEN"
            )
        pair = f"{environment.value('USER')}:{environment.secret('PASSWORD')}"
        return {"Authorization": f"Basic {environment.hide(b64encode(pair.encode()).decode())}"}

    def follow(self, url: str, request: Request, response: httpx.Response) -> None:
        job = quote(field_of(json_object(request, response), "id"), safe="")

        def progress(reply: Reply) -> Progress:
            state, result = field_of(reply, "state"), reply.get("result")
            if state not in ("COMPLETED", "CANCELED", "ERROR"):
                return Progress(f"{state} {reply.get('progressPercentage') or 0}%", False)
            if (state, result) == ("COMPLETED", "SUCCESS"):
                return Progress(state, True)
            message = as_text(reply.get("message") or "Collibra gave no message.")
            return Progress(f"{state}, {result}", True, [message, *self._errors(url, job)])

        # A job that has only just been made may not be found yet.
        self.wait(job, Request("GET", f"{url}{_API}/jobs/{job}", also_retry=(404,)), progress)

    def _errors(self, url: str, job: str) -> list[str]:
        request = Request("GET", f"{url}{_API}/import/results/{job}/errors", {"limit": str(_ERRORS_SHOWN)})
        try:
            reply = self.get(request)
        except PublishError as error:
            return [f"Its errors could not be listed: {error.args[0]}"]
        errors = [as_text(error) for error in reply.get("results") or ()]
        total = reply.get("total")
        return errors + (
            [f"and {total - len(errors):,} more"] if isinstance(total, int) and total > len(errors) else []
        )
