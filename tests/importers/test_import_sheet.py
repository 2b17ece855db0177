"""`lineagec import sheet`"""

import csv
import zipfile

import openpyxl
import pytest

from tests.support.round_trips import graph_of, lineage, logic, succeed

HEADER = "Source Table,Source Column,Target Table,Target Column,Logic\n"
CLEAN = HEADER + "a,id,t,id,\na,née,t,name,trim\nb,last,t,name,trim\n"
EDGES = {"a/id -> t/id", "a/née -> t/name", "b/last -> t/name"}
PROJECT = """
    resource PostgreSQL {
      h/d/stage/customer (ID, name)
      h/d/mart/customer (id, name)
      h/d/mart/orders (id, total)
    }
    """


def imported(workspace, text, *options):
    workspace.write({"m.csv": text if isinstance(text, bytes) else text.encode()})
    output = succeed(workspace, "import", "sheet", "m.csv", "-o", "out", *options)
    edges = lineage(graph_of("." if "--project" in options else "out"))
    return {line.replace("/Mapping/", "").replace("/PostgreSQL/h/d/", "") for line in edges}, output


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        CLEAN.replace(",", ";").replace("\n", "\r\n").encode("utf-8-sig"),
        CLEAN.replace(",", "\t").encode("utf-16"),
        "sep=;\n" + CLEAN.replace(",", ";"),
        "Source to target, v2\n\n" + CLEAN.replace("\n", "\n,,,,\n\n"),
        CLEAN + CLEAN,
        CLEAN.replace(HEADER, "SRC_TBL,Src. Field Name,tgt-table-name,Target column (DWH),Business Rule\n"),
        CLEAN.replace(HEADER, "Source,,Target,,\nTable,Column,Table,Column,Logic\n"),
        HEADER + "a,id,t,id,n/a\n,née,,name,trim\nb,last,,name,trim\nb,old,N/A,-,\n",
        HEADER + ',,t,,\na,id,,id,\n"a\nb","a.née, b.last",,name,trim\n',
        'Source,Target\na.id,t.id\n"a.née\nb.[last]",t.name\n',
    ],
)
def test_sheets_as_people_keep_them(workspace, text):
    edges, output = imported(workspace, text)
    assert edges == EDGES
    assert "no findings" in output


def test_another_encoding_is_named_and_never_guessed(workspace):
    result = workspace.write({"m.csv": CLEAN.encode("cp1252")}).run("import", "sheet", "m.csv", "-o", "out")
    assert result.exit_code == 2
    assert "--encoding cp1252" in result.output
    assert imported(workspace, CLEAN.encode("cp1252"), "--encoding", "cp1252")[0] == EDGES


def test_other_headers_are_named(workspace):
    text = CLEAN.replace("Source Column", "Feld").replace("Logic", "Regel")
    edges, output = imported(workspace, text, "--column", "source_column=feld")
    assert edges == EDGES
    assert "no role is known for `Regel`" in output


@pytest.mark.parametrize("cell", ['"x, y"', "x; y", '"x\ny"', "x  y", "x + y"])
def test_several_sources_in_a_cell(workspace, cell):
    assert imported(workspace, f"{HEADER}a,{cell},t,z,\n")[0] == {"a/x -> t/z", "a/y -> t/z"}


def test_logic_alone_generates_and_tables_alone_join_as_wholes(workspace):
    edges, _ = imported(workspace, HEADER + "n/a,n/a,t,loaded,now()\n,,t,spare,\na,,u,,\n")
    assert edges == {"a -> u"}
    assert logic(graph_of("out")) == {"/Mapping/t/loaded": {"now()"}}


