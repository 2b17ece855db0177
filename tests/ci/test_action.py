from pathlib import Path
from threading import Thread

import pytest

from tests.support.ci import ACTION, BOT, GitHub, Job, installs, workflow_commands
from tests.support.git import commit_all, git
from tests.support.workspace import REPOSITORY

PERSON = {"login": "a-person", "type": "User"}
SOURCE = "resource R {\n  levels = [Table, Column]\n  a (id, email)\n  b (id, email)\n}\nR/a -> R/b\n"
FOLDER = "my lineage; $(false)"


@pytest.fixture
def github():
    with GitHub() as server:
        Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def pull_request(workspace):
    """It drops a column that had a consumer, from a project in a subfolder."""
    workspace.write({f"{FOLDER}/lineagec.yaml": "connection: c", f"{FOLDER}/a.lineage": SOURCE})
    git("update-ref", "refs/remotes/origin/main", commit_all(workspace.root), cwd=workspace.root)
    commit_all(workspace.write({f"{FOLDER}/a.lineage": SOURCE.replace("a (id, email)", "a (id)")}).root)
    return workspace


@pytest.fixture
def job(pull_request, tmp_path, github):
    return Job(pull_request.root, tmp_path, github).skip_install()


def test_no_expression_is_spliced_into_a_script():
    assert [step["id"] for step in ACTION["runs"]["steps"] if "${{" in step.get("run", "")] == []


def test_it_annotates_and_builds(job):
    assert job.run("build", path=FOLDER) == 0
    (annotation,) = workflow_commands(job.log)
    assert annotation.startswith(f"::warning file={FOLDER}/a.lineage,line=4,")
    assert Path(job.read("output").removeprefix("folder=").strip(), "c.zip").is_file()
    assert job.run("build", path=FOLDER, strict="true") == 1
    assert job.run("build", path=FOLDER, strict="yes") == 2


def test_one_comment_is_kept_up_to_date(job, github, pull_request):
    for _ in range(100):
        github.add_comment("The first page is full.", BOT)
    assert job.run("review", path=FOLDER) == 0
    assert "email" in job.read("summary")
    assert github.comments[100]["body"].endswith(job.read("summary"))

    pull_request.write({f"{FOLDER}/a.lineage": SOURCE.replace("email", "phone")})
    assert job.run("review", path=f"./{FOLDER}/") == 0
    assert len(github.comments) == 101
    assert "phone" in github.comments[100]["body"]


def test_a_persons_comment_is_edited_only_with_their_token(job, github):
    github.user = PERSON
    for _ in range(2):
        job.run("review", path=FOLDER)
        assert [comment["user"] for comment in github.comments] == [PERSON]
    github.user = BOT
    job.run("review", path=FOLDER)
    assert [comment["user"] for comment in github.comments] == [PERSON, BOT]


@pytest.mark.parametrize(("status", "level"), [(403, "::notice"), (502, "::warning")], ids=["fork", "outage"])
def test_it_passes_when_it_cannot_comment(job, github, status, level):
    github.refusal = status
    assert job.run("review", path=FOLDER) == 0
    assert [line.split()[0] for line in workflow_commands(job.log)] == [level]
    assert "email" in job.read("summary")


def test_the_gate_fails_the_job_after_commenting(job, github):
    assert job.run("review", path=FOLDER, **{"fail-on": "breaking"}) == 1
    assert "email" in github.comments[0]["body"]
    assert "This change does not pass `fail-on: breaking`" in job.log


