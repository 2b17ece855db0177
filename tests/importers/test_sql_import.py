"""What `import sql` does with order, doubt and bad input, and with real files."""

import pytest

import lineagec
from lineagec.model.details import Field
from lineagec.model.template import JOB_ROLES
from lineagec.pipeline import compile_project
from lineagec.project.location import find_project
from tests.support.memory import edge_lines
from tests.support.sql_imports import Imported, fact

INTO = ("--dialect", "postgres", "--into", "/PostgreSQL/h/d/s")


def test_statements_may_come_in_any_order():
    scripts = [
        "INSERT INTO t SELECT * FROM w",
        "CREATE VIEW w AS SELECT * FROM v",
        "CREATE VIEW v AS SELECT * FROM a",
        "ALTER TABLE a ADD y int",
        "CREATE TABLE t (p int, q int); CREATE TABLE a (x int)",
    ]
    wanted = {"t.p": "w.x", "t.q": "w.y", "w.x": "v.x", "w.y": "v.y", "v.x": "a.x", "v.y": "a.y"}
    assert (
        Imported("postgres", *scripts).sources() == Imported("postgres", *scripts[::-1]).sources() == wanted
    )


def test_logic_is_carried_through_ctes():
    sql = "CREATE VIEW v AS WITH c AS (SELECT x + 1 AS n FROM a) SELECT n * 2 AS m, n FROM c"
    edges = Imported("postgres", sql).edges
    assert [fact(details, Field.LOGIC) for details in edges.values()] == ["(x + 1) * 2", "x + 1"]


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ("SELECT z FROM p, q", "`z` could belong to `p` or `q`"),
        ("SELECT id AS z FROM a, b", "`id` could belong to `a` or `b`"),
        ("SELECT (SELECT max(x) FROM p) AS z FROM a", "`x` could belong to `p` or `a`"),
        ("WITH c AS (SELECT * FROM p, q) SELECT z FROM c", "`z` could belong to `p` or `q`"),
        ("SELECT z FROM a", "has no column `z`"),
        ("SELECT n.z FROM a", "`n.z` names no table"),
        ("SELECT z FROM my_function(1) f", "reads is not known"),
        ("SELECT z FROM (SELECT * FROM p UNION ALL SELECT * FROM q) u", "cannot be lined up"),
    ],
)
def test_doubt_is_a_warning_and_no_lineage(query, message):
    imported = Imported(
        "postgres", f"CREATE TABLE a (id int, x int); CREATE TABLE b (id int);\nCREATE VIEW v AS {query}"
    )
    [finding] = imported.findings
    assert (finding.code, finding.location.line) == ("unresolved-lineage", 2)
    assert message in finding.message
    assert not imported.edges
    assert not imported.graph.generations


def test_a_star_over_an_unknown_table_links_the_tables_and_later_the_columns_that_are_named():
    imported = Imported("postgres", "CREATE VIEW v AS SELECT * FROM a; CREATE VIEW w AS SELECT x FROM v")
    assert imported.sources() == {"v": "a", "v.x": "a.x", "w.x": "v.x"}
    assert imported.messages() == ["1: the columns of `a` are not known, so `*` links only the tables"]


@pytest.mark.parametrize("insert", ["t SELECT x FROM a", "u (p) SELECT x, y FROM a", "t (p) SELECT * FROM a"])
def test_columns_that_cannot_be_lined_up_link_only_the_tables(insert):
    imported = Imported("mysql", f"INSERT INTO {insert}")
    assert imported.sources() == {insert[0]: "a"}
    assert imported.messages()[0].endswith("so only the tables are linked")


def test_temporary_tables_of_one_name_are_kept_apart():
    script = "SELECT x INTO #t FROM {0}; INSERT INTO {0}2 (x) SELECT x FROM #t"
    sources = Imported("tsql", script.format("a"), script.format("b")).sources()
    assert sources == {"#t.x": "a.x", "a2.x": "#t.x", "#t (2).x": "b.x", "b2.x": "#t (2).x"}


@pytest.mark.parametrize("form", ["@{}", "${{{}}}", "{{{{ {} }}}}", "$({})"])
def test_one_placeholder_is_the_schema_of_into_and_several_are_schemas_of_their_own(form):
    script = "CREATE VIEW {}.v AS SELECT x FROM {}.a"
    assert Imported("postgres", script.format(form.format("p"), form.format("p"))).sources() == {"v.x": "a.x"}
    assert Imported("postgres", script.format(form.format("p"), form.format("q"))).sources() == {
        "p.v.x": "q.a.x"
    }


