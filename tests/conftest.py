import os
from pathlib import Path

import pytest
from hypothesis import Phase, settings

from tests.support.workspace import Workspace

pytest_plugins = ["tests.support.database_servers"]

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    phases=[Phase.explicit, Phase.generate, Phase.shrink],
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True, scope="session")
def _own_cache(tmp_path_factory):
    """No test reads or fills the cache of whoever runs it."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("LINEAGEC_CACHE_DIR", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture
def workspace(tmp_path, monkeypatch):
    """An empty project folder named `project`, which is also the working folder."""
    root = tmp_path / "project"
    root.mkdir()
    monkeypatch.chdir(root)
    return Workspace(root)


@pytest.fixture(scope="session")
def shared():
    """Acceptance cases, vendors' schemas and real files, which are not part of this repository."""
    if not os.environ.get("LINEAGEC_SHARED"):
        pytest.skip("set LINEAGEC_SHARED to the folder of acceptance cases, vendors' schemas and real files")
    return Path(os.environ["LINEAGEC_SHARED"])
