"""Scripts in the shapes that each database's own tools write."""

import pytest

from lineagec.model.details import Field
from tests.support.sql_imports import Imported, fact

AB = "CREATE TABLE a (id INT, x INT); CREATE TABLE b (id INT, y INT);"


def test_pg_dump():
    imported = Imported(
        "postgres",
        r"""
        \restrict abc
        SELECT pg_catalog.set_config('search_path', '', false);
        /* outer /* inner */ CREATE TABLE hidden (a int); */
        CREATE FUNCTION s.f() RETURNS int AS $_$ BEGIN CREATE TABLE made (a int); END; $_$ LANGUAGE plpgsql;
        CREATE UNLOGGED TABLE s."Orders" (
            ID integer DEFAULT nextval('s.q'::regclass) NOT NULL,
            key character varying(20)[] COLLATE pg_catalog."C",
            at timestamp(3) with time zone,
            twice numeric(10,2) GENERATED ALWAYS AS ((id * 2)) STORED,
            CONSTRAINT c CHECK ((id > 0))
        ) WITH (fillfactor='70');
        CREATE TABLE s.child (extra text) INHERITS (s."Orders");
        COMMENT ON COLUMN s."Orders".id IS 'It''s; the
        key';
        COPY s."Orders" (id) FROM stdin;
        1	it's; CREATE TABLE no (a int);
        \.
        \copy child FROM 'x.csv' CSV
        CREATE MATERIALIZED VIEW other.m AS SELECT (o.id)::text, key FROM ONLY s."Orders" o WITH NO DATA;
        ALTER TABLE ONLY s."Orders" ADD CONSTRAINT p PRIMARY KEY (id);
        """,
    )
    assert imported.tables() == {
        "Orders": "id key at twice",
        "child": "id key at twice extra",
        "other.m": "id key",
        "made": "a",
    }
    assert [fact(each.details, Field.DATATYPE) for each in imported.nodes["Orders"].leaves()] == [
        *("integer", "character varying(20)[]", "timestamp(3) with time zone", "numeric(10,2)")
    ]
    assert fact(imported.nodes["Orders.id"].details, Field.DESCRIPTION) == "It's; the\nkey"
    assert imported.sources() == {
        "Orders.twice": "Orders.id",
        "child.twice": "child.id",
        "child": "localhost.x.csv",
        "other.m.id": "Orders.id",
        "other.m.key": "Orders.key",
    }
    assert imported.messages() == []


def test_mysqldump():
    imported = Imported(
        "mysql",
        r"""
        /*!40101 SET NAMES utf8mb4 */;
        # it's a comment
        CREATE TABLE `t` (
          `id` int unsigned NOT NULL AUTO_INCREMENT COMMENT 'the \'key\'',
          `key` enum('a','b') CHARACTER SET latin1,
          PRIMARY KEY (`id`), KEY `k` (`key`(3)), FULLTEXT KEY `f` (`key`)
        ) ENGINE=InnoDB COMMENT='Things';
        INSERT INTO `t` VALUES (1,'a\';b');
        /*!50001 CREATE VIEW `v` AS SELECT 1 AS `n`*/;
        DELIMITER $$
        CREATE DEFINER=`root`@`%` PROCEDURE p() BEGIN SELECT 1; CREATE TABLE made (a int); END$$
        DELIMITER ;
        /*!50001 CREATE ALGORITHM=UNDEFINED */
        /*!50013 DEFINER=`root`@`localhost` SQL SECURITY DEFINER */
        /*!50001 VIEW `v` AS select concat(`t`.`KEY`,_utf8mb4' ') AS `n`
          from (`t` join `t` `u` on((1 = 1))) */;
        """,
    )
    assert imported.tables() == {"t": "id key", "v": "n", "made": "a"}
    assert imported.sources() == {"v.n": "t.key"}
    assert [fact(imported.nodes[name].details, Field.DESCRIPTION) for name in ("t", "t.id")] == [
        "Things",
        "the 'key'",
    ]
    assert imported.messages() == []


