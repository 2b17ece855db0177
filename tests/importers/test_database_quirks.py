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


def test_a_per_cent_sign_in_the_name_of_a_views_column_is_kept(workspace, mariadb):
    mariadb.run("create table t (`a%` int); create view v as select `a%`, `a%` as `b%%` from t")
    source = """resource MySQL {
      h/shop/t as t ("a%")
      h/shop/v[View] as v ("a%", "b%%")
    }
    t -> v by name { "b%%" <- "a%" }"""
    workspace.write({"p/a.lineage": source})
    assert drift(workspace, mariadb.url, "p", "--as", "database", "--into", "/MySQL/h/shop") == []


def test_the_tables_of_a_dropped_schema_are_missed(workspace, postgresql):
    postgresql.run("""
        create table kept (n int);
        create procedure load() language plpgsql as $$ begin insert into kept select n from mart.a; end $$""")
    source = """resource PostgreSQL {
      h/d/public/kept (n)
      h/d/mart/a (n)
      h/d/mart/b (n)
      h/d/pg_catalog/pg_class (oid)
      h/other/mart/c (n)
    }"""
    workspace.write({"p/a.lineage": source})
    command = (workspace, postgresql.url, "p", "--as", "database", "--into", "/PostgreSQL/h/d/public")
    assert [each for each in drift(*command) if each.startswith("not-in-evidence")] == [
        "not-in-evidence: /PostgreSQL/h/d/mart/a is not",
        "not-in-evidence: /PostgreSQL/h/d/mart/b is not",
    ]
    assert not any(each.startswith("not-in-evidence") for each in drift(*command, "--schema", "public"))
