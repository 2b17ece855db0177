"""A check of 20 members, and of the same sources as one project: `python -m tests.benchmarks.members`.

Exits 1 if the workspace takes more than 1.3 times the processor time.
"""

import sys
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from tests.benchmarks.measure import measure, succeeded, write
from tests.benchmarks.warehouse import warehouse

MEMBERS = 20
MOST_RATIO = 1.3
RUNS = 5


def as_workspace(sources):
    """The files are dealt out in turn, so that nearly every member reads the tables of others."""
    settings = {f"teams/{number}/lineagec.yaml": "" for number in range(MEMBERS)}
    dealt = {f"teams/{number % MEMBERS}/{name}": text for number, (name, text) in enumerate(sources.items())}
    return {"lineagec.yaml": "members: [teams/*]", **settings, **dealt}


def check_seconds(folder):
    return succeeded(measure("check", "--strict", folder=folder)).cpu_seconds


def main(*sizes):
    ratios = []
    print(f"| files | one project | {MEMBERS} members | ratio |\n{'| --- ' * 4}|")
    for files in map(int, sizes or (20, 500)):
        with TemporaryDirectory() as temporary:
            sources = warehouse(files)
            folders = [
                write(Path(temporary, "one"), {"lineagec.yaml": "", **sources}),
                write(Path(temporary, "split"), as_workspace(sources)),
            ]
            turns = [list(map(check_seconds, folders)) for _ in range(RUNS)]
        one, split = map(median, zip(*turns, strict=True))
        ratios.append(split / one)
        print(f"| {files} | {one:.2f} s | {split:.2f} s | {split / one:.2f} |", flush=True)
    sys.exit(max(ratios) > MOST_RATIO)


if __name__ == "__main__":
    main(*sys.argv[1:])