def test_sql_server_script():
    imported = Imported(
        "tsql",
        """
        USE [d]
        GO
        SET ANSI_NULLS ON
        IF NOT EXISTS (SELECT * FROM sys.objects WHERE name = N'T')
        BEGIN
        CREATE TABLE [s].[T]([Id] [int] IDENTITY(1,1) NOT NULL, [Full Name] [nvarchar](max) NULL,
          [Size] AS (len([Full Name])) PERSISTED,
          CONSTRAINT [PK] PRIMARY KEY CLUSTERED ([Id] ASC) WITH (PAD_INDEX = OFF) ON [PRIMARY]
        ) ON [PRIMARY] TEXTIMAGE_ON [PRIMARY]
        END
        go
        ALTER TABLE [s].[T] ADD DEFAULT ('') FOR [Full Name]
        CREATE TABLE src (k int, n text)
        SELECT k, m = CASE WHEN k > 0 THEN n ELSE '' END INTO #work FROM d..src WITH (NOLOCK)
        INSERT INTO t SELECT m FROM #work UNION ALL SELECT 'none'
        UPDATE z SET z.n = t.[full name] FROM src z JOIN T ON T.id = z.k
        EXEC sys.sp_addextendedproperty @name=N'MS_Description', @value=N'Who', @level0type=N'SCHEMA',
          @level0name=N's', @level1type=N'TABLE', @level1name=N'T', @level2type=N'COLUMN', @level2name=N'Id'
        GO
        CREATE PROC p AS SELECT 1; CREATE TABLE no (a int)
        GO
        CREATE OR ALTER VIEW V WITH SCHEMABINDING AS WITH c AS (SELECT id FROM T) SELECT id FROM c
        """,
    )
    assert imported.sources() == {
        "#work.k": "src.k",
        "#work.m": "src.k src.n",
        "T.Full Name": "#work.m",
        "T.Size": "T.Full Name",
        "src.n": "T.Full Name",
        "V.id": "T.Id",
    }
    assert fact(imported.nodes["T.Id"].details, Field.DESCRIPTION) == "Who"
    assert fact(imported.nodes["T.Full Name"].details, Field.DATATYPE) == "nvarchar(max)"
    assert imported.messages() == []


def test_oracle_export():
    imported = Imported(
        "oracle",
        """
        SET DEFINE OFF
        PROMPT Let's go
        CREATE TABLE "EMP" ("ID" NUMBER(*,0) NOT NULL ENABLE, name VARCHAR2(20 BYTE), boss NUMBER,
          SUPPLEMENTAL LOG DATA (ALL) COLUMNS)
        SEGMENT CREATION IMMEDIATE STORAGE(INITIAL 65536) TABLESPACE "U";
        CREATE OR REPLACE PACKAGE BODY p AS PROCEDURE q IS BEGIN NULL; END; END;
        /
        CREATE OR REPLACE FORCE EDITIONABLE VIEW v (who, at) AS
        SELECT e.name || q'[it's]', SYSDATE FROM emp e, emp m WHERE e.boss = m.id(+)
        AND ROWNUM < 9 WITH READ ONLY;
        """,
    )
    assert imported.tables() == {"EMP": "ID NAME BOSS", "V": "WHO AT"}
    assert imported.sources() == {"V.WHO": "EMP.NAME"}
    assert imported.sources("FILTER")["V.AT"] == "EMP.BOSS EMP.ID"
    assert imported.messages() == []


