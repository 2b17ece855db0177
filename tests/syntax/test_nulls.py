from tests.support.expectations import attribute_lines
from tests.support.memory import compile_files

SOURCE = """resources:
  db:
    description: ~  # here
    levels: [Table, Column]
    nodes:
      null: [null, "~"]
      description:
        description: null  # here
        attributes:
          A: Null  # here
          B: [x, NULL]  # here
          C: "null"
          null: not null
        columns:
          a: null  # here
          b: {datatype: ~}  # here
flows:
  - from: db/null
    to: db/description
    map: none
    columns:
      a: null
      b: {logic: null}  # here
  - db/null/null -filter-> db/description/a (logic = null)
annotate:
  db/null: {description: null}  # here
"""


def test_a_plain_null_is_a_warning_where_it_is_a_value_and_stays_text():
    compilation = compile_files({"p.lineage.yaml": SOURCE})
    lines = [number for number, line in enumerate(SOURCE.splitlines(), 1) if line.endswith("# here")]
    assert [(each.code, each.location.line) for each in compilation.findings] == [
        ("plain-null", n) for n in lines
    ]
    assert "/db/description: DESCRIPTION=null" in attribute_lines(compilation.graph)


def test_it_stops_neither_fmt_nor_mv(workspace):
    workspace.write({"p.lineage.yaml": SOURCE + "\n\n"})
    assert workspace.run("fmt").stdout.startswith("Formatted p.lineage.yaml")
    assert workspace.run("mv", "db/description/b", "c").exit_code == 0
