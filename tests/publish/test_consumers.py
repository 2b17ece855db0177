"""`publish openlineage`, against a stand-in for each consumer."""

import json
from datetime import UTC, datetime

import httpx
import pytest

from tests.support.catalogues import SHOP, build, errors, read
from tests.support.consumers import CONSUMERS, CloudPak, column_links
from tests.support.stand_ins import SECRET, StandIn

every_consumer = pytest.mark.parametrize("consumer", CONSUMERS)


def chain_of(jobs, description=""):
    nodes = {
        f"h/d/s/t{number}": {"columns": ["id"], "description": description} for number in range(jobs + 1)
    }
    flows = [{"from": f"PostgreSQL/h/d/s/t{n}", "to": f"PostgreSQL/h/d/s/t{n + 1}"} for n in range(jobs)]
    return json.dumps({"resources": {"PostgreSQL": {"nodes": nodes}}, "flows": flows})


@pytest.fixture
def events(workspace, monkeypatch):
    monkeypatch.delenv("SOURCE_DATE_EPOCH", raising=False)

    def built(settings="", source=SHOP):
        findings, folder = build(workspace, "openlineage", f"openlineage: {{{settings}}}", source)
        assert errors(findings) == []
        return read(folder, "*.json")

    return built


@pytest.fixture
def serve(events, point_at):
    def start(consumer, source=SHOP, more="", stand_in=None):
        events(f"consumer: {consumer}, {more}", source)
        return point_at("openlineage", (stand_in or CONSUMERS[consumer])())

    return start


@every_consumer
def test_each_consumer_gets_all_the_column_lineage(serve, publish, events, consumer):
    expected = {(source[1:], target[1:]) for each in events() for source, target, _ in column_links(each)}
    server = serve(consumer)
    assert "Warning" not in publish("openlineage", exits=0)
    assert {(source[1:], target[1:]) for source, target in server.columns} == expected != set()


@pytest.mark.parametrize(
    ("consumer", "status"),
    [("marquez", 201), ("datahub", 500), ("openmetadata", 400), ("dataplex", 400), ("watsonx", 400)],
)
def test_the_default_events_fail_even_at_the_right_path(events, consumer, status):
    with CONSUMERS[consumer]() as server, httpx.Client(trust_env=False) as client:
        for event in events():
            body = [event] if consumer == "watsonx" else event
            reply = client.post(
                server.url + server.route, json=body, headers={"Authorization": f"Bearer {SECRET}"}
            )
            assert reply.status_code == status
        assert server.seen != []
        assert server.columns == {}


@pytest.mark.parametrize("consumer", ["marquez", "openmetadata"])
def test_logic_is_where_the_consumer_shows_it(serve, publish, consumer):
    server = serve(consumer)
    publish("openlineage", exits=0)
    assert {
        logic for (_, target), logic in server.columns.items() if target[1:] == ("dw.v1.0.facts", "net")
    } == {"net < id"}


@pytest.mark.parametrize("arguments", [[], ["--dry-run"]])
@pytest.mark.parametrize(("settings", "warns"), [("", True), ("events: job", False), ("events: run", False)])
def test_a_project_that_chose_nothing_is_warned(
    events, point_at, workspace, monkeypatch, arguments, settings, warns
):
    events(settings)
    server = point_at("openlineage", CONSUMERS["marquez"]())
    monkeypatch.setenv("LINEAGEC_OPENLINEAGE_URL", f"{server.url}/api/v1")
    result = workspace.run("publish", "openlineage", *arguments)
    assert result.exit_code == 0
    assert ("Set `openlineage.consumer`" in result.stderr) is warns


def test_a_build_for_a_consumer_is_not_sent_once_the_setting_is_gone(serve, publish, events, workspace):
    server = serve("datahub")
    events("consumer: datahub")
    workspace.write({"lineagec.yaml": "connection: c"})
    assert "was not built for a project with no" in publish("openlineage", exits=2)
    assert server.seen == []