@pytest.mark.parametrize(
    ("dialect", "script", "wanted"),
    [
        (
            "snowflake",
            "create or replace secure view v (n comment 'c') copy grants comment='v' as"
            " select f.value:k::string from a, lateral flatten(input => a.x) f",
            {"V.N": "A.X"},
        ),
        ("snowflake", "create transient table t cluster by (i) (i int) as select x from a", {"T.I": "A.X"}),
        ("snowflake", "create table t clone a", {"T.ID": "A.ID", "T.X": "A.X"}),
        ("snowflake", "create view v as select * exclude id rename x as z from a", {"V.Z": "A.X"}),
        ("oracle", "insert all when x > 1 then into b (y) values (x) select x from a", {"B.Y": "A.X"}),
        (
            "bigquery",
            "CREATE TABLE `d.s.t` (r ARRAY<STRUCT<m INT64, n INT64>> OPTIONS(description='R'),"
            " z STRUCT<k INT64>)"
            " PARTITION BY DATE(z); CREATE VIEW my-project.s.v"
            " AS SELECT e.m, z.k FROM `d.s.t`, UNNEST(r) AS e",
            {"my-project.s.v.m": "t.r", "my-project.s.v.k": "t.z"},
        ),
        (
            "bigquery",
            "MERGE b USING a ON FALSE WHEN NOT MATCHED THEN INSERT ROW",
            {"b.id": "a.id", "b.y": "a.x"},
        ),
        ("spark", "MERGE INTO b USING a ON a.id = b.id WHEN NOT MATCHED THEN INSERT *", {"b.id": "a.id"}),
        (
            "hive",
            "CREATE EXTERNAL TABLE t (e INT) PARTITIONED BY (day STRING, n INT) STORED AS ORC;"
            " INSERT OVERWRITE TABLE t PARTITION (day = 'x', n)"
            " SELECT e, id FROM a LATERAL VIEW explode(x) u AS e",
            {"t.e": "a.x", "t.n": "a.id"},
        ),
        ("mysql", "UPDATE a JOIN b ON a.id = b.id SET y = x", {"b.y": "a.x"}),
        ("mysql", "REPLACE INTO b (y) SELECT x FROM a", {"b.y": "a.x"}),
        (
            "mysql",
            "INSERT INTO b (id) SELECT x FROM a ON DUPLICATE KEY UPDATE y = VALUES(id)",
            {"b.id": "a.x", "b.y": "a.x"},
        ),
        (
            "postgres",
            "INSERT INTO b (id) SELECT x FROM a ON CONFLICT (id) DO UPDATE SET y = excluded.id",
            {"b.id": "a.x", "b.y": "a.x"},
        ),
        ("postgres", "UPDATE b SET (id, y) = (SELECT x, id FROM a)", {"b.id": "a.x", "b.y": "a.id"}),
        ("postgres", "ALTER TABLE b ADD z int; INSERT INTO b SELECT 1, 2, x FROM a", {"b.z": "a.x"}),
        (
            "tsql",
            "UPDATE b SET y = n FROM b CROSS APPLY (SELECT x AS n FROM a WHERE a.id = b.id) q",
            {"b.y": "a.x"},
        ),
        (
            "tsql",
            "DECLARE @t TABLE (n int) INSERT INTO @t SELECT x FROM a INSERT b (y) SELECT * FROM @t",
            {"@t.n": "a.x", "b.y": "@t.n"},
        ),
        (
            "bigquery",
            "CREATE TABLE t PARTITION BY DATE(x) AS SELECT id, x FROM a",
            {"t.id": "a.id", "t.x": "a.x"},
        ),
        ("oracle", "ALTER TRIGGER g ENABLE; CREATE VIEW v AS SELECT x FROM a\n/", {"V.X": "A.X"}),
        ("tsql", "MERGE b AS t USING a ON a.id = t.id WHEN MATCHED THEN UPDATE SET t.y = x;", {"b.y": "a.x"}),
        ("tsql", "CREATE VIEW v AS SELECT [1] FROM a PIVOT (sum(x) FOR id IN ([1], [2])) p", {"v.1": "a.x"}),
        (
            "sqlite",
            "CREATE TRIGGER g AFTER INSERT ON a BEGIN UPDATE b SET y = id; END;"
            " CREATE VIEW v AS SELECT x FROM a",
            {"v.x": "a.x", "g.b.y": "b.id", "b.y": "g.b.y"},
        ),
        ("tsql", "UPDATE b SET b.y += x FROM a", {"b.y": "a.x b.y"}),
        (
            "tsql",
            "INSERT INTO b WITH (TABLOCK) (y) SELECT value FROM a CROSS APPLY string_split(x, ',')",
            {"b.y": "a.x"},
        ),
        ("postgres", "INSERT INTO b (y) OVERRIDING SYSTEM VALUE SELECT x FROM a", {"b.y": "a.x"}),
        ("postgres", "CREATE VIEW v AS SELECT max(j) FROM a, jsonb_array_elements(x) j", {"v.max": "a.x"}),
        (
            "postgres",
            "CREATE TABLE t (key geometry(Point, 4)); INSERT INTO t SELECT x FROM a",
            {"t.key": "a.x"},
        ),
        ("teradata", "REPLACE VIEW v AS SEL x FROM a", {"v.x": "a.x"}),
    ],
)
def test_forms_of_one_dialect(dialect, script, wanted):
    imported = Imported(dialect, AB, script)
    assert [each for each in imported.messages() if "trigger" not in each] == []
    assert imported.sources() == wanted


