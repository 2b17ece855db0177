"""`import database` and `drift --as database`, on SQLite and on real PostgreSQL and MariaDB servers."""

import socket
import sqlite3
import sys
import tempfile
import threading
from contextlib import closing
from pathlib import Path
from types import SimpleNamespace

import pytest
from sqlalchemy import Inspector

from lineagec.inputs.database.catalogue import Column, Relation, Routine, Schema
from lineagec.model.details import Field, field_values
from lineagec.pipeline import compile_project
from lineagec.project.location import find_project
from lineagec.queries.contraction import contract
from tests.support.drift import drift

INTO = {"postgres": "/PostgreSQL/h/d/public", "mysql": "/MySQL/h/shop"}
IN_SQLITE = ("--into", "/Shop/h/d/public")

COMMON = """
create table customer (id int primary key, name varchar(40), born date, vip bool, code char, note text);
create table orders (
  id serial, customer int, net decimal(9, 2), tax numeric, rate float, at timestamp(3),
  gross numeric(9, 2) generated always as (net + tax) stored
);
create table archive (id integer, net dec(9, 2));
create view big as
select o.id, upper(c.name) as name, o.net * 2 as twice
from orders o join customer c on c.id = o.customer where o.net > 100;
create view names as select * from big;
create view unnamed as select id, net + 1 from archive;
"""
SCHEMAS = {
    "postgres": COMMON
    + """
create type mood as enum ('sad', 'glad');
create table "Odd ""one" ("A b" int8[], spot point, feels mood, seen timestamptz);
create materialized view totals as select customer, sum(net) as net from orders group by customer;
comment on table customer is 'It''s a \\ person';
comment on column customer.born is 'Day of birth';
create table visits (day date, n int, twice int generated always as (n * 2) stored) partition by range (day);
create table visits_rest partition of visits default;
create table old_orders (reason text) inherits (orders);
create schema mart;
create view mart.top as select name from big;
create procedure keep() language plpgsql as $$
begin
  insert into archive (id, net) select id, net from orders;
end $$;
""",
    "mysql": COMMON.replace("born date", "born date comment 'Day of birth'").replace(
        "note text)", "note text) comment 'It''s a \\\\ person'"
    )
    + """
create table `Odd 100%` (`A b` int unsigned, feels enum('sad', 'glad'), doc json, made year,
  padded int zerofill, short text(100));
delimiter //
create procedure keep()
begin
  insert into archive (id, net) select id, net from orders;
end //
delimiter ;
""",
}


