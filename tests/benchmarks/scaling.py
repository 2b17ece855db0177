"""Commands on projects of many shapes, at two sizes ten times apart: `python -m tests.benchmarks.scaling`.

Exits 1 if ten times the input costs more than twelve times the processor time or the memory, or more than
twenty times the processor time after start-up.
"""

import json
import os
import shlex
import sys
from argparse import ArgumentParser
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from lineagec.backends.target import TARGETS
from tests.benchmarks import shapes, sql_shapes
from tests.benchmarks.measure import measure, write
from tests.benchmarks.shapes import SCHEMA, SETTINGS
from tests.benchmarks.warehouse import COLUMNS, TABLES, warehouse

MOST_GROWTH = 12
MOST_GROWTH_OF_WORK = 20
"""Without start-up, linear work grows by 10, or somewhat more once it outgrows the processor's caches."""
MEMORY_CAP = 2 * 2**30
TINY = 4
WARMED = Path(__file__).with_name("warmed.py")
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
    ("evidence --project now --format json", 0),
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


def realistic(files):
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


class Shape(NamedTuple):
    files: Callable[[int], dict[str, str]]
    size: int
    """The larger of the two. It is chosen so that a command takes a few seconds."""
    commands: Sequence[tuple[str, int]]


def passing(*commands):
    return [(command, 0) for command in commands]


def builds(*targets):
    return passing(*(f"build now -o out --target {target}" for target in targets))


CHECK, FAILING_CHECK = [("check now", 0)], [("check now", 1)]
DIFF = passing("diff now --against before --format markdown")
DRIFT = [*builds("ome"), ("drift out/c.zip before", 1)]
IMPORT = [*builds("ome"), *passing("import manta out/c.zip -o imported")]
IMPACT = passing(f"impact {SCHEMA}/t0 now")
EVIDENCE = passing("evidence --project now --format csv")
RENAME_COLUMN = passing(f"mv {SCHEMA}/t0/status renamed --project now")
MOVE_TABLE = passing(f"mv {SCHEMA}/t0 /PostgreSQL/db/dwh/other/t0 --project now")
CONTRACTED = builds("collibra", "collibra-lineage", "alation", "openlineage", "sheet")
ACCEPTED = passing("check now --update-baseline", "check now")

SHAPES = [
    Shape(realistic, 500, COMMANDS),
    Shape(shapes.readers, 5000, [*DIFF, *EVIDENCE, *RENAME_COLUMN, *MOVE_TABLE]),
    Shape(shapes.readers_in_the_grammar, 2500, [*RENAME_COLUMN, *MOVE_TABLE]),
    Shape(shapes.readers_in_files, 1500, [*RENAME_COLUMN, *MOVE_TABLE]),
    Shape(shapes.readers_of_a_wide_table, 10000, [*CHECK, *IMPORT]),
    Shape(shapes.copies, 2500, RENAME_COLUMN),
    Shape(shapes.writers, 5000, [*builds("sheet"), *IMPORT]),
    Shape(shapes.writers_through_a_job, 4000, [*builds("sheet"), *IMPORT]),
    Shape(shapes.joined_tables, 8000, [*CHECK, *IMPORT]),
    Shape(shapes.wide_table, 8000, [*DIFF, *DRIFT, *passing("coverage now"), *RENAME_COLUMN]),
    Shape(shapes.chain, 5000, [*IMPACT, *DIFF, *builds("omd", "html"), ("fmt now", 0)]),
    Shape(shapes.chain_of_copies, 15000, CHECK),
    Shape(shapes.likenesses, 5000, CHECK),
    Shape(shapes.busy_job, 5000, IMPORT),
    Shape(shapes.scanned_job, 5000, IMPORT),
    Shape(shapes.lattice, 3000, [*CONTRACTED, *DRIFT]),
    Shape(shapes.whole_tables, 10000, [*IMPACT, *DIFF]),
    Shape(shapes.forbid_rules, 10000, FAILING_CHECK),
    Shape(shapes.broken_forbid_rules, 5000, FAILING_CHECK),
    Shape(shapes.selecting_rules, 5000, CHECK),
    Shape(shapes.require_rules, 10000, CHECK),
    Shape(shapes.annotations, 10000, [*FAILING_CHECK, *ACCEPTED]),
    Shape(shapes.leaks, 5000, [*FAILING_CHECK, *ACCEPTED]),
    Shape(shapes.approvals, 3000, [*FAILING_CHECK, *passing(f"evidence {SCHEMA}/t0/status --project now")]),
    Shape(shapes.misspelt_tables, 15000, FAILING_CHECK),
    Shape(shapes.misspelt_columns, 20000, FAILING_CHECK),
    Shape(shapes.members, 300, [*CHECK, *builds("ome"), *DIFF]),
    Shape(sql_shapes.views, 1000, CHECK),
    Shape(sql_shapes.chain_of_views, 2500, CHECK),
    Shape(sql_shapes.sql_readers, 2000, CHECK),
    Shape(sql_shapes.sql_writers, 2000, CHECK),
    Shape(sql_shapes.wide_view, 8000, CHECK),
    Shape(sql_shapes.wide_union, 2000, CHECK),
    Shape(sql_shapes.distinct_union, 2000, CHECK),
    Shape(sql_shapes.chain_of_ctes, 4000, CHECK),
    Shape(sql_shapes.union_of_ctes, 3000, CHECK),
    Shape(sql_shapes.added_columns, 5000, CHECK),
    Shape(sql_shapes.migrations, 1500, CHECK),
    Shape(sql_shapes.unreadable_statements, 2500, CHECK),
    Shape(sql_shapes.long_routine, 2000, builds("sheet")),
    Shape(sql_shapes.chain_of_variables, 1500, builds("sheet")),
    Shape(sql_shapes.called_routines, 1000, builds("sheet")),
]


