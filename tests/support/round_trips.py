"""Comparing lineage before and after it has been through a target and an importer."""

from pathlib import Path

from lineagec.pipeline import compile_project
from lineagec.project.location import find_project
from lineagec.queries.contraction import contract
from tests.support.workspace import REPOSITORY

AWKWARD = r"""
    resources:
      Warehouse:
        type: PostgreSQL
        nodes:
          "db:6432/dwh/sales":
            as: s
            nodes:
              a: {description: Orders, columns: {id: bigint, "a, b": text, n/a: text, " pad ": , "x[1]": }}
              b: {type: View, columns: [id, "=1+1", loaded, é, "-"]}
              c: [id, parent]
              '"d/e"': [id]
              w1:
              w2:
              w3:
      Free:
        template: none
        nodes:
          top[Thing]/t[Part]: {columns: {v: {type: Bit}}}
      Oracle:
        template: none
        nodes:
          odd[Thing]: {columns: {v: {type: Bit}}}
      Filesystem:
        nodes:
          localhost/in/a.csv: [id]
      Custom ETL:
        nodes:
          host/load[Job]: {as: load, description: Nightly}
    flows:
      - from: s/a
        to: s/b
        via: load
        map: name
        columns:
          "=1+1": {from: ['"a, b"', '"n/a"'], logic: "=HYPERLINK(\"x\")\n@b"}
          loaded: {logic: now()}
          é: '" pad "'
          "-": '"x[1]"'
        filter: [id]
      - {from: Filesystem/localhost/in/a.csv, to: s/b}
      - {from: s/c/id, to: s/c/parent}
      - {from: s/c/id, to: [Free/top/t/v, Oracle/odd/v]}
      - {from: s/c/parent, to: 's/"d/e"/id', type: filter}
      - {from: s/w1, to: s/w2, map: whole}
      - {from: s/w2, to: [s/w3, s/c], via: load, map: whole}
    """

PROJECTS = ["awkward", "contact-yaml", "custom-technology", "retail"]


def project_folder(workspace, name):
    if name == "awkward":
        return workspace.write({"awkward/p.lineage.yaml": AWKWARD}).root / name
    return REPOSITORY / "examples" / name


def succeed(workspace, *arguments):
    result = workspace.run(*arguments)
    assert result.exit_code == 0, result.output
    return result.output


def graph_of(folder):
    compilation = compile_project(find_project([str(Path(folder))]))
    assert [each for each in compilation.findings if each.severity == "error"] == []
    return compilation.graph


def lineage(graph):
    """`/a/x -> /b/x` and `/a/x -FILTER-> /b/x`, with the jobs between them contracted."""
    return {
        f"{source.path} {arrow} {column.target.path}"
        for each in contract(graph)
        for column in each.columns
        for arrow, sources in (("->", column.sources), ("-FILTER->", column.filters))
        for source in sources
    }


def logic(graph):
    """The lines of logic of each column that has any."""
    found = {}
    for column in (column for each in contract(graph) for column in each.columns if column.logic):
        found.setdefault(column.target.path, set()).update("\n".join(column.logic).splitlines())
    return found