@pytest.mark.parametrize("before", ["", "events: run", "consumer: marquez"])
def test_a_build_for_another_consumer_is_not_sent(serve, publish, events, workspace, before):
    server = serve("datahub")
    events(before)
    workspace.write({"lineagec.yaml": "connection: c\nopenlineage: {consumer: datahub}"})
    assert "was not built for DataHub" in publish("openlineage", exits=2)
    assert server.seen == []


@pytest.mark.parametrize("content", [b"", b"[]", b'{"eventTi', b"\xff"])
def test_a_damaged_event_stops_all_of_them(serve, publish, workspace, content):
    server = serve("marquez")
    max(workspace.root.glob("build/c.openlineage/*")).write_bytes(content)
    assert "is no event" in publish("openlineage", exits=2)
    assert server.seen == []


def test_the_present_time_is_sent_and_the_build_stays_as_it_is(serve, publish, workspace):
    server = serve("marquez")
    start = datetime.now(UTC).replace(microsecond=0)
    publish("openlineage", exits=0)
    [sent] = {event["eventTime"] for event in server.accepted}
    assert start <= datetime.fromisoformat(sent) <= datetime.now(UTC)
    assert {each["eventTime"] for each in read(workspace.root, "build/*/*.json")} == {"1970-01-01T00:00:00Z"}


@pytest.mark.parametrize(
    ("setting", "epoch", "sent"),
    [("time: '1970-01-01T00:00:00Z'", "", "1970-01-01T00:00:00Z"), ("", "86400", "1970-01-02T00:00:00Z")],
)
def test_a_time_that_was_set_is_sent(serve, publish, monkeypatch, setting, epoch, sent):
    monkeypatch.setenv("SOURCE_DATE_EPOCH", epoch)
    server = serve("marquez", more=setting)
    publish("openlineage", exits=0)
    assert {event["eventTime"] for event in server.accepted} == {sent}


@pytest.mark.parametrize(
    ("consumer", "ending", "sent_to"),
    [
        ("marquez", "/api/v1/", "/api/v1/lineage"),
        ("marquez", "/marquez", "/marquez/api/v1/lineage"),
        ("datahub", "/openapi/openlineage/api/v1", "/openapi/openlineage/api/v1/lineage"),
        ("datahub", "/api/gms", "/api/gms/openapi/openlineage/api/v1/lineage"),
        ("openmetadata", "/api", "/api/v1/openlineage/lineage"),
        ("dataplex", "/v1/projects/p/locations/eu:processOpenLineageRunEvent", CONSUMERS["dataplex"].route),
        ("watsonx", "/gov_lineage/v2/lineage_events/openlineage", CONSUMERS["watsonx"].route),
    ],
)
def test_the_address_may_hold_a_part_of_the_path(serve, publish, monkeypatch, consumer, ending, sent_to):
    server = serve(consumer)
    monkeypatch.setenv("LINEAGEC_OPENLINEAGE_URL", server.url + ending)
    assert publish("openlineage", "--dry-run", exits=0).startswith(f"POST {server.url}{sent_to} < ")


def test_dataplex_needs_a_project_and_a_location(serve, publish, monkeypatch):
    server = serve("dataplex")
    monkeypatch.setenv("LINEAGEC_OPENLINEAGE_URL", server.url)
    assert "must end in /v1/projects/PROJECT/locations/LOCATION" in publish("openlineage", exits=2)
    monkeypatch.delenv("LINEAGEC_OPENLINEAGE_URL")
    assert "POST /v1/projects/" in publish("openlineage", "--dry-run", exits=0)


@pytest.mark.parametrize(("more", "links"), [("", 0), ("namespaces: {/PostgreSQL: postgres}", 1)])
def test_datahub_keeps_a_name_with_a_space_only_in_a_plain_namespace(serve, publish, more, links):
    server = serve("datahub", chain_of(1, "d").replace("/t0", "/t 0"), more)
    publish("openlineage", exits=0)
    assert len(server.columns) == links


def test_edges_that_openmetadata_did_not_make_are_reported(serve, publish):
    serve("openmetadata").unknown_tables = ["shop.public.orders"]
    [warning] = [line for line in publish("openlineage", exits=0).splitlines() if "Warning" in line]
    assert "made 0 of 1 edge for the job `PostgreSQL/pg/shop/public/load`" in warning