@pytest.mark.parametrize(
    ("dialect", "statement", "reason"),
    [
        ("tsql", "INSERT INTO b (y) VALUES (@most)", "@most"),
        ("mysql", "INSERT INTO b (y) VALUES (@most)", "@most"),
        ("snowflake", "CREATE SCHEMA t CLONE s", "rows that it moves"),
        ("postgres", "EXPLAIN ANALYZE UPDATE b SET y = id", "rows that it moves"),
        ("snowflake", "CREATE ALERT w IF (EXISTS (SELECT 1)) THEN UPDATE b SET y = id", "code that it runs"),
        ("clickhouse", "ALTER TABLE b UPDATE y = id WHERE 1", "rows that it moves"),
        ("teradata", "LOCK TABLE a FOR ACCESS UPDATE b SET y = a.x", "follows the lock"),
        ("bigquery", "CREATE MODEL m AS SELECT x FROM a", "model"),
    ],
)
def test_what_moves_data_unseen_is_reported(dialect, statement, reason):
    (message,) = Imported(dialect, AB + statement).messages()
    assert reason in message


def test_a_string_names_a_result_in_tsql():
    imported = Imported(
        "tsql", AB + "CREATE VIEW v AS SELECT 'Unit Price' = x, 'y' = (SELECT 'z' = y FROM b) FROM a"
    )
    assert (imported.sources(), imported.messages()) == ({"v.Unit Price": "a.x", "v.y": "b.y"}, [])


@pytest.mark.parametrize(
    ("dialect", "result", "sources"),
    [
        (
            "tsql",
            "(SELECT ',' + y AS k FROM b WHERE b.id = a.id FOR XML PATH(''), TYPE).value('.', 'text')",
            "b.y",
        ),
        ("tsql", "x.value('(/a)[1]', 'int')", "a.x"),
        ("tsql", "a.x.STDistance(id).ToString()", "a.id a.x"),
        ("tsql", "x.OwnMethod()", "a.x"),
        ("tsql", "dbo.f(x).value('.', 'int')", "a.x"),
        ("tsql", "d.dbo.f(x)", "a.x"),
        ("duckdb", "x.replace(id, 'a').upper()", "a.id a.x"),
        ("duckdb", "(x || a.id).lower()", "a.id a.x"),
        ("duckdb", "x.list_transform(e -> e + id).len()", "a.id a.x"),
        ("duckdb", "main.upper(x)", "a.x"),
        ("postgres", "id.f(x)", "a.x"),
    ],
)
def test_a_method_reads_what_it_is_called_on(dialect, result, sources):
    imported = Imported(dialect, f"{AB} CREATE VIEW v AS SELECT {result} AS r FROM a")
    assert (imported.sources(), imported.messages()) == ({"v.r": sources}, [])


def test_oracles_xml():
    view = (
        "CREATE VIEW v AS SELECT t.x.getStringVal() p, XMLELEMENT(e, id).getClobVal() q, x.f(id) r FROM a t"
    )
    imported = Imported("oracle", AB + view)
    assert (imported.sources(), imported.messages()) == ({"V.P": "A.X", "V.Q": "A.ID", "V.R": "A.ID"}, [])


def test_a_column_named_stdin_starts_no_rows():
    imported = Imported("postgres", "COPY e (stdin) FROM '/x';" + AB)
    assert list(imported.tables()) == ["a", "b"]


def test_a_statement_of_nothing_but_a_hint_is_left_out():
    imported = Imported("postgres", "WITH (TABLOCK);" + AB)
    assert list(imported.tables()) == ["a", "b"]
    assert imported.messages() == ["1: this statement is left out: an expression is missing"]