def lay_out(folder, files_of, size):
    """A shape's project goes in `now`. The project to compare it with, `before`, has `state` for `status`."""
    files = files_of(size)
    if files_of is realistic:
        return write(folder, files)
    write(folder / "now", files)
    write(folder / "before", {name: text.replace("status", "state") for name, text in files.items()})
    return folder


def lay_out_with_warm_up(folder, files_of, size):
    lay_out(folder / "tiny", files_of, TINY)
    return lay_out(folder, files_of, size)


def run(command, folder):
    """Return the cost of the whole process, and its processor time after start-up."""
    cost = measure(
        *shlex.split(command), folder=folder, memory_cap=MEMORY_CAP, program=(sys.executable, WARMED)
    )
    return cost, cost.cpu_seconds - float((folder / ".start-up").read_text())


def holds(shape, size, word):
    """Print a row for each command that has the word. Return True if each ends as it should, soon enough."""
    results = []
    with TemporaryDirectory() as temporary:
        # A process starts with the peak memory of its parent, so the files are made in another one.
        with ProcessPoolExecutor(1) as pool:
            sizes = (size // 10, size)
            made = [pool.submit(lay_out_with_warm_up, Path(temporary, str(n)), shape.files, n) for n in sizes]
        for command, status in (each for each in shape.commands if word in each[0]):
            (small, small_work), (large, large_work) = (run(command, folder.result()) for folder in made)
            growth = large.cpu_seconds / small.cpu_seconds, large.megabytes / small.megabytes
            work_growth = large_work / small_work
            cells = [shape.files.__name__, f"{size:,}", f"`{command.replace(f'{SCHEMA}/', '')}`"]
            cells.append(f"{large.cpu_seconds:.1f} s, {large.megabytes} MB")
            cells += (f"{each:.1f} x" for each in (*growth, work_growth))
            print("|", " | ".join(cells), "|", flush=True)
            if wrong := [cost for cost in (small, large) if cost.status != status]:
                print(f"exit {wrong[0].status}: {wrong[0].output[:600]}")
            results.append(not wrong and max(growth) <= MOST_GROWTH and work_growth <= MOST_GROWTH_OF_WORK)
    return all(results)


def main():
    by_name = {shape.files.__name__: shape for shape in SHAPES}
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--shape", nargs="+", choices=by_name, default=by_name, help="only these shapes")
    parser.add_argument("--command", default="", metavar="WORD", help="only the commands that have this word")
    parser.add_argument("--scale", type=float, default=1, help="multiply every size by this")
    options = parser.parse_args()
    os.environ["LINEAGEC_CACHE_DIR"] = ".cache"  # Each project starts with an empty one of its own.
    print(f"| shape | size | command | cost | time | memory | time after start-up |\n{'| --- ' * 7}|")
    chosen = (by_name[name] for name in options.shape)
    results = [holds(shape, round(shape.size * options.scale), options.command) for shape in chosen]
    sys.exit(not all(results))


if __name__ == "__main__":
    main()
