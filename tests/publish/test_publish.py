"""Each client, through the command line, against a stand-in on loopback."""

import json
import ssl
import subprocess
import time
from email.utils import formatdate

import pytest

from lineagec.publish import http
from tests.support.catalogues import SHOP
from tests.support.stand_ins import DROP, SECRET, STALL, STAND_INS, StandIn

SETTINGS = """
connection: c
alation:
  sources:
    /PostgreSQL: {data_source: 7, virtual: true}
    /MSSQL: {data_source: 8}
    /Custom Reports: {bi_server: 3}
publish:
  job_timeout: 60
  manta: {workflow: Quick load}
"""
SYNCED = "synchronize/lineagec-c/batch/json-job"
every_service = pytest.mark.parametrize("service", STAND_INS)
with_jobs = pytest.mark.parametrize("service", ["manta", "collibra", "alation"])


@pytest.fixture
def serve(workspace, point_at):
    """Builds the target, starts its stand-in, and points the environment at it."""

    def start(service, settings="", tls=None):
        workspace.write({"lineagec.yaml": SETTINGS + settings, "lineage.yaml": SHOP})
        assert workspace.run("build", "--target", service).exit_code == 0
        return point_at(service, STAND_INS[service](tls))

    return start


@pytest.mark.parametrize(
    ("arguments", "accepted"),
    [
        ("manta", ["Quick load"]),
        ("collibra", ["json-job"] * 3),
        ("collibra --sync", ["json-job", SYNCED, SYNCED, "CHANGE_STATUS"]),
        ("collibra --sync --delete", ["json-job", SYNCED, SYNCED, "REMOVE_RESOURCES"]),
        ("alation", ["virtual", "folder", "folder", "report", "report/column", "dataflow"]),
    ],
)
def test_it_sends_the_build_in_order_and_waits_for_each_job(serve, publish, arguments, accepted):
    server = serve(arguments.split()[0])
    output = publish(*arguments.split(), exits=0)
    assert server.accepted == accepted
    assert output.lower().count("running") == len(accepted)


def test_each_event_is_sent_and_a_run_starts_before_it_completes(serve, publish, workspace):
    server = serve("openlineage", "openlineage: {events: run}")
    publish("openlineage", exits=0)
    assert len(server.accepted) == len(list(workspace.root.glob("build/c.openlineage/*")))
    steps = [event["eventType"] for event in server.accepted if "run" in event]
    assert steps[:4] == ["START", "COMPLETE"] * 2


@every_service
def test_a_dry_run_lists_what_a_real_one_sends(serve, publish, service):
    server = serve(service)
    listed = publish(service, "--dry-run", exits=0).count(f"POST {server.url}/")
    assert server.seen == []
    publish(service, exits=0)
    assert listed == len(server.accepted)


@every_service
def test_429_is_retried_when_the_server_says(serve, publish, clock, service):
    later = formatdate(time.time() + 500, usegmt=True)
    serve(service).faults["upload"] = [(429, {}, ("Retry-After", "7")), (429, {}, ("Retry-After", later))]
    publish(service, exits=0)
    assert clock.waits[0] == 7
    assert 100 < clock.waits[1] <= 500


@pytest.mark.parametrize(("wait", "attempts"), [("1", http.ATTEMPTS), ("86400", 1)])
def test_retries_end(serve, publish, wait, attempts):
    server = serve("manta")
    server.faults["upload"] = [(429, {}, ("Retry-After", wait))] * 50
    assert "answered 429" in publish("manta", exits=1)
    assert server.seen.count("upload") == attempts


@with_jobs
@pytest.mark.parametrize("fault", [(500, {}), DROP, (200, b"<html>")], ids=str)
def test_a_request_that_may_have_started_a_job_is_never_repeated(serve, publish, service, fault):
    server = serve(service)
    server.faults["upload"] = [fault]
    assert "may have started a job" in publish(service, exits=1)
    assert server.seen == ["token", "upload"]


def test_a_server_that_never_answers_is_given_up(serve, publish):
    serve("collibra", "  request_timeout: 1").faults["upload"] = [STALL]
    assert "timed out" in publish("collibra", exits=1)


@every_service
def test_what_starts_no_job_is_retried(serve, publish, service):
    server = serve(service)
    for kind in ["upload"] if service == "openlineage" else ["token", "poll"]:
        server.faults[kind] = [(500, {}), DROP]
    assert publish(service, exits=0).count("trying again") == (2 if service == "openlineage" else 4)


def test_collibra_may_not_know_a_new_job_yet(serve, publish):
    serve("collibra").faults["poll"] = [(404, {})]
    assert "answered 404; trying again" in publish("collibra", exits=0)


