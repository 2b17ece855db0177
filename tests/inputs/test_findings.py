"""What a project with inputs is told: once, at the right place, and only where it applies."""

import json
from pathlib import Path

import pytest

from lineagec.model import limits
from lineagec.pipeline import compile_project
from lineagec.project.location import find_project
from tests.support.memory import codes, compile_files, edge_lines

SETTINGS = "inputs: [{sql: sql, dialect: postgres, into: /PostgreSQL/h/d/s}]\n"
TABLE = "create table t (x int, y int);\n"
VIEW = "create view v as select x from t;\n"
EDGE = "/PostgreSQL/h/d/s/t/x -> /PostgreSQL/h/d/s/v/x"
OUT = "resource Filesystem { h/o.csv as o (x) }\nalias s = /PostgreSQL/h/d/s\n"


def compiled(sql=TABLE + VIEW, source="", settings=SETTINGS, **options):
    return compile_files({"lineagec.yaml": settings, "sql/a.sql": sql, "a.lineage": source}, **options)


def places(built):
    return [(each.code, each.location.file, each.location.line) for each in built.findings]


def test_a_source_may_list_some_columns_of_a_defined_table():
    built = compiled(TABLE + "create view v as select * from t", "resource PostgreSQL { h/d/s/t (y) }")
    assert codes(built) == []
    assert EDGE in edge_lines(built.graph)


def test_listing_columns_in_another_order_does_not_change_what_sql_means():
    script = TABLE + "create table u (a int, b int); insert into u select * from t"
    built = compiled(script, "resource PostgreSQL {\n h/d/s/t (y, x)\n h/d/s/u (b) }")
    assert [line.replace("/PostgreSQL/h/d/s/", "") for line in edge_lines(built.graph)] == [
        "t/x -> u/a",
        "t/y -> u/b",
    ]


@pytest.mark.parametrize(
    "source",
    [
        "resource PostgreSQL { h/d/s/t (x, z) }",
        "resource PostgreSQL { h/d/s/v (z) }",
        "resource Filesystem { h/i.csv as i (x, y, z) }\ni -> /PostgreSQL/h/d/s/t by copy",
    ],
)
def test_a_further_column_is_an_error_with_both_places(source):
    [finding] = compiled(source=source).findings
    assert (finding.code, finding.location.file) == ("conflicting-declaration", "a.lineage")
    assert finding.related.file == "sql/a.sql"
    assert "`z`" in finding.message
    assert "annotate" in finding.hint


@pytest.mark.parametrize(
    "entry",
    [
        "{sql: slq, dialect: postgres, into: /PostgreSQL/h/d/s}",
        "{sql: sql/*.ddl, dialect: postgres, into: /PostgreSQL/h/d/s}",
        "{sql: [], dialect: postgres, into: /PostgreSQL/h/d/s}",
        "{sql: sql, dialect: postgress, into: /PostgreSQL/h/d/s}",
        "{sql: sql, dialect: postgres, into: /PostgreSQL/h/d/s, encoding: nonsense}",
        "{sql: sql, dialect: postgres, into: '/PostgreSQL/${nowhere}/d/s'}",
        "{sql: sql, dialect: postgres, into: /PostgreSQL/h/d/s, output: x}",
        "{sql: sql, dialect: postgres, into: /PostgreSQL/h/d/s, column: {logic: Rule}}",
        "{sql: sql, dialect: postgres}",
        "{sql: sql, dbt: sql}",
        "{dialect: postgres}",
        "{dbt: sql/a.sql}",
    ],
)
def test_one_mistake_in_an_entry_is_one_error(entry):
    built = compiled(source=OUT + "s/v -> o", settings=f"inputs:\n  - {entry}")
    assert [(each.severity, each.location.file) for each in built.findings] == [("error", "lineagec.yaml")]


def test_a_mistyped_name_is_one_error_with_the_inputs_name_as_a_hint():
    [finding] = compiled("create table orders (x int)", OUT + "s/ordres -> o").findings
    assert (finding.code, finding.hint) == ("unknown-node", "did you mean `orders`?")


def test_warnings_about_how_a_source_is_written_spare_an_input():
    script = TABLE + "create table u (a text, b int); create table idle (z int);\n"
    script += "insert into u (a) select x from t; insert into u (a) select x from t; update t set x = x + 1"
    assert codes(compiled(script)) == []