@pytest.fixture(params=["postgresql", "mariadb"])
def server(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def shop(server):
    server.run(SCHEMAS[server.dialect])
    return server


def imported(workspace, url, *options):
    """Return the nodes by the last two names of their paths, the direct lineage, and what was printed."""
    result = workspace.run("import", "database", url, *options, "-o", "p")
    assert result.exit_code == 0, result.output
    graph = compile_project(find_project(["p"])).graph

    def short(node):
        return f"{node.parent.name}/{node.name}"

    columns = [column for each in contract(graph) for column in each.columns]
    lineage = {f"{short(source)} -> {short(each.target)}" for each in columns for source in each.sources}
    return {short(node): node for node in graph.nodes()}, lineage, result.output


def sqlite(script, name="shop.db"):
    with closing(sqlite3.connect(name)) as connection:
        connection.executescript(script)
    return f"sqlite:///{name}"


def refusal(workspace, *arguments):
    before = sorted(workspace.root.rglob("*"))
    result = workspace.run(*arguments)
    assert result.exit_code == 2, result.output
    assert sorted(workspace.root.rglob("*")) == before
    assert "s3cr" not in result.output
    return result.stderr


def refused_import(workspace, url, *options):
    return refusal(workspace, "import", "database", url, "--into", INTO["postgres"], "-o", "p", *options)


def test_tables_views_types_and_comments_are_imported(workspace, shop):
    nodes, lineage, _ = imported(workspace, shop.url, "--into", INTO[shop.dialect])
    home = INTO[shop.dialect].rpartition("/")[2]

    assert field_values(nodes[f"{home}/customer"].details, Field.DESCRIPTION) == ("It's a \\ person",)
    assert field_values(nodes["customer/born"].details, Field.DESCRIPTION) == ("Day of birth",)
    assert field_values(nodes["big/name"].details, Field.DATATYPE) in [("text",), ("varchar(40)",)]
    assert nodes[f"{home}/big"].type == "View"
    assert lineage >= {
        *("orders/net -> orders/gross", "orders/tax -> orders/gross", "orders/net -> big/twice"),
        *("customer/name -> big/name", "big/name -> names/name"),
    }


def test_a_schema_shows_no_drift_from_its_file_its_dump_or_its_database(workspace, shop):
    into = ("--into", INTO[shop.dialect])
    as_sql = ("--as", "sql", "--dialect", shop.dialect, *into)
    workspace.write({"schema.sql": SCHEMAS[shop.dialect], "dump.sql": shop.dump()})
    imported(workspace, shop.url, *into)
    workspace.run("import", "sql", "schema.sql", *as_sql[2:], "-o", "copy")
    entry = f"{{sql: schema.sql, dialect: {shop.dialect}, into: {into[1]}}}"
    workspace.write({"live/lineagec.yaml": f"inputs: [{entry}]", "live/schema.sql": SCHEMAS[shop.dialect]})

    for project in ("p", "copy", "live"):
        assert drift(workspace, shop.url, project, "--as", "database", *into) == []
        assert drift(workspace, "schema.sql", project, *as_sql) == []
        assert drift(workspace, "dump.sql", project, *as_sql) == []

    shop.run("""
        alter table customer add column mail varchar(80);
        alter table customer drop column note;
        create or replace view big as
        select o.id, upper(c.name) as name, o.gross * 2 as twice
        from orders o join customer c on c.id = o.customer where o.net > 100;""")
    workspace.write({"dump.sql": shop.dump()})
    three = [
        "lineage-differs: big/twice is fed by orders/gross, and not fed by orders/net",
        "not-in-evidence: customer/note is not",
        "undeclared-column: customer has a further column mail",
    ]
    for project in ("p", "copy", "live"):
        assert drift(workspace, shop.url, project, "--as", "database", *into) == three
        assert drift(workspace, "dump.sql", project, *as_sql) == three


def test_sakila_shows_no_drift_from_its_database_or_its_dump(workspace, postgresql, shared):
    file, into = shared / "corpus/ddl/sakila-postgres.sql", ("--into", INTO["postgres"])
    postgresql.run("\\set ON_ERROR_STOP 0\n" + file.read_text(encoding="utf-8"))
    workspace.write({"dump.sql": postgresql.dump()})
    workspace.run("import", "sql", file, "--dialect", "postgres", *into, "-o", "copy")
    _, lineage, _ = imported(workspace, postgresql.url, *into)

    assert "payment/amount -> sales_by_store/total_sales" in lineage
    for project in ("p", "copy"):
        assert drift(workspace, postgresql.url, project, "--as", "database", *into) == []
        for evidence in (file, "dump.sql"):
            assert drift(workspace, evidence, project, "--as", "sql", "--dialect", "postgres", *into) == []


def test_schemas_are_chosen(workspace, postgresql):
    postgresql.run(SCHEMAS["postgres"])

    nodes, lineage, _ = imported(
        workspace, postgresql.url, "--into", "/PostgreSQL/h/d/mart", "--schema", "mart"
    )

    assert lineage == {"big/name -> top/name"}
    assert nodes["top/name"].path == "/PostgreSQL/h/d/mart/top/name"
    assert nodes["big/name"].path == "/PostgreSQL/h/d/public/big/name"
    assert "no schema `mars`, only" in refused_import(workspace, postgresql.url, "--schema", "mars")
    assert "--schema leaves out" in refused_import(workspace, postgresql.url, "--schema", "mart")


def test_a_renamed_database_is_renamed_in_its_views(workspace, mariadb):
    other = f"{mariadb.name}_crm"
    mariadb.run(f"""
        create database {other}; create table {other}.people (id int); create table a (id int);
        create view v as select a.id + p.id as id from a, {other}.people p""")

    nodes, lineage, _ = imported(workspace, mariadb.url, "--into", INTO["mysql"])

    assert lineage == {"a/id -> v/id", "people/id -> v/id"}
    assert [nodes[each].path for each in ("a/id", "people/id")] == [
        "/MySQL/h/shop/a/id",
        f"/MySQL/h/{other}/people/id",
    ]


def test_a_broken_view_costs_only_itself_and_its_table_is_missed(workspace, mariadb):
    mariadb.run("create table a (x int); create table b (x int); create view v as select x from a")
    imported(workspace, mariadb.url, "--into", INTO["mysql"])
    mariadb.run("drop table a")

    assert drift(workspace, mariadb.url, "p", "--as", "database", "--into", INTO["mysql"]) == [
        "not-in-evidence: a is not"
    ]


def test_a_user_who_may_read_no_row_gets_the_catalogue(workspace, postgresql):
    user = f"guest_{postgresql.name}"
    postgresql.run(f"""{COMMON} create user {user} password 's3cr@t';
        create view far as select id, 'host=far password=s3cr3t' as link from archive;""")

    nodes, lineage, printed = imported(workspace, postgresql.url_for(f"{user}:s3cr%40t"), *IN_SQLITE)

    assert "customer/name -> big/name" in lineage
    assert "far/link" in nodes
    assert "s3cr" not in printed + "".join(each.read_text() for each in Path("p").iterdir())


def test_a_refused_login_names_the_cause(workspace, server):
    message = refused_import(workspace, server.url_for("stranger:s3cret"))

    assert "password authentication failed" in message or "Access denied" in message


@pytest.mark.parametrize(
    ("url", "socket_name"),
    [
        ("postgresql+psycopg://me:s3cret@/shop?host={}&port=5432", ".s.PGSQL.5432"),
        ("mysql+pymysql://me:s3cret@/shop?unix_socket={}/socket", "socket"),
    ],
)
@pytest.mark.parametrize("fault", ["refuses", "hangs", "drops"])
def test_a_server_that_fails_gives_an_error_in_time(workspace, url, socket_name, fault):
    with tempfile.TemporaryDirectory() as folder, socket.socket(socket.AF_UNIX) as listener:
        listener.bind(f"{folder}/{socket_name}")
        if fault != "refuses":
            listener.listen()
        if fault == "drops":
            threading.Thread(target=lambda: listener.accept()[0].close(), daemon=True).start()

        message = refused_import(workspace, url.format(folder), "--timeout", 1 if fault == "hangs" else 60)

    assert "cannot read the database `shop`" in message
    assert ("no answer came in 1 s" in message) == (fault == "hangs")


def test_a_connection_that_is_lost_halfway_writes_nothing(workspace, postgresql, monkeypatch):
    postgresql.run(COMMON)
    ask = Inspector.get_view_definition

    def ask_once_cut_off(*arguments):
        postgresql.run("""select pg_terminate_backend(pid, 10000) from pg_stat_activity
            where datname = current_database() and pid <> pg_backend_pid()""")
        return ask(*arguments)

    monkeypatch.setattr(Inspector, "get_view_definition", ask_once_cut_off)

    assert "connection" in refused_import(workspace, postgresql.url)


@pytest.mark.parametrize(
    ("address", "message"),
    [
        ("sqlite:///absent.db", "there is no file `absent.db`"),
        ("sqlite:///file:absent.db?uri=true", "unable to open"),
        ("sqlite:///notes.txt", "not a database"),
        ("sqlite://", "there is no file"),
        ("env:LINEAGEC_NOT_SET", "`LINEAGEC_NOT_SET` is not set"),
        ("env:nosuch://me:s3cret@/shop", "takes the name of an environment variable"),
        ("host=none password=s3cret", "is not a URL"),
        ("nosuch://me:s3cret/shop", "is not a URL"),
        ("nosuch://me:p@s3cret@/shop", "write it as %40"),
        ("nosuch://me:p@ss?s3cret@/shop", "write it as %40"),
        ("nosuch://me:s3cret@/shop", "does not know `nosuch`"),
        ("oracle+oracledb://me:s3cret@/shop", "pip install oracledb"),
    ],
)
def test_a_bad_address_is_refused_without_its_password(workspace, monkeypatch, address, message):
    monkeypatch.setitem(sys.modules, "oracledb", None)

    assert message in refused_import(workspace.write({"notes.txt": "Just words. " * 20}), address)


@pytest.mark.parametrize(
    "arguments",
    [
        "drift nosuch://me:s3cret@/shop",
        "drift . nosuch://me:s3cret@/shop --as database --into /a/b",
        "drift a b nosuch://me:s3cret@/shop",
        "import database a nosuch://me:s3cret@/shop --into /a/b -o p",
    ],
)
def test_a_misplaced_url_is_not_repeated(workspace, arguments):
    assert "Error" in refusal(workspace, *arguments.split())


def test_sqlite_is_read_and_left_as_it_was(workspace, monkeypatch):
    script = "create table a (x int, y, z as (x + 1)); create view v as select y from a"
    monkeypatch.setenv("SHOP", sqlite(script, "my shop #1.db"))
    before = Path("my shop #1.db").read_bytes()

    _, lineage, _ = imported(workspace, "env:SHOP", *IN_SQLITE)

    assert lineage == {"a/x -> a/z", "a/y -> v/y"}
    assert Path("my shop #1.db").read_bytes() == before


def test_an_emptied_database_lacks_every_table(workspace):
    url = sqlite("create table a (x int); create view v as select x from a")
    imported(workspace, url, *IN_SQLITE)

    sqlite("drop view v; drop table a")

    assert drift(workspace, url, "p", "--as", "database", *IN_SQLITE) == [
        "not-in-evidence: a is not",
        "not-in-evidence: v is not",
    ]


def stand_in(monkeypatch, product, *schemas):
    """We have no SQL Server and no Oracle, so these tests start from what their catalogues should give."""
    database = SimpleNamespace(product=product, name="dwh", read=lambda _: list(schemas))
    monkeypatch.setattr("lineagec.inputs.database.connection.Database", lambda *_: database)


def relation(name, column, definition=None, *, is_view=False):
    columns = [Column(column, "INTEGER", None, None, False)]
    return Relation(name, columns, None, is_view or bool(definition), definition)


def test_a_view_of_sql_server_looks_in_its_own_schema_first(workspace, monkeypatch):
    view = "-- Renamed since.\nCREATE VIEW was WITH SCHEMABINDING AS SELECT x + y FROM a JOIN [b] ON 1 = 1;"
    mart = [relation("a", "x"), relation("v", "z", view), relation("sealed", "x", is_view=True)]
    dbo = Schema("dbo", [relation("a", "x"), relation("b", "y")], [Routine("PROCEDURE", "secret", None)])
    stand_in(monkeypatch, "mssql", dbo, Schema("mart", mart, []))

    nodes, lineage, printed = imported(workspace, "any", "--into", "/MSSQL/h/dwh/dbo")
    edges = compile_project(find_project(["p"])).graph.edges

    assert lineage == {"a/x -> v/z", "b/y -> v/z"}
    assert {edge.source.path for edge in edges} == {"/MSSQL/h/dwh/mart/a/x", "/MSSQL/h/dwh/dbo/b/y"}
    assert "sealed/x" in nodes
    assert printed.count("the database does not give the definition") == 2


def test_a_view_of_oracle_reads_its_owners_tables(workspace, monkeypatch):
    hr = [relation("A", "X"), relation("V", "Y", "select x from a with read only")]
    stand_in(monkeypatch, "oracle", Schema("SALES", [relation("A", "X")], []), Schema("HR", hr, []))

    imported(workspace, "any", "--into", "/Oracle/DWH/SALES")
    (edge,) = compile_project(find_project(["p"])).graph.edges

    assert (edge.source.path, edge.target.path) == ("/Oracle/DWH/HR/A/X", "/Oracle/DWH/HR/V/Y")


def test_a_view_that_cannot_be_read_keeps_its_columns(workspace, monkeypatch):
    stand_in(monkeypatch, "oracle", Schema("HR", [relation("V", "Y", "select x from a where")], []))

    nodes, lineage, printed = imported(workspace, "any", "--into", "/Oracle/DWH/HR")

    assert ("V/Y" in nodes, lineage) == (True, set())
    assert "--> dwh#HR.V:4:" in printed


def test_a_routine_is_a_job_whose_changes_are_drift(workspace, shop):
    into = ("--into", INTO[shop.dialect])
    procedure = "create procedure" + SCHEMAS[shop.dialect].partition("create procedure")[2]
    opening = "delimiter //\n" if shop.dialect == "mysql" else ""
    _, lineage, _ = imported(workspace, shop.url, *into)

    def differences():
        return drift(workspace, shop.url, "p", "--as", "database", *into)

    assert "orders/net -> archive/net" in lineage
    shop.run("drop procedure keep")
    assert differences() == ["not-in-evidence: keep is not"]
    shop.run(opening + procedure.replace("select id, net", "select id, tax"))
    assert differences() == ["lineage-differs: archive/net is fed by orders/tax, and not fed by orders/net"]


def test_a_trigger_is_read(workspace, server):
    copy = "insert into log (x) values (new.x)"
    scripts = {
        "mysql": f"create trigger logs after insert on a for each row {copy}",
        "postgres": f"""
            create function log_it() returns trigger language plpgsql as $$ begin {copy}; return new; end $$;
            create trigger logs after insert on a for each row execute function log_it()""",
    }
    server.run(f"create table a (x int); create table log (x int); {scripts[server.dialect]}")

    assert imported(workspace, server.url, "--into", INTO[server.dialect])[1] == {"a/x -> log/x"}
