"""A build is timed beside the floor, in turns: `python -m tests.benchmarks.build compact 100000`."""

import sys
from argparse import ArgumentParser
from math import inf
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from zipfile import ZipFile

from tests.benchmarks import workloads
from tests.benchmarks.measure import measure, succeeded

HERE = Path(__file__).resolve().parent


def write(path, workload, edges):
    with path.open("w") as file:
        file.writelines(f"{line}\n" for line in getattr(workloads, workload)(edges))
    return path


def compare(options, folder):
    """Print the figures, and say whether they are within the limits."""
    in_grammar = options.workload == "grammar"
    as_yaml = write(folder / "w.lineage.yaml", "compact" if in_grammar else options.workload, options.edges)
    source = write(folder / "w.lineage", "grammar", options.edges) if in_grammar else as_yaml
    build = ["build", source, "--connection=w", *([] if options.default_targets else ["--target=ome"])]
    ours, ratios = [], []
    for _ in range(options.rounds):
        floor = measure(HERE / "floor.py", as_yaml, "floor.zip", folder=folder, program=[sys.executable])
        ours.append(succeeded(measure(*build, folder=folder)))
        ratios.append(ours[-1].seconds / succeeded(floor).seconds)
    with ZipFile(folder / "build/w.zip") as archive, archive.open("edge.csv") as rows:
        if (written := sum(1 for _ in rows)) != options.edges:
            sys.exit(f"wrote {written} edges, not {options.edges}")
    seconds, peak = median(each.seconds for each in ours), max(each.megabytes for each in ours)
    name = f"{options.workload} {options.edges}{', default targets' if options.default_targets else ''}"
    print(f"{name}: {seconds:.2f} s, {peak} MB, {median(ratios):.2f} x the floor")
    if options.datahub:
        peer = [
            HERE / "datahub_peer.py",
            write(folder / "d.yaml", "datahub", options.edges),
            folder / "d.json",
        ]
        theirs = succeeded(measure(*peer, folder=folder, program=[options.datahub])).seconds
        print(f"DataHub takes {theirs:.1f} s, which is {theirs / seconds:.0f} times as long")
    return median(ratios) <= options.max_ratio and peak <= options.max_mb


def main():
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("workload", choices=["compact", "explicit", "grammar"])
    parser.add_argument("edges", type=int, help="a multiple of 20")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--default-targets", action="store_true", help="write all three default targets")
    parser.add_argument("--max-ratio", type=float, default=inf, help="fail above this multiple of the floor")
    parser.add_argument("--max-mb", type=float, default=inf, help="fail above this peak of memory")
    parser.add_argument("--datahub", metavar="PYTHON", help="also time DataHub, which this Python has")
    with TemporaryDirectory() as folder:
        sys.exit(not compare(parser.parse_args(), Path(folder)))


if __name__ == "__main__":
    main()
