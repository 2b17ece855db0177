import pytest

from lineagec.analysis.drift.datatypes import is_same_datatype


@pytest.mark.parametrize(
    ("technology", "ours", "theirs"),
    [
        ("Custom Database", "int", "INTEGER"),
        ("Custom Database", "decimal(9, 0)", "NUMERIC (9)"),
        ("PostgreSQL", "varchar(5)[]", "character varying(5) ARRAY"),
        ("PostgreSQL", "timestamptz(3)", "timestamp(3) with time zone"),
        ("PostgreSQL", "float(10)", "float4"),
        ("PostgreSQL", "float(10)[]", "real[]"),
        ("PostgreSQL", "rating", 'public."rating"'),
        ("MySQL", "VARCHAR(40) BINARY", "varchar(40)"),
        ("MySQL", "bool", "tinyint(1)"),
        ("MySQL", "int unsigned", "int(10) unsigned zerofill"),
        ("MSSQL", "float(53)", "double precision"),
        ("MSSQL", "datetime2", "DATETIME2(7)"),
        ("Oracle", "varchar(20)", "VARCHAR2(20 CHAR)"),
        ("Oracle", "int", "NUMBER(*,0)"),
        ("Oracle", "numeric(5,2)", "NUMBER(5, 2)"),
        ("Snowflake", "int", "NUMBER(38,0)"),
        ("Snowflake", "string", "VARCHAR(16777216)"),
        ("BigQuery", "int", "INT64"),
    ],
)
def test_two_names_of_one_type_are_the_same(technology, ours, theirs):
    assert is_same_datatype(ours, theirs, technology)


@pytest.mark.parametrize(
    ("technology", "ours", "theirs"),
    [
        ("PostgreSQL", "int", "bigint"),
        ("PostgreSQL", "int", "int[]"),
        ("PostgreSQL", "text", "varchar"),
        ("PostgreSQL", "varchar", "varchar(20)"),
        ("PostgreSQL", "numeric(9,2)", "numeric(9,3)"),
        ("PostgreSQL", "timestamp", "timestamptz"),
        ("PostgreSQL", "float", "real"),
        ("PostgreSQL", "float(10)[]", "real"),
        ("MySQL", "int", "int unsigned"),
        ("MySQL", "float", "real"),
        ("MySQL", "enum('a b')", "enum('ab')"),
        ("MSSQL", "varchar(5)", "nvarchar(5)"),
    ],
)
def test_other_types_differ(technology, ours, theirs):
    assert not is_same_datatype(ours, theirs, technology)


@pytest.mark.parametrize(
    ("ours", "theirs", "same"),
    [
        ("varchar(20)", "string", True),
        ("bigint", "long", True),
        ("numeric(9,2)", "numeric", True),
        ("int[]", "ARRAY", True),
        ("numeric(9,2)", "decimal(9,3)", False),
        ("int", "long", False),
        ("date", "string", False),
    ],
)
def test_a_tool_may_drop_sizes_and_use_its_own_names(ours, theirs, same):
    assert is_same_datatype(ours, theirs, "PostgreSQL", exactly=False) is same