@pytest.mark.parametrize(
    ("row", "words"),
    [
        ("a,upper(x),t,y,", "not a column's name"),
        ('"a, b",x,t,y,', "which of its tables"),
        ("a,x,t,,", "no target column"),
        ("a,x,n/a,y,", "no target table"),
        ("t,x,t,x,", "--from and --into"),
        ("a,x,y,t,y,trim", "more cells than the header"),
    ],
)
def test_what_is_unclear_gives_a_warning_and_no_edge(workspace, row, words):
    edges, output = imported(workspace, f"{CLEAN}{row}\n")
    assert edges == EDGES
    assert words in output
    assert "row 5" in output
    assert "m.csv:5:1" in output


def test_another_spelling_of_a_name_is_reported(workspace):
    _, output = imported(workspace, CLEAN + "T,id,u,id,\n")
    assert "row 5: `T` is kept apart from `t`" in output


def test_a_blank_source_table_does_not_repeat_one_above_n_a(workspace):
    edges, output = imported(workspace, HEADER + "a,x,t,x,\nn/a,,t,y,0\n,z,t,z,\n")
    assert edges == {"a/x -> t/x", "/Unknown/unknown source of t/z -> t/z"}
    assert "row 4: it names no source table" in output


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", "is a header"),
        ("a,b\n1,2\n", "--column"),
        (HEADER + 'a,"x,t,y,\na,z,t,z,\n', "row 2 is not CSV"),
        ("Source Column,Source Field,Target Column\n", "could each be `source_column`"),
        ("Source Table,Feld,Target Table,Target Column\n", "no column is `source_column`"),
    ],
)
def test_bad_sheets_write_nothing(workspace, text, words):
    result = workspace.write({"m.csv": text}).run("import", "sheet", "m.csv", "-o", "out")
    assert result.exit_code == 1
    assert words in result.output
    assert not (workspace.root / "out").exists()


def test_names_resolve_in_a_project(workspace):
    rows = "STAGE.Customer,id,orders,id,\ncustomer,name,orders,id,\nmart.customer,id,orders,totl,\n"
    edges, output = imported(workspace.write({"p.lineage": PROJECT}), HEADER + rows, "--project", ".")
    assert edges == {"stage/customer/ID -> mart/orders/id", "mart/customer/id -> mart/orders/totl"}
    assert "row 3: `customer` could be" in output
    assert "did you mean `total`?" in output


@pytest.mark.parametrize("project", [[], ["--project", "."]])
def test_from_and_into_tell_namesakes_apart(workspace, project):
    workspace.write({"p.lineage": PROJECT})
    homes = ["--from", "/PostgreSQL/h/d/stage", "--into", "/PostgreSQL/h/d/mart"]
    rows = "customer,name,customer,name,\nmart.orders,id,,id,\n"
    assert imported(workspace, HEADER + rows, *homes, *project)[0] == {
        "stage/customer/name -> mart/customer/name",
        "mart/orders/id -> mart/customer/id",
    }


def test_a_workbook(workspace):
    book = openpyxl.Workbook()
    book.active.append(["About this book"])
    book.create_sheet("Empty")
    sheet = book.create_sheet("Orders")
    rows = [["a", 2024, "t", "x"], [None, "y"], [None, "f(y)", None, "z"]]
    for row in [[], ["Title"], HEADER.strip().split(","), *rows]:
        sheet.append([None, *row])
    sheet.merge_cells("E4:E5")
    book.copy_worksheet(sheet).sheet_state = "hidden"
    book.save("m.xlsx")
    output = succeed(workspace, "import", "sheet", "m.xlsx", "-o", "out")
    assert lineage(graph_of("out")) == {"/Mapping/a/2024 -> /Mapping/t/x", "/Mapping/a/y -> /Mapping/t/x"}
    for words in ("m.xlsx[Orders]:6:1", "m.xlsx[Sheet]:1:1", "is hidden", "3 warnings"):
        assert words in output


