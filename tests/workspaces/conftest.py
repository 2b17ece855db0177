import pytest

from tests.support.teams import TEAMS


@pytest.fixture
def teams(workspace):
    return workspace.write(TEAMS)
