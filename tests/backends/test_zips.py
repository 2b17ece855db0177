from pathlib import Path
from zipfile import ZipFile

import pytest

from lineagec.backends import manta, zips

SOURCE = """
    resource Filesystem {
      h/a.csv as a (id)
      h/b.csv as b (id)
    }
    a -> b
"""


@pytest.mark.parametrize("rows", [2, 2_000_000], ids=["plain", "zip64"])
def test_a_copy_is_what_writing_it_again_would_give(tmp_path, rows):
    members = {"a.csv": ["one\n", "twö\n"], "empty.csv": []}
    first, copy, again = (tmp_path / name for name in ("first", "copy", "again"))
    zips.write_zip(first, members, rows)

    zips.copy_zip(first, copy, "dossiér/", rows)

    zips.write_zip(again, {f"dossiér/{name}": lines for name, lines in members.items()}, rows)
    assert copy.read_bytes() == again.read_bytes()
    with ZipFile(copy) as archive:
        assert archive.read("dossiér/a.csv").decode() == "one\ntwö\n"


@pytest.mark.parametrize(
    ("settings", "more", "copies"),
    [
        ("connection: c", "", 1),
        ("{connection: c, ome: {header: true}, manta: {header: true}}", "", 1),
        ("{connection: c, ome: {header: true}}", "", 0),
        ("connection: c", "resource Oracle external { D/S/T (id) }", 0),
        ("connection: c", "resource Oracle external { D/S/T (id) }\nOracle/D/S/T -> a", 0),
    ],
)
def test_the_manta_zip_is_the_same_with_or_without_the_ome_zip(
    workspace, monkeypatch, settings, more, copies
):
    workspace.write({"p.lineage": SOURCE, "q.lineage": more, "lineagec.yaml": settings})
    copied = []
    monkeypatch.setattr(manta, "copy_zip", lambda *given: copied.append(zips.copy_zip(*given)))

    workspace.run("build", "-o", "together")
    workspace.run("build", "-o", "alone", "--target", "manta")

    assert Path("together/c.input.zip").read_bytes() == Path("alone/c.input.zip").read_bytes()
    assert len(copied) == copies