@pytest.mark.parametrize(("spanned", "warns"), [("1", False), ("2", True), ("12", True)])
def test_an_opendocument_workbook(workspace, spanned, warns):
    cell = '<table:table-cell office:value-type="string" table:number-rows-spanned="{}"><text:p>{}</text:p>'
    rows = [
        "".join(cell.format(spanned if text == "b" else 1, text) + "</table:table-cell>" for text in row)
        for row in csv.reader(CLEAN.splitlines())
    ]
    table = "".join(f"<table:table-row>{row}</table:table-row>" for row in rows)
    with zipfile.ZipFile("m.ods", "w") as book:
        book.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        book.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        book.writestr("content.xml", f'<table:table table:name="Orders">{table}</table:table>')
    output = succeed(workspace, "import", "sheet", "m.ods", "-o", "out")
    assert {line.replace("/Mapping/", "") for line in lineage(graph_of("out"))} == EDGES
    assert ("has merged cells" in output) is warns


@pytest.mark.parametrize("name", ["m.xlsx", "m.ods"])
def test_a_broken_workbook(workspace, name):
    result = workspace.write({name: CLEAN}).run("import", "sheet", name, "-o", "out")
    assert result.exit_code == 2
    assert "as a workbook" in result.output


def test_synthea_gives_its_105_mappings(workspace, shared):
    path = shared / "corpus/omop/synthea_rabbitinahat_v6.csv"
    with path.open(encoding="utf-8", newline="") as file:
        wanted = {"{}/{} -> {}/{}".format(*row) for row in list(csv.reader(file))[1:]}
    assert imported(workspace, path.read_bytes())[0] == wanted
    assert len(wanted) == len(graph_of("out").edges) == 105
    succeed(workspace, "build", "out")


def test_syntheas_mapping_documents_build(workspace, shared):
    edges, _ = imported(workspace, (shared / "corpus/omop/synthea_mapping_docs.csv").read_bytes())
    assert "/Unknown/unknown source of person/birthdate -> person/year_of_birth" in edges
    succeed(workspace, "build", "out")


def test_a_column_named_like_a_kind_of_file_is_still_a_column(workspace):
    assert imported(workspace, "Source,Target\na.zip,t.xml\n")[0] == {"a/zip -> t/xml"}


def test_a_ditto_repeats_the_table_above(workspace):
    edges, output = imported(
        workspace, HEADER + 'a,id,t,id,\n"""",née,Same as above,name,\nb,last,ditto,name,\n'
    )
    assert (edges, "no findings" in output) == (EDGES, True)


@pytest.mark.parametrize("source", ["a,#REF!", "a,same as above", "a,SYSDATE", "Hardcoded,x", "a JOIN b,x"])
def test_a_remark_in_place_of_a_name_is_reported(workspace, source):
    assert "row 5: `" in imported(workspace, f"{CLEAN}{source},t,x,\n")[1]


def test_a_source_table_carried_into_the_next_target_is_reported(workspace):
    edges, output = imported(workspace, HEADER + "a,id,t,id,\n,x,,x,\n,y,u,y,\n")
    assert edges == {"a/id -> t/id", "a/x -> t/x", "a/y -> u/y"}
    assert "row 4: the source table is blank, and is taken to be `a`" in output
    assert "1 warning" in output


