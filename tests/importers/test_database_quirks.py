"""What only one real server, or its driver, does."""

import pytest

import lineagec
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


@pytest.mark.parametrize("connection_mode", ["ANSI", "TRADITIONAL"])
def test_names_in_double_quotes_are_read_as_in_the_mode_ansi_quotes(workspace, mariadb, connection_mode):
    mariadb.run("""
        create table t (a int, `q"r` int, `x``y` int, twice int as (a * 2)); create table u (n int, s text);
        create view v as select `q"r`, `x``y`, 'say "a"' as words from t;
        create procedure usual() insert into u (s) select "a" from t;
        set sql_mode = 'ANSI';
        create procedure ansi() insert into "u" ("n") select "a" from "t";""")
    url = f"{mariadb.url}&sql_mode={connection_mode}"
    result = workspace.run("import", "database", url, "--into", "/MySQL/h/shop", "-o", "p")
    assert "no findings" in result.output
    ends = ((edge.source, edge.target) for edge in lineagec.load("p").edges)
    assert {" -> ".join(f"{end.parent.name}/{end.name}" for end in pair) for pair in ends} == {
        "t/a -> t/twice",
        't/q"r -> v/q"r',
        "t/x`y -> v/x`y",
        "t/a -> ansi/u.n",
        "ansi/u.n -> u/n",
        "usual/u.s -> u/s",
    }


def test_an_invisible_column_takes_no_place_in_an_insert(workspace, mariadb):
    mariadb.run("""
        create table t (a int); create table u (h int invisible, n int);
        create procedure p() insert into u select * from t;""")
    result = workspace.run("import", "database", mariadb.url, "--into", "/MySQL/h/shop", "-o", "p")
    assert "no findings" in result.output
    assert [(edge.source.name, edge.target.name) for edge in lineagec.load("p").edges] == [
        ("a", "u.n"),
        ("u.n", "n"),
    ]
