"""Random files of a small warehouse. Each makes one table from earlier ones, and some have mistakes."""

DIALECTS = ("postgres", "tsql")
FILES = 9
COLUMNS = ["a", "b", "c", "d"]
_TABLES = 2
"""The first files define plain tables, and the one after them a function."""

_EVERYWHERE = [
    "CREATE VIEW {own} AS SELECT * FROM {one} WHERE {column} > 0",
    "CREATE VIEW {own} ({names}) AS SELECT {results} {join}",
    "CREATE VIEW {own} AS WITH q AS (SELECT {named} {join}) SELECT * FROM q UNION SELECT * FROM q",
    "DROP VIEW IF EXISTS {own};\nCREATE VIEW {own} AS SELECT {named} {join}",
    "SELECT {named} INTO {own} {join};\nALTER TABLE {own} DROP COLUMN {last}",
    "SELECT {named} INTO w {join};\nSELECT * INTO {own} FROM w;\nDROP TABLE w",
    "{table};\nINSERT INTO {own} SELECT {named} {join}",
    "{table};\nUPDATE {own} SET {first} = o.{column} FROM {one} o",
    "{table};\nDELETE FROM {own} WHERE {first} IN (SELECT {column} FROM {one})",
    "{table};\nMERGE INTO {own} m USING {one} o ON m.{first} = o.{column}\n"
    "WHEN MATCHED THEN UPDATE SET {last} = (SELECT max(a) FROM t0 WHERE b > 0)\n"
    "WHEN NOT MATCHED THEN INSERT ({first}) VALUES (o.{column})",
    "CREATE VIEW {own} AS SELECT s.f({column}) AS a, 1 AS b, 2 AS c, 3 AS d FROM {one}",
    "{table};\nINSERT INTO {own} ({first}) SELECT {column} FROM undefined;\nSELEKT 1",
    "-- lineagec: ignore[unresolved-lineage]\nCREATE VIEW {own} AS SELECT {named}, l.absent {join}",
]
_FORMS = {
    "postgres": [
        "CREATE TEMP TABLE p AS SELECT {named} {join};\nCREATE TABLE {own} AS SELECT * FROM p",
        "SET search_path TO o;\nCREATE VIEW s.{own} AS SELECT * FROM s.{one}",
        "{table};\nCREATE PROCEDURE p{own}() AS $$ BEGIN INSERT INTO {own} SELECT {results} {join}; END $$"
        " LANGUAGE plpgsql",
        "CREATE PROCEDURE p{own}() AS $$ BEGIN CREATE TABLE {own} AS SELECT {named} {join}; END $$"
        " LANGUAGE plpgsql",
    ],
    "tsql": [
        "SELECT {named} INTO #p {join};\nSELECT * INTO {own} FROM #p",
        "{table};\nGO\nCREATE PROCEDURE p{own} AS INSERT INTO {own} SELECT {results} {join}",
        "{table};\nDECLARE @v int = (SELECT max({column}) FROM {one});\n"
        "IF @v > 0 INSERT INTO {own} ({first}) SELECT a + @v FROM t0",
    ],
}
_FUNCTIONS = {
    "postgres": "CREATE FUNCTION s.f(n int) RETURNS int AS $$ SELECT n + {column} FROM t0 $$ LANGUAGE sql",
    "tsql": "CREATE FUNCTION s.f(@n int) RETURNS int AS BEGIN RETURN (SELECT @n + {column} FROM t0) END",
}
_MIGRATIONS = ["", "", ";\nALTER TABLE {own} ADD e int", ";\nALTER TABLE {own} DROP COLUMN {last}"]


def file(number, dialect, rng):
    """Return its name and its text."""

    def column():
        return rng.choice(COLUMNS)

    earlier = [f"t{each}" for each in range(max(number, 1)) if each != _TABLES]
    one, other, own = rng.choice(earlier), rng.choice(earlier), f"t{number}"
    names = rng.sample(COLUMNS, rng.choice([3, 4, 4, 4, 4]))
    results = [rng.choice([f"l.{column()}", f"l.{column()} + r.{column()}", "1"]) for _ in names]
    if number < _TABLES:
        form = "{table}" + rng.choice(_MIGRATIONS)
    elif number == _TABLES:
        form = rng.choice(["", _FUNCTIONS[dialect], _FUNCTIONS[dialect], "ALTER TABLE t0 ADD f int"])
    else:
        form = rng.choice([*_EVERYWHERE, *_FORMS[dialect]])
    text = form.format(
        own=own,
        one=one,
        column=column(),
        first=names[0],
        last=names[-1],
        names=", ".join(names),
        results=", ".join(results),
        named=",\n".join(f"{result} AS {name}" for result, name in zip(results, names, strict=True)),
        join=f"FROM {one} l\nJOIN {other} r ON l.{column()} = r.{column()}",
        table=f"CREATE TABLE {own} ({', '.join(f'{name} int' for name in names)})",
    )
    return f"sql/V{number}__step.sql", "\n" * rng.randrange(2) + text
