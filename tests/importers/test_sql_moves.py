"""Statements that move or remove rows: deletes, changes within WITH, loads, exports and partitions."""

import pytest

from tests.support.sql_imports import Imported

TABLES = "CREATE TABLE a (id int, x int); CREATE TABLE b (id int, x int); CREATE TABLE c (k int);"
A_TO_B = {"b.id": "a.id", "b.x": "a.x"}


def lineage(dialect, script, kind="DIRECT"):
    imported = Imported(dialect, TABLES, script)
    assert imported.messages() == []
    return {target.lower(): sources.lower() for target, sources in imported.sources(kind).items()}


@pytest.mark.parametrize(
    ("dialect", "statement"),
    [
        ("postgres", "DELETE FROM a WHERE EXISTS (SELECT 1 FROM c WHERE k = a.id)"),
        ("postgres", "DELETE FROM ONLY a AS t USING c WHERE k = t.id"),
        ("postgres", "WITH w AS (SELECT k FROM c) DELETE FROM a USING w WHERE k = id"),
        ("postgres", "MERGE INTO a USING c ON k = id WHEN MATCHED THEN DELETE"),
        ("mysql", "DELETE t FROM a t JOIN c ON k = t.id"),
        ("mysql", "DELETE LOW_PRIORITY a.* FROM c, a WHERE k = id"),
        ("mysql", "DELETE FROM a USING c JOIN a ON k = id"),
        ("tsql", "DELETE TOP (5) FROM a FROM a t JOIN c ON k = t.id"),
        ("tsql", "DELETE a FROM c WHERE k = a.id"),
        ("tsql", "MERGE a USING c ON k = id WHEN NOT MATCHED BY SOURCE THEN DELETE;"),
        ("oracle", "DELETE a WHERE id IN (SELECT k FROM c)"),
        ("bigquery", "DELETE a t WHERE t.id NOT IN (SELECT k FROM c)"),
        ("snowflake", "DELETE FROM a USING (SELECT k FROM c) w WHERE w.k = id"),
        ("teradata", "DEL FROM a WHERE id IN (SEL k FROM c)"),
        ("clickhouse", "ALTER TABLE a DELETE WHERE id IN (SELECT k FROM c)"),
    ],
)
def test_a_table_that_decides_a_delete_is_a_filter(dialect, statement):
    assert lineage(dialect, statement, "FILTER") == {"a.id": "c.k", "a.x": "a.id c.k"}
    assert lineage(dialect, statement) == {}


def test_a_delete_filters_the_columns_that_are_named_later():
    script = "DELETE FROM t WHERE 1 IN (SELECT k FROM c); INSERT INTO t (p) SELECT x FROM a"
    assert lineage("postgres", script, "FILTER") == {"t.p": "c.k"}