@with_jobs
def test_an_expired_token_is_replaced(serve, publish, service):
    server = serve(service)
    server.faults["poll"] = [(401, {})]
    publish(service, exits=0)
    assert server.seen[:5] == ["token", "upload", "poll", "token", "poll"]


@every_service
def test_a_refusal_is_shown_without_secrets_or_control_characters(serve, publish, service):
    serve(service).faults["upload"] = [(401, f"no {SECRET}\n::error::\x1b[2J".encode())] * 2
    assert "401 Unauthorized\n  | no ***\\n::error::\\x1b[2J\n" in publish(service, exits=1)


def test_a_wrong_secret_is_not_shown_when_the_server_repeats_it(serve, publish, monkeypatch):
    serve("manta")
    monkeypatch.setenv("LINEAGEC_MANTA_CLIENT_SECRET", "s3cret &/wrong")
    assert "client_secret=***" in publish("manta", exits=1)


@with_jobs
@pytest.mark.parametrize(("outcome", "said"), [("fails", "the reason"), ("runs", "has not ended after 60 s")])
def test_a_job_that_fails_or_never_ends_stops_everything(serve, publish, service, outcome, said):
    server = serve(service)
    server.outcome = outcome
    assert said in publish(service, *(["--sync"] if service == "collibra" else []), exits=1)
    assert len(server.accepted) == 1


def test_alation_succeeding_with_refused_objects_is_a_failure(serve, publish):
    result = json.dumps({"error_objects": ["bad key"], "error": "1 errors were ignored"})
    serve("alation").faults["poll"] = [(200, {"status": "successful", "result": result})]
    assert "bad key" in publish("alation", exits=1)


@pytest.mark.parametrize(("service", "kind"), [*((each, "upload") for each in STAND_INS), ("manta", "token")])
def test_nothing_follows_a_redirect(serve, publish, service, kind):
    with StandIn() as other:
        serve(service).faults[kind] = [(307, {}, ("Location", f"{other.url}/there"))]
        assert f"redirects to {other.url}/there" in publish(service, exits=1)
        assert other.seen == []


@pytest.mark.parametrize(
    "variables", [{"TOKEN": f"{SECRET}\n"}, {"USER": "ci", "PASSWORD": SECRET}], ids=list
)
def test_collibra_takes_a_token_or_a_password(serve, publish, monkeypatch, variables):
    server = serve("collibra")
    monkeypatch.delenv("LINEAGEC_COLLIBRA_CLIENT_ID")
    for name, value in variables.items():
        monkeypatch.setenv(f"LINEAGEC_COLLIBRA_{name}", value)
    publish("collibra", exits=0)
    assert "token" not in server.seen


def test_tls_is_verified_against_the_bundle(serve, publish, monkeypatch, tmp_path):
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    options = "-x509 -nodes -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -subj /CN=test -addext"
    files = ["subjectAltName=IP:127.0.0.1", "-keyout", key, "-out", certificate]
    subprocess.run(["openssl", "req", *options.split(), *files], check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate, key)
    server = serve("manta", tls=tls)

    assert "LINEAGEC_CA_BUNDLE" in publish("manta", exits=1)
    assert server.seen == []
    monkeypatch.setenv("LINEAGEC_CA_BUNDLE", str(certificate))
    publish("manta", exits=0)


@pytest.mark.parametrize(
    ("name", "value", "said"),
    [
        ("URL", "", "set the environment variable LINEAGEC_OPENLINEAGE_URL"),
        ("URL", "127.0.0.1", "must be an address"),
        ("URL", "https://me:s3cret@127.0.0.1:{port}", "cannot hold a user"),
        ("TOKEN", "s3cret\nmore", "line break"),
        ("TOKEN", "s3creté", "not ASCII"),
    ],
)
def test_a_wrong_variable_is_named(serve, publish, monkeypatch, name, value, said):
    server = serve("openlineage")
    monkeypatch.setenv(f"LINEAGEC_OPENLINEAGE_{name}", value.format(port=server.server_port))
    assert said in publish("openlineage", exits=2)
    assert server.seen == []


def test_plain_http_to_another_machine_must_be_asked_for(serve, publish, monkeypatch):
    serve("openlineage")
    monkeypatch.setenv("LINEAGEC_OPENLINEAGE_URL", "http://catalogue.invalid")
    assert "plain HTTP" in publish("openlineage", "--dry-run", exits=2)
    publish("openlineage", "--dry-run", "--allow-http", exits=0)