def test_use_is_followed_when_it_tells_tables_apart():
    assert list(
        Imported("mysql", "USE p; CREATE TABLE t (a int); USE q; CREATE TABLE t (b int)").tables()
    ) == ["p.t", "q.t"]
    imported = Imported("mysql", "USE p; CREATE TABLE t (a int)")
    assert list(imported.tables()) == ["t"]
    assert imported.messages() == ["1: the script works in `p`, but --into puts its tables in `s`"]


@pytest.mark.parametrize(
    "statement",
    [
        "CREATE VIEW v AS SELECT FROM WHERE (",
        "CRATE TABLE t (a int)",
        "CREATE TABLE t (a int",
        "DROP TABLE t CREATE TABLE t (a int)",
        "CREATE TABLE t (a int) CREATE TABLE u (a int)",
        "CREATE TABLE w.x.y.z.t (a int)",
        "ALTER TABLE good RENAME TO",
        "ALTER TABLE good DROP COLUMN",
        "COPY good FROM PROGRAM 'zcat a.gz'",
        "CREATE VIEW v AS SELECT " + "(" * 30_000 + "1" + ")" * 30_000,
        "CREATE VIEW v AS SELECT " + "CASE WHEN a THEN " * 10_000 + "1" + " END" * 10_000,
    ],
    ids=lambda text: text[:40],
)
def test_a_statement_that_cannot_be_read_is_counted_and_located(statement, workspace):
    workspace.write({"in.sql": f"\n\n{statement};\nCREATE TABLE good (a int);"})
    result = workspace.run("import", "sql", "in.sql", *INTO, "-o", "out")
    assert (result.exit_code, result.stderr) == (0, "")
    assert "warning[unreadable-input]" in result.stdout
    assert "in.sql:2:" in result.stdout
    assert result.stdout.endswith("1 statement read, 0 with no lineage, 1 left out\n")


def test_a_long_union_is_filtered_by_the_branches_up_to_its_last_without_all():
    branches = [f"SELECT x FROM t{n}" for n in range(6)]
    query = "{} UNION ALL {} UNION {} UNION {} UNION ALL {} UNION ALL {}".format(*branches)
    imported = Imported("postgres", f"CREATE VIEW v AS {query}")
    assert imported.sources() == {"v.x": "t0.x t1.x t2.x t3.x t4.x t5.x"}
    assert imported.sources("FILTER") == {"v.x": "t0.x t1.x t2.x t3.x"}


def test_an_expression_in_from_is_reported():
    imported = Imported("clickhouse", "CREATE VIEW v AS SELECT e FROM a ARRAY JOIN f(x)")
    assert imported.messages() == ["1: this statement is left out: an array of its ARRAY JOIN has no name"]


def test_a_project_gives_the_columns_and_is_not_declared_again(workspace):
    workspace.write(
        {"p.lineage": "resource PostgreSQL { h/d/s/a (x) }", "in.sql": "CREATE VIEW v AS SELECT * FROM A"}
    )
    assert workspace.run("import", "sql", "in.sql", *INTO, "-o", "new", "--project", ".").exit_code == 0
    compilation = compile_project(find_project(["."]))
    assert edge_lines(compilation.graph) == ["/PostgreSQL/h/d/s/a/x -> /PostgreSQL/h/d/s/v/x"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (("--dialect", "postgre", "--into", "/a/b"), "Did you mean `postgres`?"),
        (("--dialect", "postgres", "--into", "/PostgreSQL/d/s"), "/PostgreSQL/SERVER/DATABASE/SCHEMA"),
        (("--dialect", "postgres", "--into", "/a//b"), "is not a path"),
        (INTO, "no statement that defines or writes a table"),
    ],
)
def test_wrong_usage(options, message, workspace):
    result = workspace.write({"in.sql": "SELECT 1"}).run("import", "sql", "in.sql", *options, "-o", "out")
    assert result.exit_code == 2
    assert message in result.stderr


@pytest.mark.parametrize(
    ("file", "dialect", "tables", "columns"),
    [
        ("omop/cdm54_postgresql_ddl.sql", "postgres", 39, 432),
        ("omop/synthea_v300_ddl.sql", "postgres", 18, 249),
        ("ddl/chinook-db2.sql", "db2", 11, 64),
        ("ddl/chinook-sqlserver.sql", "tsql", 11, 64),
        ("ddl/sakila-oracle.sql", "oracle", 21, 120),
        ("ddl/sakila-postgres.sql", "postgres", 28, 165),
    ],
)
def test_real_files_import_and_build(file, dialect, tables, columns, shared, workspace):
    result = workspace.run(
        "import", "sql", shared / "corpus" / file, "--dialect", dialect, "--into", "/W/h/d/public", "-o", "."
    )
    assert result.exit_code == 0
    nodes = [
        node for node in compile_project(find_project(["."])).graph.nodes() if node.role not in JOB_ROLES
    ]
    assert (sum(node.is_table for node in nodes), sum(node.leaf for node in nodes)) == (tables, columns)
    assert workspace.run("build").exit_code == 0