@pytest.mark.parametrize(
    ("dialect", "script", "wanted"),
    [
        ("postgres", "WITH m AS (DELETE FROM a RETURNING *) INSERT INTO b SELECT * FROM m", A_TO_B),
        ("postgres", "WITH m AS (DELETE FROM a RETURNING *) INSERT INTO b TABLE m", A_TO_B),
        (
            "postgres",
            "WITH w AS (SELECT k FROM c), m (n) AS (UPDATE a SET x = k FROM w RETURNING a.id + 1)"
            " UPDATE b SET x = n FROM m",
            {"a.x": "c.k", "b.x": "a.id"},
        ),
        (
            "postgres",
            "WITH m AS (INSERT INTO a (x) SELECT k FROM c RETURNING id) INSERT INTO b (id) SELECT id FROM m",
            {"a.x": "c.k", "b.id": "a.id"},
        ),
        (
            "postgres",
            "CREATE TABLE t AS WITH m AS (DELETE FROM c RETURNING k) SELECT * FROM m",
            {"t.k": "c.k"},
        ),
        ("tsql", "DELETE FROM a OUTPUT deleted.id, deleted.x INTO b", A_TO_B),
        ("tsql", "DELETE a OUTPUT deleted.* INTO s.b WHERE x > 0", A_TO_B),
        (
            "tsql",
            "INSERT a (x) OUTPUT inserted.id INTO b (id) SELECT k FROM c",
            {"a.x": "c.k", "b.id": "a.id"},
        ),
        ("tsql", "INSERT a (x) OUTPUT inserted.id INTO b (id) VALUES (1)", {"b.id": "a.id"}),
        (
            "tsql",
            "UPDATE a SET x = 0 OUTPUT deleted.x, c.k INTO b (x, id) FROM c",
            {"b.x": "a.x", "b.id": "c.k"},
        ),
        (
            "tsql",
            "MERGE a USING c ON k = id WHEN MATCHED THEN UPDATE SET x = 0 OUTPUT $action, c.k INTO b;",
            {"b.x": "c.k"},
        ),
        (
            "hive",
            "FROM a JOIN c ON k = id INSERT INTO TABLE b SELECT id, x WHERE x > 0"
            " INSERT OVERWRITE TABLE c SELECT x",
            A_TO_B | {"c.k": "a.x"},
        ),
        ("spark", "FROM (SELECT x FROM a) t INSERT INTO c SELECT t.x", {"c.k": "a.x"}),
        ("oracle", "INSERT ALL INTO b INTO c VALUES (x) SELECT id, x FROM a", A_TO_B | {"c.k": "a.x"}),
        (
            "snowflake",
            "INSERT OVERWRITE ALL INTO b INTO c VALUES (x) SELECT id, x FROM a",
            A_TO_B | {"c.k": "a.x"},
        ),
        (
            "clickhouse",
            "CREATE MATERIALIZED VIEW m TO s.b AS SELECT x, id FROM a",
            {"m.id": "a.id", "m.x": "a.x", "b.id": "m.id", "b.x": "m.x"},
        ),
        (
            "clickhouse",
            "CREATE MATERIALIZED VIEW m ON CLUSTER z TO b (x Int8) AS SELECT k AS x FROM c",
            {"m.x": "c.k", "b.x": "m.x"},
        ),
        ("clickhouse", "CREATE MATERIALIZED VIEW m TO b AS SELECT x FROM a; DROP VIEW m", {}),
        ("clickhouse", "ALTER TABLE b REPLACE PARTITION 1 FROM a", A_TO_B),
        ("clickhouse", "ALTER TABLE a MOVE PARTITION 1 TO TABLE b", A_TO_B),
        ("redshift", "ALTER TABLE b APPEND FROM a", A_TO_B),
        ("tsql", "ALTER TABLE [s].[a] SWITCH PARTITION 1 TO b PARTITION 1", A_TO_B),
        ("postgres", "ALTER TABLE ONLY s.b ATTACH PARTITION s.a FOR VALUES FROM (1) TO (2)", A_TO_B),
        (
            "oracle",
            "INSERT INTO a (x) SELECT k FROM c; ALTER TABLE b EXCHANGE PARTITION p WITH TABLE a",
            A_TO_B | {"a.x": "c.k"},
        ),
        (
            "oracle",
            "ALTER TABLE b EXCHANGE PARTITION p WITH TABLE a",
            A_TO_B | {"a.id": "b.id", "a.x": "b.x"},
        ),
    ],
)
def test_rows_are_followed_to_where_they_go(dialect, script, wanted):
    assert lineage(dialect, script) == wanted


def files(dialect, script):
    imported = Imported(dialect, TABLES, script)
    assert imported.messages() == []
    edges = (
        f"{edge.source.path} > {edge.target.path}" for edge in imported.graph.edges if edge.type == "DIRECT"
    )
    return ", ".join(edges).replace("/DB/h/d/s/", "").replace("/Filesystem/", "").replace('"', "").lower()