@pytest.mark.parametrize(
    "update",
    [
        "UPDATE b FROM a SET y = a.x WHERE b.id = a.id",
        "UPD b FROM s.a SET y = s.a.x WHERE b.id = a.id",
        "UPDATE t FROM b t, a SET y = x WHERE t.id = a.id",
        "UPDATE b FROM a AS f SET y = f.x WHERE b.id = f.id",
    ],
)
def test_teradata_updates_from_a_table_with_or_without_an_alias(update):
    assert Imported("teradata", AB + update).sources() == {"b.y": "a.x"}


@pytest.mark.parametrize(
    "read", ["STREAM(a)", "stream a", "STREAM(s.a) AS t", "b JOIN STREAM s.a USING (id)"]
)
def test_a_stream_of_databricks_is_its_table(read):
    script = f"{AB} CREATE OR REFRESH STREAMING TABLE n AS SELECT x FROM {read}"
    assert Imported("databricks", script).sources() == {"n.x": "a.x"}


@pytest.mark.parametrize("function", ["json_to_record", "jsonb_to_recordset"])
def test_a_record_from_json_has_just_the_columns_of_its_alias(function):
    imported = Imported("postgres", f"{AB} CREATE VIEW v AS SELECT r.* FROM a, {function}(x) AS r(m int)")
    assert (imported.sources(), imported.messages()) == ({"v.m": "a.x"}, [])


@pytest.mark.parametrize(
    ("dialect", "item"),
    [
        ("tsql", "CROSS APPLY dbo.parts(a.x)"),
        ("tsql", "OUTER APPLY d.dbo.parts(a.x)"),
        ("postgres", ", LATERAL s.parts(a.x)"),
        ("snowflake", ", TABLE(s.parts(a.x))"),
    ],
)
def test_an_unknown_table_function_is_reported_also_with_its_schema(dialect, item):
    (message,) = Imported(dialect, AB, f"CREATE VIEW v AS SELECT f.q FROM a {item} f").messages()
    assert message.lower().endswith("parts` reads is not known")


@pytest.mark.parametrize(
    ("dialect", "query", "sources", "filters"),
    [
        ("bigquery", "SELECT rank() OVER (ORDER BY x) rownum FROM a QUALIFY rownum = 1", "a.x", "a.x"),
        ("bigquery", "SELECT s.rowid FROM (SELECT struct(x AS rowid) s FROM a)", "a.x", ""),
        ("spark", "SELECT y FROM (SELECT x AS rowid, rowid + 1 AS y FROM a)", "a.x", ""),
        ("tsql", "SELECT RowId + n.RowNum + n.NextVal AS z FROM n", "n.NextVal n.RowId n.RowNum", ""),
        (
            "tsql",
            "SELECT (SELECT y FROM b WHERE id = r.rowid) z FROM (SELECT x rowid FROM a) r",
            "b.y",
            "a.x b.id",
        ),
        (
            "sqlite",
            "SELECT (SELECT y FROM b WHERE id = r.rowid) z FROM (SELECT x rowid FROM a) r",
            "b.y",
            "a.x b.id",
        ),
        ("sqlite", "SELECT rowid + n.rowid AS z FROM n", "", ""),
        ("netezza", "SELECT rowid AS z FROM n", "", ""),
        ("oracle", "SELECT x.NEXTVAL + ROWNUM AS z FROM a, n WHERE n.ROWID > 0", "", ""),
    ],
)
def test_a_name_may_be_that_of_a_pseudo_column(dialect, query, sources, filters):
    imported = Imported(dialect, AB, f"CREATE VIEW v AS {query}")
    found = ["".join(imported.sources(kind).values()) for kind in ("DIRECT", "FILTER")]
    assert (found, imported.messages()) == ([sources, filters], [])