SYSTEM = "Source System,Source Table,Source Column,Target Table,Target Column\n"
KIMBALL = """Table Name,{},,,,,
Table Type,Dimension,,,,,
View Name,Shown,,,,,
,,,,,,
Target,,,Source,,,
Column Name,Description,Datatype,Source System,Source Table,Source Field Name,ETL Rules
Key,Surrogate,int,Derived,,,
TableName,Its name,text,Till,{},title,trim
"""
LAYOUTS = [
    (KIMBALL.format("t", "a"), {"Till/a/title -> t/TableName"}),
    (
        KIMBALL.format("t", "a") + KIMBALL.format("u", "b"),
        {"Till/a/title -> t/TableName", "Till/b/title -> u/TableName"},
    ),
    ("Target table: t\nColumn,Source\nx,a.x\nTarget table: u\nx,t.x\n", {"a/x -> t/x", "t/x -> u/x"}),
    ("Source Table,a,Target Table,t\nSource Field,Target Field\nx,y\n", {"a/x -> t/y"}),
    ("target_table,target_column,source\nt,y,a.x\n", {"a/x -> t/y"}),
    ("source_table,source_column,target\na,x,t.y\n", {"a/x -> t/y"}),
    ("Source,Source Column,Target,Target Column\na,x,t,y\n", {"a/x -> t/y"}),
    ("Source,Target Table\na,t\n", {"a -> t"}),
    ("Table,Column Name,Data Type,Source\nt,y,int,a.x\n", {"a/x -> t/y"}),
    ("model_name,column_name,upstream_model,upstream_column\nt,y,a,x\n", {"a/x -> t/y"}),
    (
        "source_table,source_field,target_model,target_field,transformation_or_rule\na,x,t,y,f\n",
        {"a/x -> t/y"},
    ),
    (
        HEADER + "a,z,\ufeffb\u00a01,z\u200b,\nb 1\u200d,z\u00a0,c,z,\n\u200b,,,,\n",
        {"a/z -> b 1/z", "b 1/z -> c/z"},
    ),
    (SYSTEM + "Till,a,x,b,x\nTill,b,x,c,x\n", {"Till/a/x -> Till/b/x", "Till/b/x -> c/x"}),
    (SYSTEM + "CRM,a,x,a,x\nERP,a,x,a,x\n", {"CRM/a/x -> a/x", "ERP/a/x -> a/x"}),
    (SYSTEM + "CRM,a,x,a,x\nCRM,b,y,a,y\n", {"CRM/a/x -> a/x", "CRM/b/y -> a/y"}),
    ("Source,Target\na.x,b.x\ns.b.x,c.x\n", {"a/x -> s/b/x", "s/b/x -> c/x"}),
]


def save_workbook(tabs):
    book = openpyxl.Workbook()
    for name, text in tabs.items():
        sheet = book.create_sheet(name)
        for row in csv.reader(text.splitlines()):
            sheet.append([cell or None for cell in row])
    book.save("m.xlsx")


@pytest.mark.parametrize("file", ["m.csv", "m.xlsx"])
@pytest.mark.parametrize(("text", "edges"), LAYOUTS)
def test_layouts(workspace, text, edges, file):
    workspace.write({"m.csv": text.encode()})
    save_workbook({"One": text})
    assert "no findings" in succeed(workspace, "import", "sheet", file, "-o", "out")
    assert {line.replace("/Mapping/", "") for line in lineage(graph_of("out"))} == edges


def test_a_tab_stands_for_a_table_that_is_named_nowhere_else(workspace):
    save_workbook({"t": "Column,Source\nx,a.x\n", "u": "Column,Source\nx,t.x\n"})
    assert "taken to load `u`" in succeed(workspace, "import", "sheet", "m.xlsx", "-o", "out")
    assert lineage(graph_of("out")) == {"/Mapping/a/x -> /Mapping/t/x", "/Mapping/t/x -> /Mapping/u/x"}


@pytest.mark.parametrize(
    ("rows", "edge"),
    [
        ("CRM,a,x,t,x\nERP,a,x,t,x\nCRM,b,x,a,x\n", "CRM/b/x -> a/x"),
        ("CRM,a,x,b,x\nDW,b,x,a,x\n", "DW/b/x -> a/x"),
        ("CRM,b,x,a,x\nDW,A,x,t,x\n", "CRM/b/x -> a/x"),
    ],
)
def test_a_doubtful_namesake_is_kept_apart(workspace, rows, edge):
    edges, output = imported(workspace, SYSTEM + rows)
    assert edge in edges
    assert "`a` is kept apart from" in output


@pytest.mark.parametrize("cell", ["a / b", "a/b", "a or b", "a UNION b", "a|b", "a.csv / b.csv"])
def test_a_cell_that_may_hold_two_tables_is_reported(workspace, cell):
    assert f"`{cell}` is taken as the name of one table" in imported(workspace, f"{CLEAN}{cell},x,t,x,\n")[1]


