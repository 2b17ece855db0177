"""What only one real server, or its driver, does."""

from tests.support.drift import drift


def test_partitions_that_a_project_does_not_mention_are_no_drift(workspace, postgresql):
    postgresql.run("""
        create table feed (n int); create table visits (n int) partition by list (n);
        create schema parts; create table parts.rest partition of visits default""")
    source = "resource PostgreSQL {\n h/d/public/feed as a (n)\n h/d/public/visits as b (n)\n}\na -> b"
    workspace.write({"p/a.lineage": source, "dump.sql": postgresql.dump()})
    into = ("--into", "/PostgreSQL/h/d/public")
    assert drift(workspace, postgresql.url, "p", "--as", "database", *into) == []
    assert drift(workspace, "dump.sql", "p", "--as", "sql", "--dialect", "postgres", *into) == []


def test_a_password_that_the_driver_cannot_encode_is_not_quoted(workspace, mariadb):
    said = workspace.run(
        "import", "database", mariadb.url_for("nobody:5\u20ac"), "--into", "/MySQL/h/d", "-o", "p"
    ).stderr
    assert "20ac" not in said
    assert "only latin-1 characters" in said