@pytest.mark.parametrize(
    ("dialect", "branch", "wanted"),
    [
        ("tsql", "NOT MATCHED THEN INSERT DEFAULT VALUES", {}),
        ("postgres", "NOT MATCHED THEN INSERT DEFAULT VALUES", {}),
        ("duckdb", "NOT MATCHED THEN INSERT BY NAME", {"a.id": "b.id", "a.x": "b.y"}),
        ("duckdb", "NOT MATCHED THEN INSERT BY POSITION", {"a.id": "b.y", "a.x": "b.id"}),
        ("databricks", "NOT MATCHED THEN INSERT * EXCEPT (id)", {"a.x": "b.y"}),
        ("databricks", "MATCHED THEN UPDATE SET * EXCEPT (id)", {"a.x": "b.y"}),
    ],
)
def test_a_branch_of_a_merge_that_lists_no_values(dialect, branch, wanted):
    merge = f"MERGE INTO a USING (SELECT y AS x, id FROM b) n ON a.id = n.id WHEN {branch};"
    imported = Imported(dialect, AB, merge)
    assert (imported.sources(), imported.messages()) == (wanted, [])


@pytest.mark.parametrize(
    "keys", ["ROLLUP (1, 2)", "CUBE (1, x)", "GROUPING SETS ((1), (1, 2), ())", "(1, 2)"]
)
def test_a_position_in_a_group_of_keys_is_a_filter(keys):
    imported = Imported("postgres", AB, f"CREATE VIEW v AS SELECT id, x, count(*) n FROM a GROUP BY {keys}")
    assert imported.sources("FILTER")["v.n"] == "a.id a.x"


@pytest.mark.parametrize(
    ("dialect", "rows"),
    [
        ("postgres", "(id, value) TABLE a"),
        ("duckdb", "(id, value) FROM a"),
        ("duckdb", "FROM a WHERE id IN (VALUES (1))"),
        ("teradata", "VALUES ((SEL id FROM a), (SEL x FROM a))"),
    ],
)
def test_a_query_without_select_is_not_taken_for_rows_of_data(dialect, rows):
    imported = Imported(dialect, AB, f"CREATE TABLE kv (id INT, value INT); INSERT INTO kv {rows}")
    assert sorted(imported.sources().values()) == ["a.id", "a.x"]


@pytest.mark.parametrize(("limit", "wanted"), [("LIMIT 1", {"a.x": "a.id"}), ("", {})])
def test_the_order_of_an_update_with_a_limit_is_a_filter(limit, wanted):
    assert Imported("mysql", AB, f"UPDATE a SET x = 1 ORDER BY id {limit}").sources("FILTER") == wanted


@pytest.mark.parametrize(
    "made", ["TABLE v (p, q) AS TABLE a", "TABLE v (p, q) AS (TABLE a)", "VIEW v (p, q) AS TABLE a"]
)
def test_a_list_renames_the_columns_of_a_whole_table(made):
    imported = Imported("postgres", AB, f"CREATE {made}")
    assert (imported.tables()["v"], imported.sources()) == ("p q", {"v.p": "a.id", "v.q": "a.x"})


@pytest.mark.parametrize("rest", ["TABLE a", "(z INT) TABLE a", "(z INT) (TABLE a)"])
def test_mysql_makes_a_table_from_a_whole_table_without_as(rest):
    assert Imported("mysql", AB, f"CREATE TABLE v {rest}").sources() == {"v.id": "a.id", "v.x": "a.x"}


def test_a_union_by_name_keeps_results_that_have_no_name():
    query = "SELECT id, x + 1 FROM a UNION ALL BY NAME SELECT y + 1, id FROM b"
    found = Imported("duckdb", AB, f"CREATE VIEW v AS {query}").sources()
    assert found == {"v.id": "a.id b.id", "v._col2": "a.x", "v._col3": "b.y"}


@pytest.mark.parametrize(
    ("dialect", "change", "column"),
    [
        ("postgres", "UPDATE n SET addr.city = b.y FROM b", "n.addr"),
        ("postgres", "UPDATE n SET addr.lines[1] = b.y FROM b", "n.addr"),
        ("postgres", "UPDATE n SET (addr.city, k) = (b.y, 1) FROM b", "n.addr"),
        ("bigquery", "UPDATE n SET addr.city = b.y, addr.zip = b.y FROM b WHERE true", "n.addr"),
        ("spark", "MERGE INTO n t USING b ON true WHEN MATCHED THEN UPDATE SET t.addr.city = b.y", "n.addr"),
        ("oracle", "UPDATE n t SET t.addr.city = (SELECT y FROM b)", "n.addr"),
        ("oracle", "UPDATE n SET s.n.city = (SELECT y FROM b)", "n.city"),
        ("tsql", "UPDATE n SET n.city = b.y FROM n t, b", "n.city"),
    ],
)
def test_a_field_that_is_set_belongs_to_its_column_in_a_table_that_is_not_defined(dialect, change, column):
    found = Imported(dialect, AB, change).sources()
    assert {target.lower(): source.lower() for target, source in found.items()} == {column: "b.y"}


