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
from lineagec.inputs.sql.dialects import DIALECTS
from lineagec.inputs.sql.routines.model import walk_all
from lineagec.inputs.sql.routines.scripts import ScriptReader
from lineagec.model.paths import PathError, join_path, name_and_type, split_path
from tests.support.memory import compile_files
from tests.support.routines import CASES, SCHEMA
from tests.support.sql_imports import Imported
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

MANIFEST = """
    {"metadata": {"adapter_type": "postgres", "project_name": "p"},
     "sources": {"source.p.s.a": {"resource_type": "source", "name": "a", "relation_name": "d.s.a",
       "columns": {"x": {"name": "x", "data_type": "int", "meta": {"pii": true}}}}},
     "nodes": {"model.p.m": {"resource_type": "model", "name": "m", "database": "d", "schema": "s",
       "relation_name": "d.s.m", "compiled_code": "select x + 1 as y from d.s.a where k > 0", "tags": ["t"],
       "depends_on": {"nodes": ["source.p.s.a"]}, "config": {"materialized": "table",
       "post-hook": [{"sql": "insert into log (n) select y from {{ this }}, {{ source('s', 'a') }}"}]}}},
     "exposures": {"exposure.p.e": {"name": "e", "depends_on": {"nodes": ["model.p.m"]}}}}
"""
EVENT = """
    {"eventType": "COMPLETE", "job": {"namespace": "n", "name": "j"}, "run": {"runId": "1"},
     "inputs": [{"namespace": "s3://b", "name": "k/a"}],
     "outputs": [{"namespace": "postgres://h:5432", "name": "d.s.t", "facets": {
       "schema": {"fields": [{"name": "x", "type": "int"}]},
       "columnLineage": {"dataset": [], "fields": {"x": {"inputFields": [{"namespace": "s3://b",
         "name": "k/a", "field": "y", "transformations": [{"type": "DIRECT"}]}]}}}}}]}
"""


def dialect_target(run):
    """The first line of an input names its dialect."""

    def in_dialect(data):
        name, _, script = data.decode(errors="replace").partition("\n")
        run(name if name in DIALECTS else "postgres", script)

    return Target(in_dialect, lambda: [f"{each.dialect}\n{each.script}".encode() for each in CASES])


def read_blocks(dialect, script):
    for part in ScriptReader(script, DIALECTS[dialect]).parts():
        list(walk_all(part))


def import_sql(dialect, script):
    Imported(dialect, SCHEMA, script).messages()


TARGETS = {
    "blocks": dialect_target(read_blocks),
    "sql": dialect_target(import_sql),
    "dbt": import_target("dbt", "manifest.json", MANIFEST),
    "openlineage": import_target("openlineage", "events.json", EVENT),
    "ome": import_target("manta", "export.csv", EXPORT),
    "links": import_target("manta", "links.csv", LINKS),
    "sheets": import_target("sheet", "mapping.csv", SHEET),
    "yaml": source_target(".lineage.yaml", "yaml"),
    "grammar": source_target(".lineage", "lineage"),
    "paths": Target(run_path, lambda: [b'/a/"b/c"[T]/d["x]"]/"e\\"f"', b"Model[ER/Studio]/${x}"]),
}