@pytest.mark.parametrize(
    ("jobs", "description", "requests"),
    [(120, "", 3), (3, "x" * 200_000, 3), (1, "x" * 600_000, 2)],
    ids=["many", "large", "huge"],
)
def test_watsonx_gets_batches_in_order(serve, publish, jobs, description, requests):
    server = serve("watsonx", chain_of(jobs, description or "d"))
    assert f"a dry run of {requests} requests" in publish("openlineage", "--dry-run", exits=0)
    publish("openlineage", exits=0)
    assert server.seen == ["token"] + ["upload"] * requests
    assert [event["eventType"] for event in server.accepted] == ["START", "COMPLETE"] * jobs


def test_a_batch_that_is_taken_in_part_is_a_failure(serve, publish):
    reply = {"status": "partial_success", "failed_events": [{"index": 1, "reason": "the reason"}]}
    serve("watsonx").faults["upload"] = [(200, reply)]
    assert "the reason" in publish("openlineage", exits=1)


@pytest.mark.parametrize("page", [b"<html>Log in</html>", b"\n<!DOCTYPE html>\n<title>Log in</title>"])
def test_a_web_page_is_no_success(serve, publish, page):
    serve("marquez").faults["upload"] = [(200, page)]
    assert "answered with a web page" in publish("openlineage", exits=1)


def test_a_token_is_renewed_before_it_expires(serve, publish):
    server = serve("watsonx", chain_of(120, "d"))
    server.faults["upload"] = [(429, {}, ("Retry-After", "600"))] * 5
    publish("openlineage", exits=0)
    assert server.seen == ["token", *["upload"] * 6, "token", "upload", "upload"]


@pytest.mark.parametrize("stand_in", [None, CloudPak])
def test_a_token_that_is_refused_is_replaced(serve, publish, stand_in):
    server = serve("watsonx", stand_in=stand_in)
    server.faults["upload"] = [(401, {})]
    publish("openlineage", exits=0)
    assert server.seen == ["token", "upload", "token", "upload"]


def test_cloud_pak_takes_an_api_key_in_place_of_a_password(serve, publish, monkeypatch):
    server = serve("watsonx", stand_in=CloudPak)
    monkeypatch.delenv("LINEAGEC_OPENLINEAGE_PASSWORD")
    monkeypatch.setenv("LINEAGEC_OPENLINEAGE_API_KEY", SECRET)
    publish("openlineage", exits=0)
    assert server.seen == ["token", "upload"]


def test_the_key_goes_to_the_address_of_iam_alone(serve, publish, monkeypatch):
    server = serve("watsonx")
    with StandIn() as iam:
        iam.token_route, iam.faults["token"] = (
            "/identity/token",
            [(200, {"access_token": server.new_token()})],
        )
        monkeypatch.setenv("LINEAGEC_OPENLINEAGE_IAM_URL", f"{iam.url}/identity/token")
        publish("openlineage", exits=0)
        assert (iam.seen, server.seen) == (["token"], ["upload"])


@pytest.mark.parametrize(("stand_in", "name"), [(None, "API_KEY"), (CloudPak, "PASSWORD")])
def test_a_wrong_secret_is_never_shown_or_written(serve, publish, monkeypatch, workspace, stand_in, name):
    serve("watsonx", stand_in=stand_in)
    monkeypatch.setenv(f"LINEAGEC_OPENLINEAGE_{name}", 's3cret "é&/wrong')
    assert "***" in publish("openlineage", exits=1)
    assert not any(b"s3cret" in path.read_bytes() for path in workspace.root.rglob("*") if path.is_file())


@pytest.mark.parametrize(("name", "said"), [("IAM_URL", "_IAM_URL"), ("API_KEY", "or _USER and _PASSWORD")])
def test_no_address_or_key_is_taken_for_granted(serve, publish, monkeypatch, name, said):
    server = serve("watsonx")
    monkeypatch.delenv(f"LINEAGEC_OPENLINEAGE_{name}")
    assert said in publish("openlineage", exits=2)
    assert server.seen == []
