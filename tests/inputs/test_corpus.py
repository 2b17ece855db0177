"""One reader serves both: for each real file, the input and the import give the same graph."""

import json
import shutil

import pytest

from lineagec.formats.manta import manta_attributes
from lineagec.pipeline import compile_project
from lineagec.project.location import find_project
from lineagec.queries.compare import compare
from tests.support.workspace import REPOSITORY

SCRIPTS = {
    "ddl/chinook-db2.sql": "db2",
    "ddl/chinook-sqlserver.sql": "tsql",
    "ddl/sakila-oracle.sql": "oracle",
    "ddl/sakila-postgres.sql": "postgres",
    "omop/cdm54_postgresql_ddl.sql": "postgres",
    "omop/synthea_v300_ddl.sql": "postgres",
    "routines/sakila-mysql.sql": "mysql",
    "routines/sakila-oracle-packages.sql": "oracle",
    "routines/wwi-dw": "tsql",
}
CASES = [
    *(("sql", name, {"dialect": dialect, "into": "/W/h/d/s"}) for name, dialect in SCRIPTS.items()),
    *(("dbt", f"dbt/{name}", {}) for name in ("jaffle-after", "jaffle-before", "snowflake", "sqlserver")),
    *(("openlineage", f"openlineage/airflow_0{number}.json", {}) for number in (3, 5, 7)),
    ("openlineage", "openlineage/spark_cll.json", {}),
    ("datahub", "datahub/file_lineage.yml", {}),
    ("sheet", "omop/synthea_mapping_docs.csv", {}),
    ("sheet", "omop/synthea_rabbitinahat_v6.csv", {}),
]


def graph_of(folder):
    built = compile_project(find_project([folder]))
    assert [each for each in built.findings if each.is_error] == []
    return built.graph


def assert_the_same_graph(workspace, format, path, options):
    flags = [f"--{key}={value}" for key, value in options.items()]
    result = workspace.run("import", format, path, *flags, "-o", "../imported")
    workspace.write({"lineagec.yaml": json.dumps({"inputs": [{format: path, **options}]})})
    assert result.exit_code == 0, result.output
    imported = graph_of("../imported")
    nodes, edges, kept = compare(imported, graph_of("."), facts=manta_attributes)
    assert kept
    assert [list(each) for each in (*nodes, *edges)] == [[]] * 6


@pytest.mark.parametrize(("format", "name", "options"), CASES, ids=[case[1] for case in CASES])
def test_a_real_file(workspace, shared, format, name, options):
    real = shared / "corpus" / name
    (shutil.copytree if real.is_dir() else shutil.copy)(real, real.name)
    assert_the_same_graph(workspace, format, real.name, options)


def test_every_real_file_is_in_a_case(shared):
    corpus = shared / "corpus"
    files = [path.relative_to(corpus) for path in corpus.rglob("*") if path.is_file()]
    missed = [str(path) for path in files if not any(path.is_relative_to(name) for _, name, _ in CASES)]
    assert missed == ["README.md"]


@pytest.mark.parametrize("built", ["retail.zip", "retail.omd.json"])
def test_another_projects_build(workspace, built):
    workspace.run("build", REPOSITORY / "examples/retail", "-o", "theirs")
    assert_the_same_graph(workspace, "manta", f"theirs/{built}", {})