def test_each_node_and_edge_has_the_line_of_its_expression():
    imported = Imported(
        "postgres",
        """
        CREATE TABLE a (
          id int,
          net int
        );
        CREATE VIEW v AS
        WITH c AS (SELECT id,
          net * 2 AS gross FROM a)
        SELECT id,
          gross FROM c
        WHERE
          id > 0
        """,
    )
    lines = {name: imported.place(node.origin).line for name, node in imported.nodes.items() if node.leaf}
    assert lines == {"a.id": 2, "a.net": 3, "v.id": 8, "v.gross": 9}
    assert {(e.type, e.target.name): imported.place(e.origin).line for e in imported.graph.edges} == {
        ("DIRECT", "id"): 8,
        ("DIRECT", "gross"): 7,
        ("FILTER", "id"): 11,
        ("FILTER", "gross"): 11,
    }


def test_an_import_joins_a_resource_that_only_an_input_makes(workspace):
    workspace.write(
        {
            "p/lineagec.yaml": "inputs: [{sql: a.sql, dialect: sqlite, into: /W/h/d/s}]",
            "p/a.sql": "create table a (x int);",
            "v.sql": "create view v as select x from a;",
        }
    )
    options = ["--dialect", "sqlite", "--into", "/W/h/d/s", "--project", "p", "-o", "p/made"]
    assert workspace.run("import", "sql", "v.sql", *options).exit_code == 0
    assert "/W/h/d/s/v/x" in workspace.run("impact", "W/h/d/s/a/x", "p").stdout


def test_several_formulas_are_logic_after_an_import_as_they_are_in_an_input(workspace):
    workspace.write(
        {
            "live/lineagec.yaml": "inputs: [{sql: in.sql, dialect: postgres, into: /PostgreSQL/h/d/s}]",
            "live/in.sql": "CREATE TABLE a (x int);"
            "CREATE VIEW v AS SELECT 1 AS k, x + 1 AS y FROM a UNION ALL SELECT 2, x + 2 FROM a",
        }
    )
    assert workspace.run("import", "sql", "live/in.sql", *INTO, "-o", "new").exit_code == 0
    assert "No lineage changes" in workspace.run("diff", "new", "--against", "live").stdout
    for graph in map(lineagec.load, ("live", "new")):
        assert [edge.logic for edge in graph.edges] == ["x + 1; x + 2"]
        assert not any(each.attributes for each in (*graph.nodes, *graph.edges))

    workspace.write({"live/in.sql": "CREATE VIEW v AS SELECT 1 AS k UNION ALL SELECT 3"})
    assert "k: logic was `1`, `3`, now `1`, `2`" in workspace.run("diff", "new", "--against", "live").stdout


@pytest.mark.parametrize("settings", ["connection: c", "members: [imported]"])
def test_an_earlier_import_is_seen_whatever_its_folder_is_called(workspace, settings):
    workspace.write({"a.sql": "CREATE TABLE a (x int)", "v.sql": "CREATE VIEW v AS SELECT * FROM a"})
    workspace.write({"lineagec.yaml": settings, "imported/lineagec.yaml": "connection: m"})
    assert workspace.run("import", "sql", "a.sql", *INTO, "-o", "imported").exit_code == 0
    result = workspace.run("import", "sql", "v.sql", *INTO, "-o", "new", "--project", ".")
    assert result.exit_code == 0, result.output
    compilation = compile_project(find_project(["."]))
    assert edge_lines(compilation.graph) == ["/PostgreSQL/h/d/s/a/x -> /PostgreSQL/h/d/s/v/x"]


def test_a_link_to_a_folder_is_named_as_passed_over(workspace):
    workspace.write({"sql/a.sql": "CREATE TABLE a (x int)", "shared/b.sql": "CREATE TABLE b (x int)"})
    (workspace.root / "sql/shared").symlink_to("../shared")
    result = workspace.run("import", "sql", "sql", *INTO, "-o", "new")
    assert "Passed over, as they are of other kinds: `sql/shared`." in result.output
