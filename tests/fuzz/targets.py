"""What each fuzz target runs, and the inputs that it starts from."""

import re
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from lineagec.diagnostics.codes import Code
from lineagec.diagnostics.text import format_text
from lineagec.errors import UsageError
from lineagec.model.paths import PathError, join_path, name_and_type, split_path
from tests.support.memory import compile_files
from tests.support.workspace import REPOSITORY, Workspace, tidy


class Target(NamedTuple):
    run: Callable[[bytes], None]
    seeds: Callable[[], list[bytes]]


def source_target(suffix, language):
    def run(data):
        with suppress(UsageError):
            format_text(compile_files({f"p{suffix}": data}).findings)

    def seeds():
        pages = [
            (REPOSITORY / "docs/language.md").read_text(encoding="utf-8"),
            *map(Code.explanation, Code),
        ]
        fences = re.findall(rf"^```{language}\b.*?\n(.*?)^```", "\n".join(pages), re.DOTALL | re.MULTILINE)
        return [
            *map(str.encode, fences),
            *(path.read_bytes() for path in REPOSITORY.glob(f"examples/**/*{suffix}")),
        ]

    return Target(run, seeds)


def run_path(data):
    with suppress(PathError):
        segments = split_path(data.decode(errors="replace"))
        assert list(map(name_and_type, split_path(join_path(segments)))) == list(map(name_and_type, segments))


def import_target(form, file_name, seed):
    def run(data):
        with TemporaryDirectory() as folder:
            Path(folder, file_name).write_bytes(data)
            result = Workspace(Path(folder)).run(
                "import", form, f"{folder}/{file_name}", "-o", f"{folder}/out"
            )
        assert result.exit_code in (0, 1, 2)

    return Target(run, lambda: [tidy(seed).encode()])


EXPORT = r"""
    "layer","1","Physical","Physical"
    "resource","1","Oracle","Oracle","","1"
    "resource","2","Scripts","Oracle scripts","a \"b\"","1"
    "node","1","","D","Database","1"
    "node","2","1","S","Schema","1"
    "node","3","2","t","Table","1"
    "node","4","3","x","Column","1"
    "node","5","2","t","View","1"
    "node","6","5","x","Column","1"
    "node","7","2","body","Script","2"
    "node","8","7","t.x","Field","2"
    "edge","1","4","8","DIRECT","2"
    "edge","2","8","6","FILTER","2"
    "node_attribute","4","DATA_TYPE","int"
    "edge_attribute","1","NOTE","n"
"""
LINKS = r"""
    Source,Target
    "/Oracle/D/S/t/x","/db/\"a/b\"/y"
    Oracle/D/S/t/x,Oracle/D/S/u/x
"""
SHEET = """
    Mapping
    Source Table,Source Column,Target Table,Target Column,Logic,Job
    s.a,"x, y",b,z,x + y,load
    ,n/a,,at,now(),
"""

TARGETS = {
    "ome": import_target("manta", "export.csv", EXPORT),
    "links": import_target("manta", "links.csv", LINKS),
    "sheets": import_target("sheet", "mapping.csv", SHEET),
    "yaml": source_target(".lineage.yaml", "yaml"),
    "grammar": source_target(".lineage", "lineage"),
    "paths": Target(run_path, lambda: [b'/a/"b/c"[T]/d["x]"]/"e\\"f"', b"Model[ER/Studio]/${x}"]),
}
