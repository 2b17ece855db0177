import json

from tests.support.ci import installs, run_script
from tests.support.git import commit_all, git
from tests.support.workspace import REPOSITORY


@installs
def test_the_hook_passes_a_good_project_and_fails_a_bad_one(workspace, tmp_path):
    def try_hook():
        commit_all(workspace.root)
        return run_script("pre-commit run", workspace.root, {"PRE_COMMIT_HOME": str(tmp_path / "cache")})

    revision = git("rev-parse", "HEAD", cwd=REPOSITORY)
    hooks = {"repo": str(REPOSITORY), "rev": revision, "hooks": [{"id": "lineagec-check"}]}
    workspace.write({".pre-commit-config.yaml": json.dumps({"repos": [hooks]})})
    workspace.write({"t.sql": "create table t (x int)"}).run("init", "--dialect", "postgres")
    good = try_hook()
    assert good.returncode == 0, good.stdout
    assert "Passed" in good.stdout

    workspace.write({"more.lineage": "PostgreSQL/localhost/db/public/t -> nowhere"})
    bad = try_hook()
    assert bad.returncode == 1
    assert "error[unknown-node]" in bad.stdout
