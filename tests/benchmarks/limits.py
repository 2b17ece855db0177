"""How long each limit takes to refuse, under a memory cap of 1 GB: `python -m tests.benchmarks.limits`."""

import sys
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZIP_DEFLATED, ZipFile

from tests.benchmarks.measure import measure, write

MOST_SECONDS = 2


def resource(nodes, flows=""):
    return f'resource db {{\nlevels = ["Folder*", Table, Column]\n{nodes}\n}}\n{flows}'


def columns(prefix, count):
    return ", ".join(f"{prefix}{number}" for number in range(count))


def doubling(step):
    return "f0/t (a, b)\n" + "\n".join(step.format(n=number, m=number - 1) for number in range(1, 40))


CASES = {
    "alias bomb": (
        ".lineage.yaml",
        "x-0: &a0 [x, x]\n" + "".join(f"x-{n}: &a{n} [*a{n - 1}, *a{n - 1}]\n" for n in range(1, 60)),
    ),
    "alias inside itself": (".lineage.yaml", "x-a: &a [*a]"),
    "deep YAML": (".lineage.yaml", "x-a: " + "[" * 1_000_000),
    "deep grammar": (".lineage", "resource db {\n" + "a {\n" * 1_000_000),
    "long path": (".lineage", resource("/".join("a" * 1_000_000))),
    "doubling like": (
        ".lineage",
        resource(doubling("f{n}/l {{ like = db/f{m} }}\nf{n}/r {{ like = db/f{m} }}")),
    ),
    "doubling through made paths": (
        ".lineage",
        resource(
            doubling(
                "g{m} {{ like = db/f{m} }}\nf{n}/t/l {{ like = db/g{m}/t }}\nf{n}/t/r {{ like = db/g{m}/t }}"
            )
        ),
    ),
    "doubling copy": (
        ".lineage",
        resource(
            doubling("f{n}/l\nf{n}/r"),
            "\n".join(f"db/f{n - 1} -> db/f{n}/l, db/f{n}/r by copy" for n in range(1, 40)),
        ),
    ),
    "wide wise": (
        ".lineage",
        resource(f"a ({columns('a', 5000)})\nb ({columns('b', 5000)})", "db/a -> db/b by wise"),
    ),
    "many wise": (
        ".lineage",
        resource(f"a ({columns('a', 999)})\nb ({columns('b', 999)})", "db/a -> db/b by wise\n" * 25),
    ),
}


def zip_bomb():
    with ZipFile(data := BytesIO(), "w", ZIP_DEFLATED) as archive, archive.open("node.csv", "w") as member:
        for _ in range(1000):
            member.write(b"0" * 2**20)
    return data.getvalue()


def main():
    runs = {name: ({f"p{suffix}": text}, "check", "limit-exceeded") for name, (suffix, text) in CASES.items()}
    runs["ZIP bomb"] = ({"b.zip": zip_bomb()}, "import manta b.zip -o out", "256 MB")
    failed = False
    for name, (files, command, words) in runs.items():
        with TemporaryDirectory() as temporary:
            cost = measure(*command.split(), folder=write(Path(temporary), files), memory_cap=2**30)
        refused = cost.status != 0 and words in cost.output
        failed |= not refused or cost.seconds > MOST_SECONDS
        print(
            f"{name:28} {cost.seconds:5.2f} s {cost.megabytes:4} MB  {'refused' if refused else cost.output}"
        )
    sys.exit(failed)


if __name__ == "__main__":
    main()
