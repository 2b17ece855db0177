"""Collibra's Import API: a job for each batch and, to synchronise, a last one for what is gone."""

from base64 import b64encode
from pathlib import Path
from urllib.parse import quote

import httpx

from lineagec.backends.collibra.commands import batch_name
from lineagec.backends.collibra.settings import built_in
from lineagec.errors import UsageError
from lineagec.publish.client import Client, Progress, Publication, Reply, as_text, bearer, field_of
from lineagec.publish.http import Headers, PublishError, Request, json_object

_API = "/rest/2.0"
_OBSOLETE = built_in(5011)
_ERRORS_SHOWN = 20
_LONGEST_SYNC_ID = 50


def sync_id_of(publication: Publication) -> str:
    return str(publication.settings.get("collibra", {}).get("sync_id", f"lineagec-{publication.connection}"))


class Collibra(Client):
    def requests(self, url: str) -> list[Request]:
        publication = self.publication
        settings = publication.settings.get("collibra", {})
        sync_id = sync_id_of(publication)
        if publication.sync and len(sync_id) > _LONGEST_SYNC_ID:
            raise UsageError(
                f"Collibra takes a synchronisation id of {_LONGEST_SYNC_ID} characters, and `{sync_id}` has "
                f"{len(sync_id)}: set a shorter `publish.collibra.sync_id` in lineagec.yaml"
            )
        sync = f"{url}{_API}/import/synchronize/{quote(sync_id, safe='')}"
        job = Request(
            "POST", f"{url}{_API}/import/json-job", file_field="file", multipart=True, starts_job=True
        )
        own = job._replace(url=f"{sync}/batch/json-job") if publication.sync else job
        requests = [
            (job if shared else own)._replace(form={"fileName": file.name}, file=file)
            for file, shared in self._batches()
        ]
        if publication.sync:
            # Collibra's own default is to delete, so the strategy is always sent.
            status = settings.get("obsolete_status", _OBSOLETE)
            form = {"finalizationStrategy": "CHANGE_STATUS", "missingAssetStatusId": status}
            form = {"finalizationStrategy": "REMOVE_RESOURCES"} if publication.delete else form
            requests.append(job._replace(url=f"{sync}/finalize/job", form=form))
        return requests

    def _batches(self) -> list[tuple[Path, bool]]:
        """Return each with whether it is shared. A synchronisation would retire what a missing one holds."""
        files = self.built_files("collibra", "import_*.json")
        batches = [
            (file, shared)
            for number, file in enumerate(files, 1)
            for shared in (False, True)
            if file.name == batch_name(number, shared=shared)
        ]
        if not files or len(batches) < len(files):
            raise UsageError("a batch is missing or renamed: run `lineagec build --target collibra` again")
        return batches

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