@pytest.mark.parametrize("subscript", ["[b.id]", "[1:b.id]", "[1][b.id]"])
def test_the_subscript_of_an_element_that_is_set_is_a_filter(subscript):
    imported = Imported("postgres", AB, f"UPDATE a SET x{subscript} = b.y FROM b")
    assert (imported.sources(), imported.sources("FILTER")) == ({"a.x": "b.y"}, {"a.x": "b.id"})


@pytest.mark.parametrize(
    ("query", "sources", "filters"),
    [
        ("TABLE s.a UNION ALL TABLE b", "a.x b.y", None),
        ("TABLE ONLY a", "a.x", None),
        ("TABLE a ORDER BY id LIMIT 1", "a.x", "a.id"),
    ],
)
def test_a_query_may_go_on_after_a_whole_table(query, sources, filters):
    imported = Imported("postgres", AB, f"CREATE TABLE v AS {query}")
    assert (imported.sources()["v.x"], imported.sources("FILTER").get("v.x")) == (sources, filters)
    assert not imported.findings


def test_a_union_by_name_lines_up_results_that_are_written_alike():
    query = "SELECT x, max(id) FROM a GROUP BY x UNION ALL BY NAME SELECT MAX(id), y AS x FROM b GROUP BY y"
    imported = Imported("duckdb", AB, f"CREATE VIEW v (p, q) AS {query}")
    assert (imported.sources(), imported.messages()) == ({"v.p": "a.x b.y", "v.q": "a.id b.id"}, [])


def test_a_number_in_a_group_of_keys_is_a_constant_in_oracle():
    query = "SELECT sum(x) n FROM a GROUP BY GROUPING SETS ((1, id), (2))"
    assert Imported("oracle", AB, f"CREATE VIEW v AS {query}").sources("FILTER") == {"V.N": "A.ID"}


def test_a_column_of_another_table_does_not_hide_a_qualified_pseudo_column():
    source = "(SELECT a.rowid, b.y FROM a JOIN b ON a.id = b.id) q"
    change = f"MERGE INTO a USING {source} ON (a.rowid = q.rowid) WHEN MATCHED THEN UPDATE SET x = q.y"
    imported = Imported("oracle", AB, change)
    assert (imported.sources(), imported.messages()) == ({"A.X": "B.Y"}, [])


def test_tsql_may_qualify_a_set_column_by_a_table_that_has_an_alias():
    table = "CREATE TABLE country (country INT, code INT)"
    change = "UPDATE country SET country.code = a.x FROM country c JOIN a ON a.id = c.country"
    assert Imported("tsql", AB, table, change).sources() == {"country.code": "a.x"}


@pytest.mark.parametrize(
    ("dialect", "query", "filters"),
    [
        ("sqlite", "SELECT x FROM a WHERE id IN ids", "a.id ids.k"),
        ("clickhouse", "SELECT x FROM a WHERE id GLOBAL NOT IN s.ids", "a.id ids.k"),
        ("clickhouse", "WITH c AS (SELECT y FROM b) SELECT x FROM a WHERE id IN c", "a.id b.y"),
        ("clickhouse", "SELECT x FROM (SELECT *, (1, 2) AS pair FROM a) WHERE id IN pair", "a.id"),
        ("clickhouse", "SELECT x FROM a WHERE 1 IN (id)", "a.id"),
    ],
)
def test_a_table_may_stand_after_in(dialect, query, filters):
    imported = Imported(dialect, AB, f"CREATE VIEW v AS {query}; CREATE TABLE ids (k INT)")
    assert (imported.sources("FILTER"), imported.messages()) == ({"v.x": filters}, [])