def test_they_still_apply_to_a_flow_into_an_inputs_table():
    assert codes(compiled(source=OUT + "o -> s/t")) == ["unmapped-column"]


BROKEN = "create view w as\nselect x\nfrom t where = 1"
UNRESOLVED = "create view w as\nselect x,\n  nope\nfrom t"


def test_an_unreadable_statement_costs_only_its_own_lineage():
    built = compiled(f"{TABLE}{BROKEN};\n{VIEW}")
    assert places(built) == [("unreadable-input", "sql/a.sql", 4)]
    assert edge_lines(built.graph) == [EDGE]


@pytest.mark.parametrize(
    ("statement", "code"), [(BROKEN, "unreadable-input"), (UNRESOLVED, "unresolved-lineage")]
)
@pytest.mark.parametrize("line", ["above", 0, 2, -1])
def test_a_comment_silences_its_statement_and_no_other(statement, code, line):
    lines, comment = f"{statement};".split("\n"), f"-- lineagec: ignore[{code}]"
    if line == "above":
        lines.insert(0, comment)
    else:
        lines[line] += f"  {comment}"
    silenced, other = "\n".join(lines) + "\n", statement.replace(" w ", " z ") + ";\n"
    for script, first in ((silenced + other, len(lines)), (other + silenced, 0)):
        assert places(compiled(TABLE + script)) == [(code, "sql/a.sql", first + 4)]


def test_a_comment_silences_only_the_code_that_it_names():
    assert codes(compiled(f"{TABLE}-- lineagec: ignore[unresolved-lineage]\n{BROKEN}")) == [
        "unreadable-input"
    ]


SHEET = "Source Table,Source Column,Target Table,Target Column\nt,x,v,x\n"
DATASETS = [{"namespace": "postgres://h", "name": f"d.s.{name}"} for name in "tv"]
EVENT = json.dumps({"job": {"namespace": "n", "name": "j"}, "inputs": DATASETS[:1], "outputs": DATASETS[1:]})
DATAHUB = """
    version: 1
    lineage:
      - entity: {name: d.s.v, type: dataset, platform: postgres}
        upstream: [{entity: {name: d.s.t, type: dataset, platform: postgres}}]
"""
READABLE = {
    "sql": ("sql: in, dialect: postgres, into: /PostgreSQL/h/d/s", "sql", TABLE + VIEW),
    "sheet": ("sheet: in", "csv", SHEET),
    "openlineage": ("openlineage: in", "json", EVENT),
    "datahub": ("datahub: in", "yml", DATAHUB),
}


@pytest.mark.parametrize("format", READABLE)
@pytest.mark.parametrize("content", [b"\xe9\xe9 {", b"x" * 2001], ids=["not-text", "too-large"])
def test_an_unreadable_file_costs_only_its_own_lineage(workspace, monkeypatch, format, content):
    entry, suffix, text = READABLE[format]
    monkeypatch.setattr(limits, "FILE_BYTES", 2000)
    workspace.write({"lineagec.yaml": f"inputs: [{{{entry}}}]", f"in/b.{suffix}": text})
    alone = edge_lines(compile_project(find_project()).graph)
    workspace.write({f"in/a.{suffix}": content})
    built = compile_project(find_project())
    assert places(built) == [("unreadable-input", f"in/a.{suffix}", 1)]
    assert edge_lines(built.graph) == alone != []


@pytest.mark.parametrize("format", ["sheet", "openlineage", "datahub"])
def test_a_malformed_file_is_an_error_only_if_no_other_can_be_read(format):
    entry, suffix, text = READABLE[format]
    files = {"lineagec.yaml": f"inputs: [{{{entry}}}]", f"in/a.{suffix}": '{"cut'}
    assert compile_files(files).findings[0].is_error
    built = compile_files({**files, f"in/b.{suffix}": text})
    assert places(built) == [("unreadable-input", f"in/a.{suffix}", 1)]
    assert edge_lines(built.graph)


def test_variables_fill_the_paths_of_nodes():
    settings = "vars: {host: dev}\nenvironments: {prod: {host: live}}\n"
    settings += SETTINGS.replace("/PostgreSQL/h/d/s", "'/PostgreSQL/${host}/${db}/s'")
    built = compiled(settings=settings, environment="prod", variables={"db": "d"})
    assert edge_lines(built.graph) == [EDGE.replace("/h/", "/live/")]


