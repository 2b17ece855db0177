"""An outside judge: OpenCSV, which Manta-derived code reads with, gets our names back."""

import shutil
import subprocess
from base64 import b64decode
from itertools import product
from pathlib import Path
from zipfile import ZipFile

import pytest

from lineagec.syntax.grammar.printer import grammar_name
from tests.support.workspace import REPOSITORY

JARS = [Path("/usr/share/java", name) for name in ("opencsv.jar", "commons-lang3.jar")]
PIECES = ["a", "\\", '"', ",", "/", "\n", " ", "'", "<>", "\t", "é", "😀", "\\n", '""']


def read_with_opencsv(data):
    command = ["java", "-cp", ":".join(map(str, JARS)), REPOSITORY / "tests/tools/opencsv/ReadCsv.java"]
    lines = subprocess.run(command, input=data, capture_output=True, check=True).stdout.splitlines()
    return [[b64decode(field).decode() for field in line.split(b",")] for line in lines]


@pytest.mark.skipif(
    not (shutil.which("javac") and all(map(Path.exists, JARS))),
    reason="needs a JDK and Debian's libopencsv-java",
)
def test_opencsv_reads_every_name_and_id_as_written(workspace):
    names = list(
        dict.fromkeys("".join(pieces) for size in (1, 2, 3) for pieces in product(PIECES, repeat=size))
    )
    columns = ", ".join(map(grammar_name, names))
    source = f"resource db {{\n levels = [Table, Column]\n a ({columns})\n b\n}}\ndb/a -> db/b by copy"
    assert workspace.write({"p.lineage": source.encode()}).run("build", "--target", "ome").exit_code == 0

    with ZipFile("build/project.zip") as archive:
        rows = read_with_opencsv(archive.read("node.csv") + archive.read("edge.csv"))
    nodes, edges = rows[: -len(names)], rows[-len(names) :]
    name_of = {row[0]: row[2] for row in nodes}
    assert [row[2] for row in nodes] == ["a", *names, "b", *names]
    assert [(name_of[row[1]], name_of[row[2]]) for row in edges] == [(name, name) for name in names]
