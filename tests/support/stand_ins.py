"""Servers on loopback that stand in for Manta, Collibra, Alation and an OpenLineage consumer.

Each enforces what its vendor documents and, for Manta, what the manual lists as assumed.
"""

import io
import json
import re
import threading
import zipfile
from base64 import b64encode
from email.parser import BytesParser
from email.policy import HTTP
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, unquote, urlsplit

SECRET = "s3cret/&+word"
DROP, STALL = "drop the connection", "never answer"


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        address = urlsplit(self.path)
        self.route, self.query = address.path, dict(parse_qsl(address.query))
        self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        reply = self.server.reply(self)
        if reply == STALL:
            self.server.closing.wait()
        if reply in (DROP, STALL):
            return
        status, content, *headers = reply
        body = content if isinstance(content, bytes) else json.dumps(content).encode()
        self.send_response(status)
        for header in [*headers, ("Content-Length", len(body))]:
            self.send_header(*header)
        self.end_headers()
        self.wfile.write(body)

    do_GET = do_POST  # noqa: N815

    def parts(self):
        head = f"Content-Type: {self.headers['Content-Type']}\r\n\r\n".encode()
        message = BytesParser(policy=HTTP).parsebytes(head + self.body)
        assert message.get_content_type() == "multipart/form-data"
        return {
            part.get_param("name", header="Content-Disposition"): part.get_payload(decode=True)
            for part in message.iter_parts()
        }

    def log_message(self, *_):
        pass


class StandIn(ThreadingHTTPServer):
    """`faults` holds replies to give first, by kind of request: `token`, `upload` or `poll`."""

    token_route = None
    token_header = ("Authorization", "Bearer {}")

    def __init__(self, tls=None):
        super().__init__(("127.0.0.1", 0), Handler)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.url = f"http{'s' if tls else ''}://127.0.0.1:{self.server_port}"
        self.faults = {"token": [], "upload": [], "poll": []}
        self.outcome = "succeeds"
        self.seen, self.accepted, self.polled = [], [], set()
        self.token = SECRET
        self.closing = threading.Event()
        threading.Thread(target=self.serve_forever, args=(0.002,), daemon=True).start()

    def __exit__(self, *_):
        self.closing.set()
        self.shutdown()
        self.server_close()

    def environment(self):
        return {"URL": self.url, "CLIENT_ID": "ci", "CLIENT_SECRET": SECRET}

    def reply(self, request):
        kind = (
            "token" if request.route == self.token_route else "poll" if request.command == "GET" else "upload"
        )
        self.seen.append(kind)
        if self.faults[kind] and (fault := self.faults[kind].pop(0)):
            return fault
        name, value = self.token_header
        basic = f"Basic {b64encode(f'ci:{SECRET}'.encode()).decode()}"
        if kind != "token" and request.headers[name] not in (value.format(self.token), basic):
            return 401, {"error": f"{request.headers[name]} is not valid"}
        try:
            return getattr(self, f"on_{kind}")(request)
        except (AssertionError, KeyError, ValueError) as error:
            return 400, {"error": f"against the protocol: {error!r}"}

    def on_token(self, request):
        form = dict(parse_qsl(request.body.decode()))
        if form != {"grant_type": "client_credentials", "client_id": "ci", "client_secret": SECRET}:
            return 401, {"error": f"unknown client {request.body.decode()}"}
        return 200, {"access_token": self.new_token()}

    def new_token(self):
        self.token = f"issued-token-{len(self.seen)}"
        return self.token

    def start_job(self, what):
        assert len(self.polled) == len(self.accepted), "the last job has not been waited for"
        self.accepted.append(what)
        return len(self.accepted)

    def state_of(self, job):
        """Each job is running when it is first asked about."""
        assert int(job) == len(self.accepted)
        state = self.outcome if job in self.polled else "runs"
        self.polled.add(job)
        return state