@pytest.mark.parametrize(
    "setting",
    ["url: '{url}'", "status_path: '{url}/x'", "status_path: /manta-admin-gui/public/process-manager/../x"],
)
def test_the_settings_file_cannot_choose_where_a_token_goes(serve, publish, workspace, setting):
    server = serve("manta")
    changed = SETTINGS.replace("Quick load", f"w, {setting.format(url=server.url)}")
    workspace.write({"lineagec.yaml": changed})
    assert "lineagec.yaml:" in publish("manta", exits=1)
    assert server.seen == []


@pytest.mark.parametrize("proxy", ["ftp://u:s3cret@127.0.0.1", "http://u:s3cret@127.0.0.1:x"])
def test_a_proxy_that_cannot_be_used_is_wrong_usage(serve, publish, monkeypatch, proxy):
    serve("collibra")
    monkeypatch.setenv("ALL_PROXY", proxy)
    assert "cannot use the proxy" in publish("collibra", "--dry-run", exits=2)


def test_a_build_with_a_link_or_a_gap_is_not_sent(serve, publish, workspace):
    server = serve("collibra")
    (batch := workspace.root / "build/c.collibra/import_0002.json").unlink()
    assert "a batch is missing" in publish("collibra", "--sync", exits=2)
    batch.symlink_to(workspace.root / "lineage.yaml")
    assert "is a link" in publish("collibra", exits=2)
    assert "run `lineagec build --target collibra` first" in publish("collibra", "-o", "elsewhere", exits=2)
    assert "--delete needs --sync" in publish("collibra", "--delete", exits=2)
    assert server.seen == []


@pytest.mark.parametrize(("length", "exits"), [(50, 0), (51, 2)])
def test_a_synchronisation_id_that_is_too_long_is_refused_before_anything_is_sent(
    serve, publish, length, exits
):
    server = serve("collibra", f"  collibra: {{sync_id: {'x' * length}}}")
    assert ("shorter `publish.collibra.sync_id`" in publish("collibra", "--sync", exits=exits)) == bool(exits)
    assert bool(server.seen) != bool(exits)
    publish("collibra", exits=0)


def test_collibras_stand_in_refuses_a_long_synchronisation_id(serve, publish, monkeypatch):
    serve("collibra", f"  collibra: {{sync_id: {'x' * 51}}}")
    monkeypatch.setattr("lineagec.publish.collibra._LONGEST_SYNC_ID", 51)
    assert "400" in publish("collibra", "--sync", exits=1)


@pytest.fixture
def members(workspace, serve):
    """Starts a stand-in, and puts two built members in the place of the project."""

    def start(service, root=""):
        server = serve(service)
        (workspace.root / "lineage.yaml").unlink()
        workspace.write({"lineagec.yaml": "members: [a, b]\n" + root})
        for name in "ab":
            source = f"resource PostgreSQL {{\n  h/d/{name} as s {{ x (id)\n y (id) }}\n}}\ns/x -> s/y"
            workspace.write({f"{name}/lineagec.yaml": "", f"{name}/m.lineage": source})
        assert workspace.run("build", "--target", service).exit_code == 0
        return server

    return start


def test_the_root_sends_each_member_with_the_roots_settings_as_defaults(workspace, members):
    members("manta", "publish: {manta: {workflow: Shared}}")
    workspace.write({"b/lineagec.yaml": "publish: {manta: {workflow: Own}}"})

    sent, listed = (workspace.run("publish", "manta", *options) for options in ([], ["--dry-run"]))

    assert (sent.exit_code, sent.stdout.count("Published to manta")) == (0, 2)
    requests = [line.partition("?")[2] for line in listed.stdout.splitlines() if line.startswith("POST")]
    assert requests == ["workflowName=Shared < a/build/a.input.zip", "workflowName=Own < b/build/b.input.zip"]
    assert "a.input.zip" not in workspace.run("publish", "manta", "--project", "b", "--dry-run").stdout


def test_no_member_is_sent_unless_all_are_built(workspace, members):
    members("manta", "publish: {manta: {workflow: Shared}}")
    (workspace.root / "b/build/b.input.zip").unlink()

    result = workspace.run("publish", "manta")

    assert (result.exit_code, result.stdout) == (2, "")


def test_members_never_share_a_synchronisation(workspace, members):
    shared = "publish: {collibra: {sync_id: all}}"
    members("collibra", shared)
    listed = workspace.run("publish", "collibra", "--sync", "--dry-run").stdout
    assert all(f"synchronize/lineagec-{name}/finalize" in listed for name in "ab")

    workspace.write({"a/lineagec.yaml": shared, "b/lineagec.yaml": shared})
    result = workspace.run("publish", "collibra", "--sync")
    assert (result.exit_code, result.stdout) == (2, "")
    assert "several members have `all` as their `publish.collibra.sync_id`" in result.stderr
