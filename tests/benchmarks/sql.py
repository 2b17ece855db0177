"""A build of SQL views is timed beside parsing them, in turns: `python -m tests.benchmarks.sql 2000`."""

import os
import sys
from argparse import ArgumentParser
from math import inf
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from zipfile import ZipFile

from tests.benchmarks.measure import measure, succeeded, write

HERE = Path(__file__).resolve().parent
SETTINGS = "connection: w\ninputs: [{sql: sql, dialect: postgres, into: /PostgreSQL/host/dwh/main}]"
COLUMNS = ["id", *(f"c{number:02}" for number in range(1, 20))]
TABLES = 100
DIRECT_EDGES_A_VIEW = 26


def statement(number):
    """The first are tables. Each view joins two of the hundred before it."""
    if number < TABLES:
        return f"CREATE TABLE t{number:05} ({', '.join(f'{each} integer' for each in COLUMNS)});\n"
    results = [*(f"a.{each}" for each in COLUMNS[:10]), *(f"b.{each}" for each in COLUMNS[10:14])]
    results += [f"coalesce(a.{each}, 0) + b.{each} * 2 AS {each}" for each in COLUMNS[14:]]
    return (
        f"CREATE VIEW t{number:05} AS\n"
        f"WITH recent AS (SELECT * FROM t{number - TABLES:05} WHERE c01 > {number})\n"
        f"SELECT {', '.join(results)}\n"
        f"FROM recent a JOIN t{number - 1 - number % 97:05} b ON b.id = a.id;\n"
    )


def build(folder, edges):
    cost = succeeded(measure("build", "--target=ome", folder=folder))
    with ZipFile(folder / "build/w.zip") as archive:
        if (written := archive.read("edge.csv").count(b'"DIRECT"')) != edges:
            sys.exit(f"wrote {written} direct edges, not {edges}")
    return cost


def one_round(folder, views):
    """Return the costs of the floor, of a build with an empty cache, and of one after an edit."""
    os.environ["LINEAGEC_CACHE_DIR"] = str(folder / ".cache")
    write(folder, {f"sql/t{number:05}.sql": statement(number) for number in range(TABLES + views)})
    write(folder, {"lineagec.yaml": SETTINGS})
    floor = succeeded(measure(HERE / "sql_floor.py", "sql", folder=folder, program=[sys.executable]))
    cold = build(folder, views * DIRECT_EDGES_A_VIEW)
    edited = TABLES + views // 2
    write(folder, {f"sql/t{edited:05}.sql": statement(edited).replace(" + b.c19 * 2", "")})
    return floor, cold, build(folder, views * DIRECT_EDGES_A_VIEW - 1)


def main():
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("views", type=int)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--max-cold", type=float, default=inf, help="fail above this multiple of the floor")
    parser.add_argument("--max-warm", type=float, default=inf, help="the same, after one edit")
    options, rounds, ratios = parser.parse_args(), [], []
    for _ in range(options.rounds):
        with TemporaryDirectory() as folder:
            rounds.append(one_round(Path(folder), options.views))
    for index, label in enumerate(["with an empty cache", "after one edit"], 1):
        ratios.append(median(each[index].seconds / each[0].seconds for each in rounds))
        seconds = median(each[index].seconds for each in rounds)
        peak = max(each[index].megabytes for each in rounds)
        print(f"{options.views} views, {label}: {seconds:.1f} s, {peak} MB, {ratios[-1]:.2f} x the floor")
    sys.exit(ratios[0] > options.max_cold or ratios[1] > options.max_warm)


if __name__ == "__main__":
    main()
