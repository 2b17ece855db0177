"""In an input, messages speak of keys, and not of the options of `import`."""

import pytest

from tests.support.memory import compile_files

SQL = "sql: a.sql, dialect: postgres"
SHEET = "Source Table,Source Column,Target Table,Target Column"


@pytest.mark.parametrize(
    ("entry", "content", "words"),
    [
        (f"{SQL}, into: /PostgreSQL/h", "", "the key `into` must lead"),
        (
            f"{SQL}, into: /PostgreSQL/h/d/s",
            "set search_path = o; create table t (x int)",
            "the key `into` puts",
        ),
        ("sheet: a.csv", "Source Table,Source Column,Target Table,Feld\na,x,b,y", '{target_column: "Feld"}`'),
        ("sheet: a.csv", f"{SHEET},Extra\na,x,b,y,z", '`column: {ROLE: "HEADER"}`'),
        ("sheet: a.csv", f"{SHEET}\na,x,b,y\na,x,a,x", "the key `from` and the key `into`"),
        ("dbt: target/manifest.json", "", "`dbt docs generate` writes the manifest"),
    ],
)
def test_keys_are_named(entry, content, words):
    built = compile_files({"lineagec.yaml": f"inputs: [{{{entry}}}]", "a.sql": content, "a.csv": content})
    [said] = [f"{each.message} {each.hint}" for each in built.findings]
    assert words in said
    assert "--" not in said
