import os
import subprocess
import sys
from pathlib import Path


def test_every_acceptance_case_holds(shared):
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    done = subprocess.run(
        [sys.executable, shared / "acceptance/run"],
        env=os.environ | {"PATH": path},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout
