"""Projects for the catalogue targets, and the lineage that their output must hold."""

import json

from lineagec.pipeline import compile_project
from lineagec.project.location import find_project

SHOP = """
resources:
  PostgreSQL:
    nodes:
      pg/shop/public/orders: {as: orders, description: "a <b> & c", columns: {id: int, net: int, state: text}}
      pg/shop/public/load: {type: Procedure, as: load, logic: "insert into facts"}
  MSSQL:
    nodes:
      ms/dw/v1.0/facts: {as: facts, columns: [id, net, at]}
      ms/dw/v1.0/copy: {as: copy, columns: [id, net]}
  Filesystem:
    nodes:
      files/out/facts.csv: {as: csv, columns: [id, net]}
  Custom Reports:
    nodes:
      bi/Sales/Europe/Totals: {as: totals, columns: [id, net]}
  PowerDesigner LDM:
    nodes:
      Shop/shop.ldm/Sales/Order: {as: order, columns: [id]}
flows:
  - from: orders
    to: facts
    via: load
    map: name
    columns: {net: {from: [net, id], logic: "net < id"}, at: {logic: now()}}
    filter: [state]
  - {from: facts, to: csv}
  - {from: csv, to: copy}
  - {from: copy, to: totals}
  - {from: order, to: orders, type: maps_to}
"""


def build(workspace, target, settings="", source=SHOP):
    """What the command printed, and the folder that it wrote."""
    if source:
        workspace.write({"lineagec.yaml": f"connection: c\n{settings}", "lineage.yaml": source})
    result = workspace.run("build", "--target", target, "--connection", "c", "--format", "json")
    return json.loads(result.stdout)["findings"], workspace.root / "build" / f"c.{target}"


def errors(findings):
    return [finding["code"] for finding in findings if finding["severity"] == "error"]


def left_out(findings):
    messages = (finding["message"] for finding in findings if finding["code"] == "not-exported")
    return sorted(message.split(" leaves out ")[1].split(":")[0] for message in messages)


def read(folder, pattern):
    return [json.loads(file.read_text(encoding="utf-8")) for file in sorted(folder.glob(pattern))]


def direct_lineage(workspace, kept):
    """Pairs of kept nodes that DIRECT edges join through nothing kept. It does not use the contraction."""
    graph = compile_project(find_project([workspace.root])).graph
    pairs = {(edge.source, edge.target) for edge in graph.edges if edge.type == "DIRECT"}
    for middle in (node for node in graph.nodes() if not kept(node)):
        before, after = [a for a, b in pairs if b is middle], [b for a, b in pairs if a is middle]
        pairs |= {(a, b) for a in before for b in after}
    return {(a, b) for a, b in pairs if kept(a) and kept(b)}
