import socket

from tests.support.view_command import running_view

SOURCE = "resource PostgreSQL {\n  h/d/s/orders (id)\n}\n"


def test_it_serves_the_page_alone_and_only_under_this_machines_names(workspace):
    workspace.write({"a.lineage": SOURCE})
    with running_view() as view:
        assert view.url.startswith("http://127.0.0.1:")
        status, page = view.get()
        assert (status, '"orders"' in page, "connect-src" in page) == (200, True, False)
        assert view.get(Host="localhost:8000")[0] == 200
        assert view.get("/a.lineage")[0] == 404
        status, refusal = view.get(Host="localhost.example.com")
        assert (status, "orders" in refusal) == (403, False)


def test_watch_outlives_errors_and_notices_files_that_come_and_go(workspace):
    workspace.write({"a.lineage": "resource {"})
    with running_view("--watch") as view:
        assert "error[syntax]" in view.get()[1]
        (workspace.root / "a.lineage").unlink()
        view.wait_for("Error: there are no sources")
        workspace.write({".draft/b.lineage": SOURCE})
        (workspace.root / ".draft").rename("new")
        view.wait_for("Rebuilt: no findings")
        assert '"orders"' in view.get()[1]


def test_errors_stop_it_unless_it_watches(workspace):
    result = workspace.write({"a.lineage": "resource {"}).run("view", "--no-open")
    assert result.exit_code == 1
    assert "There is nothing to show: 1 error." in result.stdout


def test_a_port_that_is_taken_is_wrong_usage(workspace):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        result = workspace.write({"a.lineage": SOURCE}).run("view", "--no-open", "--port", port)
    assert result.exit_code == 2
    assert f"cannot listen on port {port}" in result.stderr
