"""`annotate`. Each `expect` also runs in the other syntax."""

from pathlib import Path

import pytest

from tests.support.expectations import attribute_lines, expect
from tests.support.memory import compile_files

DB = "resource db {\nlevels = [Table, Column]\nt (a { attributes = { Owner = crm } })\n%s\n}\n"
SQL = {
    "lineagec.yaml": "inputs:\n  - {sql: t.sql, dialect: postgres, into: /PostgreSQL/h/d/s}\n",
    "t.sql": "create table t (a int);\ncomment on table t is 'old';",
}


def test_it_reaches_what_copy_like_and_via_made():
    source = (
        DB % "kept\ntwin { like = db/t }\njob"
        + """
        db/t -> db/kept via db/job by copy
        annotate db/kept/a { description = copied }
        annotate db/job/kept.a { description = step }
        annotate db/t/a { attributes = { PII = yes } }
        annotate db/t/a { attributes = { PII = yes, Owner = crm } }
        annotate db/twin/a { attributes = { Owner = sales } }
    """
    )
    attributes = """
        /db/kept/a: DESCRIPTION=copied
        /db/job/kept.a: DESCRIPTION=step
        /db/t/a: Owner=crm
        /db/t/a: PII=yes
        /db/twin/a: Owner=sales
        /db/twin/a: PII=yes
    """
    expect({"m.lineage": source}, attributes=attributes)


@pytest.mark.parametrize(
    "lines",
    [
        "annotate db/t/b { description = x }  # expect: unknown-node",
        "annotate db { description = x }  # expect: invalid-value",
        "annotate db/t { logic = x }  # expect: unknown-key",
        "annotate db/t/a { attributes = { Owner = sales } }  # expect: conflicting-declaration",
        "annotate db/t {description = x}\nannotate db/t {description = y}  # expect: conflicting-declaration",
    ],
)
def test_mistakes(lines):
    expect({"m.lineage": DB % "" + lines})


def test_it_overrides_an_input():
    assert "/PostgreSQL/h/d/s/t: DESCRIPTION=old" in attribute_lines(compile_files(SQL).graph)
    compilation = compile_files(SQL | {"m.lineage": "annotate /PostgreSQL/h/d/s/t { description = new }"})
    assert compilation.findings == []
    assert "/PostgreSQL/h/d/s/t: DESCRIPTION=new" in attribute_lines(compilation.graph)


@pytest.mark.parametrize("flow", ["annotate -> db/u", "annotate  -direct-> db/u", "annotate , db/v -> db/u"])
def test_annotate_is_still_a_name(flow):
    source = DB % "annotate as annotate (a)\nu (a)\nv (b)" + flow
    expect({"m.lineage": source}, edges="/db/annotate/a -> /db/u/a")


def test_mv_and_fmt_keep_it_in_both_syntaxes(workspace):
    files = {
        "m.lineage": DB % "" + "annotate   db/t/a {description = x}",
        "n.lineage.yaml": "annotate:\n    db/t: {description: y}",
    }
    assert workspace.write(files).run("mv", "db/t", "u").exit_code == 0
    assert workspace.run("fmt").exit_code == 0
    assert Path("m.lineage").read_text().endswith("\nannotate db/u/a { description = x }\n")
    assert Path("n.lineage.yaml").read_text() == "annotate:\n  db/u: {description: y}\n"


@pytest.mark.parametrize("declared", ["h/d/s", "h/d/s/t (a)"])
@pytest.mark.parametrize("node", ["t", "t/a"])
def test_mv_refuses_what_an_input_defines(workspace, node, declared):
    workspace.write(SQL | {"m.lineage": f"resource PostgreSQL {{ {declared} }}"})
    result = workspace.run("mv", f"/PostgreSQL/h/d/s/{node}", "z")
    assert result.exit_code == 2
    assert "an input defines it, at t.sql:1" in result.stderr


def test_mv_keeps_the_home_of_an_input(workspace):
    workspace.write(SQL | {"m.lineage": "resource PostgreSQL { h/d/s }"})
    assert workspace.run("mv", "/PostgreSQL/h", "host").exit_code == 0
    assert "into: /PostgreSQL/host/d/s}" in Path("lineagec.yaml").read_text()
