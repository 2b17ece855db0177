from pathlib import Path

import pytest
import yaml
from click.testing import CliRunner

from lineagec.cli import cli, init
from lineagec.inputs.sql.dialects import DIALECTS
from tests.support.git import git


def test_both_first_sources_build_without_findings_to_the_same_bytes(workspace):
    built = []
    for syntax in ("yaml", "grammar"):
        assert workspace.run("init", syntax, "--syntax", syntax).exit_code == 0
        assert workspace.run("build", syntax, "--strict", "--connection", "c", "--env", "prod").exit_code == 0
        built.append({path.name: path.read_bytes() for path in Path(syntax, "build").iterdir()})
    assert sorted(built[0]) == ["c.input.zip", "c.omd.json", "c.zip"]
    assert built[0] == built[1]


def test_nothing_is_overwritten(workspace):
    result = workspace.write({"customers.lineage.yaml": "# mine"}).run("init")
    assert result.exit_code == 2
    assert {path.name: path.read_text() for path in Path().iterdir()} == {"customers.lineage.yaml": "# mine"}


def test_a_gitignore_is_left_alone(workspace):
    assert workspace.write({".gitignore": "mine"}).run("init").exit_code == 0
    assert Path(".gitignore").read_text() == "mine"


SQL = "create table t (x int); create view v as select x from t;"


@pytest.fixture
def repository(workspace):
    git("init", "--quiet", cwd=workspace.root)
    return workspace.write({"db/views/v.sql": SQL})


def inputs():
    return yaml.safe_load(Path("p/lineagec.yaml").read_text()).get("inputs")


@pytest.mark.parametrize("dialect", DIALECTS)
def test_one_command_gives_the_repositorys_own_lineage(repository, dialect):
    assert repository.run("init", "p", "--dialect", dialect).stdout.endswith("Next: lineagec view p\n")
    assert repository.run("check", "p", "--strict").exit_code == 0
    assert "/v/x" in repository.run("impact", f"{inputs()[0]['into']}", "p").stdout.lower()


def test_dbts_models_ignored_files_and_others_code_are_no_sql(repository):
    names = ["etl/dbt/dbt_project.yml", "etl/dbt/models/m.sql", "etl/load/a.sql", "top.ddl", "out/a.sql"]
    names.append("tests/teardown.sql")
    repository.write({".gitignore": "out", "node_modules/a.sql": "", **dict.fromkeys(names, "")})
    result = repository.run("init", "p", "--dialect", "tsql", "--into", "/MSSQL/h/d/s")
    assert inputs() == [
        {"sql": ["../db", "../etl/load", "../*.ddl"], "dialect": "tsql", "into": "/MSSQL/h/d/s"},
        {"dbt": "../etl/dbt/target/manifest.json", "base": "../etl/dbt/target-base/manifest.json"},
    ]
    assert "`dbt docs generate` first, which writes etl/dbt/target/manifest.json" in result.stdout


@pytest.mark.parametrize("path", ["dbt", "dbt/target", "dbt/target/manifest.json"])
def test_options_name_the_inputs(repository, path):
    repository.write({"dbt/dbt_project.yml": "", "dbt/target/manifest.json": ""}).run(
        "init", "p", "--dbt", path
    )
    assert inputs() == [{"dbt": "../dbt/target/manifest.json", "base": "../dbt/target-base/manifest.json"}]


def test_a_pipeline_is_said_to_need_a_step_for_dbt(repository):
    result = repository.write({"dbt/dbt_project.yml": ""}).run("init", "p", "--dbt", "dbt", "--ci", "github")
    assert "The pipeline does not run dbt" in result.stdout


def test_with_no_terminal_the_offer_is_a_comment(repository):
    assert "`../db`" in repository.run("init", "p").stdout
    assert inputs() is None
    assert "# - sql: ../db\n" in Path("p/lineagec.yaml").read_text()
    assert repository.run("check", "p", "--strict").exit_code == 0


@pytest.mark.parametrize(
    ("answers", "expected"),
    [("n\n", None), ("\ntsql\n\n", [{"sql": "../db", "dialect": "tsql", "into": "/MSSQL/localhost/db/dbo"}])],
)
def test_on_a_terminal_it_asks(repository, monkeypatch, answers, expected):
    monkeypatch.setattr(init, "_can_ask", lambda: True)
    assert CliRunner().invoke(cli, ["init", "p"], input=answers).exit_code == 0
    assert inputs() == expected


@pytest.mark.parametrize(
    "options",
    [
        "--inputs",
        "--dialect postgress",
        "--sql .. --dialect tsql",
        "--no-inputs --dialect tsql",
        "--sql gone",
    ],
)
def test_inputs_that_cannot_be_are_refused_and_nothing_is_written(repository, options):
    assert repository.run("init", "p", *options.split()).exit_code == 2
    assert not Path("p").exists()
