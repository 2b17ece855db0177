"""Every command at two sizes, ten times apart: `python -m tests.benchmarks.scaling [FILES] [WORD]`.

FILES is the larger size, and WORD picks the commands that hold it. Exits 1 if ten times the input costs more
than twelve times the time or the memory.
"""

import json
import shlex
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from lineagec.backends.target import TARGETS
from tests.benchmarks.measure import measure, write
from tests.benchmarks.warehouse import COLUMNS, TABLES, warehouse

MOST_GROWTH = 12
SETTINGS = "connection: c\nalation: {sources: {/PostgreSQL: {data_source: 1}}}\n"
FIRST = "PostgreSQL/db/dwh/subject_0"

# Each with its exit status. The imports read what the builds before them wrote.
COMMANDS = [
    ("check now", 0),
    ("check misspelt", 1),
    *((f"build now -o out --target {target}", 0) for target in TARGETS),
    ("tree --project now", 0),
    ("expand now", 0),
    (f"impact {FIRST}/raw_0 now", 0),
    ("coverage now", 0),
    ("diff now --against before", 0),
    ("diff now --against before --format markdown", 0),
    ("drift out/c.zip now", 0),
    ("fmt --check now", 0),
    ("convert now/area_0/subject_0.lineage --to yaml", 0),
    ("import manta out/c.zip -o from_manta", 0),
    ("import sheet out/c.mapping.csv -o from_sheet", 0),
    ("import openlineage out/c.openlineage -o from_events", 0),
    ("import sql script.sql --dialect postgres --into /PostgreSQL/db/dwh/public -o from_sql", 0),
    ("import dbt manifest.json -o from_dbt", 0),
    ("import datahub datahub.yaml -o from_datahub", 0),
    (f"mv {FIRST}/mart_0 {FIRST}/renamed --project now", 0),
]


def inputs(files):
    projects = {"now": "status", "before": "id", "misspelt": "staus"}
    written = {
        f"{folder}/{name}": text
        for folder, column in projects.items()
        for name, text in {"lineagec.yaml": SETTINGS, **warehouse(files, column)}.items()
    }
    tables = range(files * len(TABLES))
    return written | {
        "script.sql": _sql(tables),
        "manifest.json": _dbt(tables),
        "datahub.yaml": _datahub(tables),
    }


def _select(number):
    return f"select {COLUMNS} from raw_{number} where status > 0"


def _sql(tables):
    typed = COLUMNS.replace(",", " int,")
    return "".join(
        f"create table raw_{n} ({typed} int);\ncreate view mart_{n} as {_select(n)};\n" for n in tables
    )


def _dbt(tables):
    def model(name, sql, *parents):
        place = {
            "database": "dwh",
            "schema": "public",
            "name": name,
            "alias": name,
            "unique_id": f"model.p.{name}",
        }
        links = {"depends_on": {"nodes": [f"model.p.{parent}" for parent in parents]}}
        return (
            place
            | links
            | {"resource_type": "model", "compiled_code": sql, "config": {"materialized": "table"}}
        )

    constants = "select " + ", ".join(f"1 as {name}" for name in COLUMNS.split(", "))
    models = [model(f"raw_{n}", constants) for n in tables]
    models += [model(f"mart_{n}", _select(n).replace("raw_", "dwh.public.raw_"), f"raw_{n}") for n in tables]
    metadata = {
        "adapter_type": "postgres",
        "dbt_schema_version": "https://schemas.getdbt.com/dbt/manifest/v12.json",
    }
    return json.dumps({"metadata": metadata, "nodes": {each["unique_id"]: each for each in models}})


def _datahub(tables):
    entity = "{{entity: {{name: dwh.public.{}, type: dataset, env: PROD, platform: postgres}}".format
    rows = (f"  - {entity(f'mart_{n}')}, upstream: [{entity(f'raw_{n}')}}}]}}\n" for n in tables)
    return "version: 1\nlineage:\n" + "".join(rows)


def main(files="500", word=""):
    failed = False
    with TemporaryDirectory() as temporary:
        folders = [write(Path(temporary, str(size)), inputs(size)) for size in (int(files) // 10, int(files))]
        print(f"| command | {int(files) // 10} files | {files} files | time | memory |\n{'| --- ' * 5}|")
        for command, status in (each for each in COMMANDS if word in each[0]):
            small, large = (measure(*shlex.split(command), folder=folder) for folder in folders)
            growth = large.seconds / small.seconds, large.megabytes / small.megabytes
            costs = [f"{cost.seconds:.2f} s, {cost.megabytes} MB" for cost in (small, large)]
            print(
                f"| `{command}` | {' | '.join(costs)} | {growth[0]:.1f} x | {growth[1]:.1f} x |", flush=True
            )
            if large.status != status:
                print(f"exit {large.status}: {large.output[:600]}")
            failed |= large.status != status or max(growth) > MOST_GROWTH
    sys.exit(failed)


if __name__ == "__main__":
    main(*sys.argv[1:])