@pytest.mark.parametrize("cell", ["in/a.csv", "s3://b/a", "[a / b]"])
def test_a_path_is_one_table(workspace, cell):
    assert "no findings" in imported(workspace, f"{CLEAN}{cell},x,t,x,\n")[1]


@pytest.mark.parametrize(
    ("text", "option"),
    [
        ("Source Table,Source Column,Where to,Target Column\na,z,b,z\n", "--column 'target_table=Where to'"),
        ("Title\nVon,Where to\na,b\n", "--column source_table=HEADER"),
    ],
)
def test_a_sheet_that_gives_no_lineage_fails(workspace, text, option):
    result = workspace.write({"m.csv": text}).run("import", "sheet", "m.csv", "-o", "out")
    assert result.exit_code == 1
    assert all(words in result.output for words in ("the headers are", "`Where to`", option))
    assert not (workspace.root / "out").exists()


OWNED = (
    "Source Table,Source Column,Target Table,Target Column,Target Owner\na,x,t,x,ann\nb,x,t,x,bo\na,y,t,y,-\n"
)


def owners(path):
    return {node.path: node.details["Owner"].values for node in graph_of(path).nodes() if node.details}


def test_a_column_becomes_an_attribute(workspace):
    assert "no findings" in imported(workspace, OWNED, "--attribute", "Owner=target owner")[1]
    assert owners("out") == {"/Mapping/t/x": ("ann", "bo")}
    result = workspace.run("import", "sheet", "m.csv", "-o", "other", "--attribute", "Owner=Steward")
    assert (result.exit_code, "no column is headed `Steward`" in result.output) == (1, True)


def test_an_input_has_attributes_too(workspace):
    settings = "inputs: [{sheet: m.csv, attribute: {Owner: Target Owner}}]"
    workspace.write({"m.csv": OWNED, "lineagec.yaml": settings})
    assert owners(".") == {"/Mapping/t/x": ("ann", "bo")}


def test_from_and_into_keep_a_variable(workspace):
    homes = ["--from", "/PostgreSQL/${host}/d/stage", "--into", "/PostgreSQL/${host}/${db}/mart"]
    succeed(workspace.write({"m.csv": CLEAN}), "import", "sheet", "m.csv", "-o", "out", *homes)
    output = succeed(
        workspace, "impact", "/PostgreSQL/prod/d/stage/a/id", "out", "--var", "host=prod", "--var", "db=dwh"
    )
    assert all(path in output for path in ("/prod/d/stage/a/id", "/prod/dwh/mart/t/id"))


def test_inputs_do_not_upset_each_other(workspace):
    settings = "inputs: [{sheet: a.csv}, {sheet: m.xlsx}]"
    workspace.write({"a.csv": CLEAN, "lineagec.yaml": settings})
    save_workbook({"Orders": f"\nTitle\n{HEADER}t,other,u,x,\na,f(x),u,y,\n"})
    output = workspace.run("check").output
    assert all(words in output for words in ("m.xlsx[Orders]:5:1", "row 5", "1 warning"))
    succeed(workspace, "build", "--target", "html", "--connection", "c", "-o", "out")
    assert "m.xlsx[Orders]" in next((workspace.root / "out").glob("*.html")).read_text("utf-8")
    assert "m.xlsx[Orders]:4" in succeed(workspace, "impact", "/Mapping/u/x", "--upstream")


def test_the_lock_file_of_an_open_workbook_is_not_read(workspace):
    sheet = "source table,source column,target table,target column\na,x,b,x\n"
    settings = "inputs: [{sheet: sheets, from: /PostgreSQL/h/d/s, into: /PostgreSQL/h/d/s}]"
    workspace.write({"lineagec.yaml": settings, "sheets/a.csv": sheet, "sheets/~$b.xlsx": "Alice"})
    result = workspace.run("check", "--strict")
    assert result.exit_code == 0, result.output