@pytest.mark.parametrize(
    ("dialect", "script", "wanted"),
    [
        ("postgres", "COPY a (id) FROM '/in/f.csv' WITH (FORMAT csv)", "localhost/in/f.csv > a"),
        ("postgres", r"\copy a from in/f.csv csv header", "localhost/in/f.csv > a"),
        ("postgres", "COPY a TO '/out/f'; COPY b TO STDOUT", "a > localhost/out/f"),
        ("postgres", "COPY a (x) TO '/f'", "a/x > localhost/f/x"),
        (
            "postgres",
            "COPY (SELECT x AS n, id + 1 FROM a) TO '/f'",
            "a/x > localhost/f/n, a/id > localhost/f",
        ),
        ("postgres", "CREATE FOREIGN TABLE t (p int) SERVER z OPTIONS (filename '/f')", "localhost/f > t"),
        ("redshift", "COPY a FROM 's3://bk/in/' IAM_ROLE 'r' CSV", "bk/in > a"),
        ("redshift", "UNLOAD ('select x from a where id = ''1''') TO 's3://bk/o_' PARQUET", "a/x > bk/o_/x"),
        ("athena", "UNLOAD (SELECT x FROM a) TO 's3://bk' WITH (format = 'JSON')", "a/x > bk/*/x"),
        ("tsql", r"BULK INSERT s.a FROM '\\nas\in\f.csv'", "nas/in/f.csv > a"),
        (
            "tsql",
            "CREATE EXTERNAL DATA SOURCE z WITH (LOCATION = 's3://bk/in');"
            "BULK INSERT a FROM 'f' WITH (DATA_SOURCE = 'z')",
            "bk/in/f > a",
        ),
        ("tsql", "COPY INTO a FROM 'https://me:pw@host/f?sig=secret'", "https://host/f > a"),
        (
            "mysql",
            r"LOAD DATA LOCAL INFILE 'C:\\in\\f' REPLACE INTO TABLE a (id, x)",
            "localhost/c:/in/f > a",
        ),
        ("mysql", "SELECT x INTO OUTFILE '/f' FIELDS TERMINATED BY ',' FROM a", "a/x > localhost/f/x"),
        ("mysql", "SELECT x FROM a INTO OUTFILE '/f'", "a/x > localhost/f/x"),
        ("hive", "LOAD DATA INPATH 'hdfs://nn/f' OVERWRITE INTO TABLE a PARTITION (d=1)", "hdfs://nn/f > a"),
        ("hive", "INSERT OVERWRITE LOCAL DIRECTORY '/o' SELECT x FROM a", "a/x > localhost/o/x"),
        ("hive", "EXPORT TABLE a TO '/o'", "a > localhost/o"),
        (
            "hive",
            "CREATE EXTERNAL TABLE t (location string) STORED AS ORC LOCATION 's3a://bk/t/'",
            "bk/t > t",
        ),
        ("spark", "CREATE TABLE t USING csv OPTIONS (path '/f', header 'true')", "localhost/f > t"),
        ("spark", "CREATE TABLE t LOCATION '/o' AS SELECT k FROM c", "c/k > t/k, t > localhost/o"),
        ("trino", "CREATE TABLE t (p int) WITH (external_location = 's3://bk/t')", "bk/t > t"),
        ("databricks", "COPY INTO a FROM (SELECT _c0 FROM 's3://bk/f') FILEFORMAT = CSV", "bk/f > a"),
        (
            "snowflake",
            "COPY INTO a FROM @s.z/in/f.csv; CREATE STAGE z URL = 's3://bk/top/'",
            "bk/top/in/f.csv > a",
        ),
        ("snowflake", "COPY INTO a (id) FROM (SELECT t.$1 FROM @z t)", "h/@z > a"),
        ("snowflake", "CREATE PIPE p AUTO_INGEST = TRUE AS COPY INTO a FROM @z", "h/@z > a"),
        (
            "snowflake",
            "PUT file:///in/*.csv @%a; COPY INTO a FROM @%a",
            "localhost/in/*.csv > h/@%a, h/@%a > a",
        ),
        ("snowflake", "COPY INTO @~/o FROM (SELECT x FROM a) HEADER = TRUE", "a/x > h/@~/o/x"),
        ("snowflake", "COPY INTO 's3://bk/o' FROM a", "a > bk/o"),
        ("snowflake", "CREATE EXTERNAL TABLE t LOCATION = @z/t/ FILE_FORMAT = (TYPE = CSV)", "h/@z/t > t"),
        (
            "bigquery",
            "LOAD DATA OVERWRITE s.a FROM FILES (uris = ['gs://g/f', 'gs://g/e'])",
            "gs://g/f > a, gs://g/e > a",
        ),
        ("bigquery", "EXPORT DATA OPTIONS (uri = 'gs://g/*.csv') AS SELECT x FROM a", "a/x > gs://g/*.csv/x"),
        ("bigquery", "CREATE EXTERNAL TABLE t OPTIONS (format = 'CSV', uris = ['gs://g/f'])", "gs://g/f > t"),
        (
            "oracle",
            "CREATE DIRECTORY z AS '/in'; CREATE TABLE t (p int) ORGANIZATION EXTERNAL"
            " (TYPE oracle_loader DEFAULT DIRECTORY z LOCATION ('f', z:'e'))",
            "localhost/in/f > t, localhost/in/e > t",
        ),
        ("db2", "LOAD FROM /in/f.del OF DEL INSERT INTO a", "localhost/in/f.del > a"),
        ("db2", "EXPORT TO f.del OF DEL SELECT x FROM a", "a/x > localhost/f.del/x"),
        ("sqlite", ".import --csv in/f.csv a", "localhost/in/f.csv > a"),
        ("duckdb", "COPY a TO 'o.parquet' (FORMAT parquet)", "a > localhost/o.parquet"),
        ("clickhouse", "INSERT INTO a FROM INFILE 'f' FORMAT CSV", "localhost/f > a"),
        ("clickhouse", "INSERT INTO FUNCTION s3('s3://bk/o', 'CSV') SELECT x FROM a", "a/x > bk/o/x"),
        ("clickhouse", "CREATE TABLE t (p Int8) ENGINE = S3('s3://bk/f', 'key', 'secret')", "bk/f > t"),
    ],
)
def test_a_load_or_an_export_names_its_file(dialect, script, wanted):
    assert files(dialect, script) == wanted


def test_a_bucket_has_its_type():
    assert Imported("redshift", "COPY a FROM 's3://bk/f'").nodes["bk"].type == "Bucket"


@pytest.mark.parametrize(
    ("dialect", "statement"),
    [
        ("tsql", "BULK INSERT a FROM @file"),
        ("postgres", "COPY a FROM :'file'"),
        ("bigquery", "EXPORT DATA OPTIONS (uri = 'gs://g/' || name) AS SELECT x FROM a"),
    ],
)
def test_a_file_whose_name_is_computed_is_a_warning(dialect, statement):
    imported = Imported(dialect, TABLES + statement)
    assert imported.messages() == ["1: this statement is left out: the name of its file is not known"]
