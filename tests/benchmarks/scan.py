"""A project shaped like the scan of a warehouse: thousands of tables, deep procedures, and mostly filters.

python -m tests.benchmarks.scan FOLDER [TABLES]
"""

import json
import sys
from itertools import pairwise
from pathlib import Path
from random import Random

from tests.benchmarks.measure import write

SUBJECTS = ["PARTY", "ACCOUNT", "LOAN", "CARD", "PAYMENT", "BRANCH", "PRODUCT", "CLAIM", "POLICY", "TRADE"]
ASPECTS = ["", "_HIST", "_TYPE", "_STATUS", "_BALANCE", "_EVENT", "_LIMIT", "_RATING", "_ROLE", "_FEE"]
EDGES_A_TABLE = 80
"""On average, and rounded down."""
COLUMNS = ["ID", "NAME", "AMOUNT", "CURRENCY", "STATUS", "VALID_FROM", "VALID_TO", "SOURCE_CODE"]
FILTERS = ["ID", "STATUS", "VALID_FROM", "VALID_TO", "SOURCE_CODE"]
# Each schema has its resource, its share of the tables, and the schemas that it is loaded from.
SCHEMAS = {
    "CRM": ("Front office", 8, []),
    "BILLING": ("Front office", 6, []),
    "LEDGER": ("Core banking", 10, []),
    "CARDS": ("Core banking", 6, []),
    "STAGE": ("Warehouse", 30, ["CRM", "BILLING", "LEDGER", "CARDS"]),
    "DWH": ("Warehouse", 22, ["STAGE", "STAGE", "STAGE", "DWH"]),
    "RISK_MART": ("Warehouse", 7, ["DWH"]),
    "SALES_MART": ("Warehouse", 7, ["DWH"]),
    "Dashboards": ("Reports", 4, ["RISK_MART", "SALES_MART"]),
}
ROLES = {
    "Database": "database",
    "Schema": "schema",
    "Table": "dataset",
    "Procedure": "job",
    "Statement": "step",
}


def _name(number):
    turn, subject = divmod(number, len(SUBJECTS))
    turn, aspect = divmod(turn, len(ASPECTS))
    return SUBJECTS[subject] + ASPECTS[aspect] + (f"_{turn}" if turn else "")


def _with_columns(kind):
    return {"type": kind, "columns": {name: {"type": "Column"} for name in COLUMNS}}


def _procedure(path, sources, target, depth):
    """Return its node and flows. It joins two tables, and each later statement reads the one before."""
    statements = [
        f"<{10 + 14 * step},3>{'INSERT' if step == depth - 1 else 'SELECT'}" for step in range(depth)
    ]
    body = {"type": "Body", "nodes": {name: _with_columns("Statement") for name in statements}}
    stops = [sources[0], *(f'{path}/BODY/"{name}"' for name in statements), target]
    flows = [{"from": start, "to": end, "map": "name"} for start, end in pairwise(stops)]
    amounts = [f"{source}/AMOUNT" for source in sources]
    flows[0]["columns"] = {"AMOUNT": {"from": amounts, "logic": "NVL(a.AMOUNT, 0) + NVL(b.AMOUNT, 0)"}}
    flows[-2].setdefault("columns", {})["NAME"] = {"from": "NAME", "logic": "UPPER(TRIM(NAME))"}
    for flow in flows[:-1]:
        flow["filter"] = [f"{source}/{name}" for source in sources for name in FILTERS]
    return {"type": "Procedure", "nodes": {"BODY": body}}, flows


def scan(tables=2000):
    """Return the files. The sources' schemas are external, and so are the edges that copy them."""
    random, resources, flows, made = Random(1), {}, [], {}
    for schema, (resource, share, origins) in SCHEMAS.items():
        path, nodes, made[schema] = f"/{resource}/PROD/{schema}", {}, []
        for name in map(_name, range(max(tables * share // 100, 2))):
            nodes[name] = _with_columns("Report" if resource == "Reports" else "Table")
            pool = [table for origin in origins for table in made[origin]]
            if schema in ("STAGE", "Dashboards"):
                source = random.choice(pool)
                flows.append({"from": source, "to": f"{path}/{name}", "external": schema == "STAGE"})
            elif origins:
                sources, depth = random.sample(sorted(set(pool)), 2), random.choice([1, 1, 2, 6])
                nodes[f"LOAD_{name}"], its = _procedure(
                    f"{path}/LOAD_{name}", sources, f"{path}/{name}", depth
                )
                flows += its
            elif name.startswith("PARTY"):
                nodes[name]["columns"]["NAME"]["attributes"] = {"PII": "true"}
            made[schema].append(f"{path}/{name}")
        database = {"type": "Database", "nodes": {}}
        declared = {"template": "none", "roles": ROLES | {"Report": "report"}, "nodes": {"PROD": database}}
        schemas = resources.setdefault(resource, declared | {"external": not origins})["nodes"]["PROD"][
            "nodes"
        ]
        schemas[schema] = {"type": "Schema", "attributes": {"Owner": resource}, "nodes": nodes}
    source = json.dumps({"resources": resources, "flows": flows}, indent=1)
    return {"lineagec.yaml": "connection: bank\n", "scan.lineage.yaml": source}


if __name__ == "__main__":
    write(Path(sys.argv[1]), scan(*map(int, sys.argv[2:])))
