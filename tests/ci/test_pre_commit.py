import shlex

from tests.support.ci import installs, run_script
from tests.support.git import commit_all
from tests.support.workspace import REPOSITORY


@installs
def test_the_hook_passes_a_good_project_and_fails_a_bad_one(workspace, tmp_path):
    def try_hook():
        commit_all(workspace.root)
        script = f"pre-commit try-repo {shlex.quote(str(REPOSITORY))} lineagec-check"
        return run_script(script, workspace.root, {"PRE_COMMIT_HOME": str(tmp_path / "cache")})

    workspace.write({"t.sql": "create table t (x int)"}).run("init", "--dialect", "postgres")
    good = try_hook()
    assert good.returncode == 0, good.stdout
    assert "Passed" in good.stdout

    workspace.write({"more.lineage": "PostgreSQL/localhost/db/public/t -> nowhere"})
    bad = try_hook()
    assert bad.returncode == 1
    assert "error[unknown-node]" in bad.stdout