class Manta(StandIn):
    token_route = "/auth/realms/manta/protocol/openid-connect/token"
    executions = "/manta-admin-gui/public/process-manager/v1/executions"

    def environment(self):
        return super().environment() | {"REALM_URL": f"{self.url}/auth/realms/manta"}

    def on_upload(self, request):
        assert request.route == self.executions
        names = zipfile.ZipFile(io.BytesIO(request.parts()["file"])).namelist()
        assert {name.split("/")[0] for name in names} == {"input"}
        return 200, {"executionId": self.start_job(request.query["workflowName"])}

    def on_poll(self, request):
        state = self.state_of(re.fullmatch(rf"{self.executions}/(\d+)/status", request.route)[1])
        status = {"runs": "RUNNING", "succeeds": "FINISHED", "fails": "FAILED"}[state]
        return 200, {"status": status, "log": "the reason"}


class Collibra(StandIn):
    token_route = "/rest/oauth/v2/token"

    def on_upload(self, request):
        route, parts = request.route.removeprefix("/rest/2.0/import/"), request.parts()
        if route.startswith("synchronize/") and len(unquote(route.split("/")[1])) > 50:
            return 400, {"userMessage": "synchronizationId: size must be between 1 and 50"}
        if re.fullmatch("synchronize/[^/]+/finalize/job", route):
            assert parts
            strategy = parts.get("finalizationStrategy", b"REMOVE_RESOURCES").decode()
            assert strategy != "CHANGE_STATUS" or parts["missingAssetStatusId"]
            return 200, {"id": str(self.start_job(strategy))}
        assert re.fullmatch("(synchronize/[^/]+/batch/)?json-job", route)
        assert parts["fileName"]
        assert all(command["resourceType"] for command in json.loads(parts["file"]))
        return 200, {"id": str(self.start_job(route))}

    def on_poll(self, request):
        if re.fullmatch(r"/rest/2.0/import/results/\d+/errors", request.route):
            return 200, {"total": 3, "results": [{"errorMessage": "the reason"}]}
        state = self.state_of(request.route.removeprefix("/rest/2.0/jobs/"))
        result = {"runs": "NOT_SET", "succeeds": "SUCCESS", "fails": "COMPLETED_WITH_ERROR"}[state]
        return 200, {"state": "RUNNING" if state == "runs" else "COMPLETED", "result": result}


class Alation(StandIn):
    token_route = "/integration/v1/createAPIAccessToken/"
    token_header = ("Token", "{}")

    def environment(self):
        return {"URL": self.url, "REFRESH_TOKEN": SECRET, "USER_ID": "4"}

    def on_token(self, request):
        assert json.loads(request.body) == {"refresh_token": SECRET, "user_id": 4}
        return 201, {"api_access_token": self.new_token()}

    def on_upload(self, request):
        assert "Transfer-Encoding" not in request.headers
        if re.fullmatch(r"/api/v1/bulk_metadata/extraction/\d+", request.route):
            assert request.query["remove_not_seen"] == "false"
            assert all(json.loads(line)["key"] for line in request.body.splitlines())
            return 200, {"job_name": f"Extraction#{self.start_job('virtual')}"}
        assert request.headers["Content-Type"] == "application/json"
        body = json.loads(request.body)
        if request.route == "/integration/v2/dataflow/":
            assert all(each["external_id"].startswith("api/") for each in body["dataflow_objects"])
            return 202, {"job_id": self.start_job("dataflow")}
        assert all(each["external_id"] for each in body)
        kind = re.fullmatch(r"/integration/v2/bi/server/\d+/(folder|report|report/column)/", request.route)[1]
        return 202, {"job_id": self.start_job(kind)}

    def on_poll(self, request):
        assert request.route == "/api/v1/bulk_metadata/job/"
        state = self.state_of(request.query.get("id") or request.query["name"].split("#")[1])
        status = {"runs": "running", "succeeds": "successful", "fails": "failed"}[state]
        return 200, {"status": status, "msg": "Job finished", "result": ["the reason"]}


class OpenLineage(StandIn):
    def environment(self):
        return {"URL": f"{self.url}/api/v1", "TOKEN": SECRET}

    def on_upload(self, request):
        event = json.loads(request.body)
        assert (request.route, request.headers["Content-Type"]) == ("/api/v1/lineage", "application/json")
        assert all(event[name] for name in ("eventTime", "producer", "schemaURL"))
        self.accepted.append(event)
        return 201, b""


STAND_INS = {"manta": Manta, "collibra": Collibra, "alation": Alation, "openlineage": OpenLineage}
