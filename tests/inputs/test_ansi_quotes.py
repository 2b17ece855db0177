"""MySQL scripts that set the mode in which "a" is a name."""

import pytest

import lineagec

SETTINGS = "inputs:\n  - {sql: a.sql, dialect: mysql, into: /MySQL/h/d}\n"
DUMP = "/*!50003 SET @saved = @@sql_mode */; /*!50003 SET sql_mode = 'ANSI_QUOTES' */;"


@pytest.mark.parametrize(
    ("before", "is_name"),
    [
        ("", False),
        ("SET sql_mode = 'ANSI_QUOTES';", True),
        ('SET SESSION sql_mode = "ANSI";', True),
        ("SET @@session.sql_mode := CONCAT(@@sql_mode, ',ANSI_QUOTES');", True),
        ("/*!40101 SET @OLD_SQL_MODE=@@SQL_MODE, SQL_MODE='NO_AUTO_VALUE_ON_ZERO,ANSI' */;", True),
        ("SET sql_mode = ORACLE; SET sql_mode = CONCAT(@@sql_mode, ',NO_ZERO_DATE');", True),
        ("\nDELIMITER $$\nSET sql_mode = 'ANSI'$$\nDELIMITER ;", True),
        (DUMP, True),
        (f"{DUMP} /*!50003 SET sql_mode = @saved */;", False),
        ("SET sql_mode = 'ANSI'; SET sql_mode = 'TRADITIONAL';", False),
        ("SET sql_mode = 'ANSI_QUOTES'; SET sql_mode = REPLACE(@@sql_mode, 'ANSI_QUOTES', '');", False),
        ("SET @old_sql_mode = 'ANSI'; -- SET sql_mode = 'ANSI'", False),
    ],
)
def test_double_quotes_follow_the_mode(workspace, before, is_name):
    script = f'CREATE TABLE t (a int); {before}\nCREATE VIEW v AS SELECT "a" AS b FROM t;'
    workspace.write({"lineagec.yaml": SETTINGS, "a.sql": script})
    edges = [(edge.source.name, edge.target.name) for edge in lineagec.load(".").edges]
    assert edges == ([("a", "b")] if is_name else [])
