"""Shapes, as in shapes.py, of projects whose lineage is an input of SQL."""

from tests.benchmarks import sql
from tests.benchmarks.shapes import COLUMNS, SCHEMA, SETTINGS

NAMES = ", ".join(COLUMNS)


def script(statements):
    inputs = f"inputs: [{{sql: all.sql, dialect: postgres, into: {SCHEMA}}}]\n"
    return {"lineagec.yaml": SETTINGS + inputs, "all.sql": "".join(f"{each};\n" for each in statements)}


def table(name, columns=COLUMNS):
    return f"CREATE TABLE {name} ({', '.join(f'{column} int' for column in columns)})"


def tables(size):
    return [table(f"t{n}") for n in range(size)]


def load(source, target):
    return f"INSERT INTO {target} SELECT {NAMES} FROM {source}"


def procedure(name, statements, variables=()):
    declared = "".join(f"  {each} int;\n" for each in variables)
    body = "".join(f"  {each};\n" for each in statements)
    return f"CREATE PROCEDURE {name}() LANGUAGE plpgsql AS $$\nDECLARE\n{declared}BEGIN\n{body}END $$"


def views(size):
    """A file for each view, which joins two earlier ones. The tables among them are as many at any size."""
    files = {f"sql/t{n:05}.sql": sql.statement(n) for n in range(sql.TABLES + size)}
    return {"lineagec.yaml": sql.SETTINGS, **files}


def chain_of_views(size):
    """Each view reads the one that the script defines after it."""
    views = (f"CREATE VIEW t{n} AS SELECT * FROM t{n - 1}" for n in range(size - 1, 0, -1))
    return script([*views, table("t0")])


def sql_readers(size):
    return script([*tables(size), *(load("t0", f"t{n}") for n in range(1, size))])


def sql_writers(size):
    return script([*tables(size), *(load(f"t{n}", "t0") for n in range(1, size))])


def wide_view(size):
    columns = [f"status_{n}" for n in range(size)]
    results = ",\n".join(f"{name} + 1 AS {name}" for name in columns)
    return script([table("t0", columns), f"CREATE VIEW t1 AS SELECT {results} FROM t0"])


def wide_union(size):
    branches = "\nUNION ALL ".join(f"SELECT {NAMES} FROM t{n}" for n in range(size))
    return script([*tables(size), f"CREATE VIEW everything AS {branches}"])


def unreadable_statements(size):
    return script([*tables(size), *(f"INSERT INTO t{n} SELECT FROM FROM" for n in range(size))])


def long_routine(size):
    return script([*tables(size), procedure("nightly", (load(f"t{n - 1}", f"t{n}") for n in range(1, size)))])


def chain_of_variables(size):
    """Each variable is computed from the one before, and written to a table."""
    statements = ["SELECT status INTO v0 FROM t0"]
    for n in range(1, size):
        statements += [f"v{n} := v{n - 1}", f"INSERT INTO t{n} (status) VALUES (v{n})"]
    return script([*tables(size), procedure("nightly", statements, (f"v{n}" for n in range(size)))])


def called_routines(size):
    """One routine calls all the others, each of which calls the same one to write a log."""
    log = procedure("write_log", ["INSERT INTO t0 (id) VALUES (1)"])
    loads = (procedure(f"load{n}", [load(f"t{n - 1}", f"t{n}"), "CALL write_log()"]) for n in range(1, size))
    return script(
        [*tables(size), log, *loads, procedure("nightly", (f"CALL load{n}()" for n in range(1, size)))]
    )


def chain_of_ctes(size):
    ctes = ",\n".join(f"t{n} AS (SELECT {NAMES} FROM t{n - 1})" for n in range(1, size))
    return script([table("t0"), f"CREATE VIEW last AS WITH {ctes} SELECT * FROM t{size - 1}"])


def distinct_union(size):
    """Without ALL, every column of every branch filters each result."""
    branches = "\nUNION ".join(f"SELECT {NAMES} FROM t{n}" for n in range(size))
    return script([*tables(size), f"CREATE VIEW everything AS {branches}"])


def union_of_ctes(size):
    ctes = ",\n".join(f"t{n} AS (SELECT {NAMES} FROM t0)" for n in range(1, size))
    branches = "\nUNION ALL ".join(f"SELECT * FROM t{n}" for n in range(1, size))
    return script([table("t0"), f"CREATE VIEW everything AS WITH {ctes} {branches}"])


def added_columns(size):
    return script([table("t0"), *(f"ALTER TABLE t0 ADD status_{n} int" for n in range(size))])


def migrations(size):
    """One table gains a column in each step, which is filled and then takes the place of another."""
    statements = [table("t0")]
    for n in range(size):
        statements += [f"ALTER TABLE t0 ADD new_{n} int", f"UPDATE t0 SET new_{n} = id"]
        statements += ["ALTER TABLE t0 DROP status", f"ALTER TABLE t0 RENAME new_{n} TO status"]
    return script(statements)