@pytest.mark.parametrize("command", ["check", "build"])
def test_the_summary_counts_statements_and_files_of_other_kinds(workspace, command):
    workspace.write({"lineagec.yaml": SETTINGS, "sql/a.sql": TABLE + VIEW, "sql/README.md": ""})
    lines = workspace.run(command).stdout.splitlines()
    [summary] = [line for line in lines if line.startswith("Input `sql: sql`")]
    assert "2 statements read" in summary
    assert "1 file of other kinds" in summary


@pytest.mark.parametrize(("path", "shown"), [("sql/a.sql", "a"), ("sql", "ab"), ("a.lineage", "")])
def test_check_of_a_path_reports_that_path(workspace, path, shown):
    workspace.write({"lineagec.yaml": SETTINGS, "sql/a.sql": BROKEN, "sql/b.sql": BROKEN, "a.lineage": ""})
    findings = json.loads(workspace.run("check", path, "--format", "json").stdout)["findings"]
    assert [each["file"] for each in findings] == [f"sql/{name}.sql" for name in shown]


def test_check_of_the_project_reports_sql_beside_it(workspace):
    workspace.write({"p/lineagec.yaml": SETTINGS.replace("sql: sql", "sql: ../sql"), "sql/a.sql": BROKEN})
    Path(".git").mkdir()
    result = workspace.run("check", "p", "--format", "github")
    assert result.stdout.startswith("::warning file=sql/a.sql,line=3,")


def test_an_import_joins_the_tables_of_the_projects_inputs(workspace):
    workspace.write(
        {"lineagec.yaml": SETTINGS, "sql/a.sql": TABLE, "v.sql": "create view v as select * from t"}
    )
    options = ["--dialect", "postgres", "--into", "/PostgreSQL/h/d/s", "--project", ".", "-o", "more"]
    assert workspace.run("import", "sql", "v.sql", *options).exit_code == 0
    assert workspace.run("check", "--strict").exit_code == 0
    assert "s/v/y" in workspace.run("impact", "/PostgreSQL/h/d/s/t/y").stdout


def test_findings_past_githubs_ten_annotations_say_their_place_in_the_log(workspace):
    workspace.write({"lineagec.yaml": SETTINGS, **{f"sql/{name}.sql": BROKEN for name in "abcdefghijkl"}})
    *commands, notice = workspace.run("check", "--format", "github").stdout.splitlines()
    assert ["::sql/" in each for each in commands] == [False] * 10 + [True] * 2
    assert notice.startswith("::notice")
    assert "2 more" in notice


def two_inputs(first, second, schema):
    entries = [
        f"{{sql: {file}, dialect: postgres, into: /PostgreSQL/h/d/{into}}}"
        for file, into in [(first, "s"), (second, schema)]
    ]
    return {"lineagec.yaml": f"inputs: [{', '.join(entries)}]"}


def test_a_file_that_two_inputs_read_has_its_finding_once():
    assert codes(compile_files({**two_inputs("a.sql", "a.sql", "other"), "a.sql": BROKEN})) == [
        "unreadable-input"
    ]


@pytest.mark.parametrize(
    ("columns", "found"), [("x int, y int", 0), ("x int", 1), ("x int, y int, z int", 1)]
)
def test_two_inputs_that_define_one_table_differently_are_a_warning(columns, found):
    files = {**two_inputs("a.sql", "b.sql", "s"), "a.sql": TABLE, "b.sql": f"create table t ({columns})"}
    assert [(each.location.file, each.related.file) for each in compile_files(files).findings] == [
        ("b.sql", "a.sql")
    ] * found


def test_a_folder_does_not_give_the_projects_own_yaml():
    assert (
        codes(
            compile_files({"lineagec.yaml": "inputs: [{datahub: .}]", "a.lineage.yaml": "", "a.yml": DATAHUB})
        )
        == []
    )


def test_a_comment_in_sql_with_no_semicolons_reaches_one_statement():
    settings = "inputs: [{sql: sql, dialect: tsql, into: /MSSQL/h/d/s}]"
    script = """
        create table t (x int)
        create table u (x int)
        -- lineagec: ignore[unresolved-lineage]
        insert into u (x)
        select nope from t
        insert into u (x)
        select nor from t
    """
    assert places(compiled(script, settings=settings)) == [("unresolved-lineage", "sql/a.sql", 7)]