def test_the_gate_takes_a_selection_and_a_workspace_gets_one_comment(job, github, pull_request):
    critical = "resource R {\n  c (id { attributes = { CDE = true } })\n}\nR/b -> R/c\n"
    members = {"w/one/lineagec.yaml": "{}", "w/one/a.lineage": SOURCE, "w/two/lineagec.yaml": "{}"}
    pull_request.write({"w/lineagec.yaml": "members: [one, two]", "w/two/a.lineage": critical, **members})
    git("update-ref", "refs/remotes/origin/main", commit_all(pull_request.root), cwd=pull_request.root)
    gate = {"path": "w", "fail-on": "change", "where": "CDE=true\n"}

    pull_request.write({"w/one/a.lineage": SOURCE.replace("a (id, email)", "a (id)")})
    assert (job.run("build", path="w"), job.run("review", **gate)) == (0, 0)
    pull_request.write({"w/one/a.lineage": SOURCE.replace("a (id, email)", "a (email)")})
    assert job.run("review", **gate) == 1
    assert job.run("review", **gate | {"path": "w/two"}) == 1
    (comment,) = github.comments
    assert "c/id" in comment["body"]
    assert job.run("review", **gate | {"where": "CDE=ture"}) == 2


def test_the_comment_can_be_switched_off(job, github):
    assert job.run("review", path=FOLDER, comment="false") == 0
    assert github.comments == []
    assert "email" in job.read("summary")


def test_a_missing_base_fails_and_says_so(job, github):
    git("update-ref", "-d", "refs/remotes/origin/main", cwd=job.checkout)
    assert job.run("review", path=FOLDER) == 2
    assert "origin/main" in job.log
    assert "could not be compared" in github.comments[0]["body"]


def test_sources_that_do_not_compile_fail_and_replace_the_earlier_comment(job, github, pull_request):
    job.run("review", path=FOLDER)
    pull_request.write({f"{FOLDER}/b.lineage": "nowhere -> a"})
    assert job.run("review", path=FOLDER) == 1
    assert "nowhere" in job.log
    assert "does not pass" not in job.log
    (comment,) = github.comments
    assert "could not be compared" in comment["body"]


def test_a_change_to_one_line_of_sql_is_annotated_cited_and_stopped(job, github, pull_request):
    view = "create view v as\nselect id,\n  email\nfrom t;\n"
    settings = "inputs: [{sql: ../sql, dialect: postgres, into: /PostgreSQL/h/d/s}]"
    tables = "create table t (id int, email text);"
    pull_request.write({"p/lineagec.yaml": settings, "sql/t.sql": tables, "sql/v.sql": view})
    git("update-ref", "refs/remotes/origin/main", commit_all(pull_request.root), cwd=pull_request.root)
    commit_all(pull_request.write({"sql/v.sql": view.replace("  email", "  emial as email")}).root)
    assert job.run("build", path="p") == 0
    assert [each.split(",endLine")[0] for each in workflow_commands(job.log)] == [
        "::warning file=sql/v.sql,line=3"
    ]
    assert job.run("review", path="p", **{"fail-on": "breaking"}) == 1
    assert "sql/v.sql:3" in github.comments[0]["body"]
    assert "v/email" in github.comments[0]["body"]

    pull_request.write(
        {"sql/v.sql": view.replace("id,", "id + 1 as id,").replace("  email", "  null as email")}
    )
    assert job.run("annotate", path="p") == 0
    assert workflow_commands(job.log) == [
        f"::{level} file=sql/v.sql,line={line},title=lineagec diff::"
        f"This line {verb} the lineage of `/PostgreSQL/h/d/s/v/{column}`."
        for level, line, verb, column in [("warning", 3, "breaks", "email"), ("notice", 2, "changes", "id")]
    ]
    pull_request.write({"p/a.lineage": "nowhere -> a"})
    assert (job.run("annotate", path="p"), job.log) == (0, "")


@installs
def test_it_installs_from_its_own_checkout(pull_request, tmp_path, github):
    job = Job(pull_request.root, tmp_path, github)
    job.action = tmp_path / "action"  # pip builds in the folder that it installs from.
    git("clone", "--quiet", REPOSITORY, job.action, cwd=tmp_path)
    settings = "inputs: [{sql: t.sql, dialect: postgres, into: /PostgreSQL/h/d/s}]"
    pull_request.write({f"{FOLDER}/lineagec.yaml": f"connection: c\n{settings}", f"{FOLDER}/t.sql": ""})
    for step in ("install", "build", "review"):
        assert job.run(step, path=FOLDER) == 0, job.log
    assert len(github.comments) == 1
