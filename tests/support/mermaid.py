"""Diagrams as Mermaid's own parser reads them."""

import json
import subprocess

import pytest

from tests.support.workspace import REPOSITORY

TOOL = REPOSITORY / "tests/tools/mermaid"


def parse_mermaid(*diagrams):
    """For each, `boxes` (labels) and `arrows` (source, target, label). Mermaid is slow to start."""
    if not (TOOL / "node_modules").is_dir():
        pytest.skip("run `npm install --no-package-lock` in tests/tools/mermaid")
    done = subprocess.run(
        ["node", TOOL / "parse.js"], input=json.dumps(diagrams), capture_output=True, encoding="utf-8"
    )
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)
