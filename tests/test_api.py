import gc
from pathlib import Path

import pytest

import lineagec


def test_the_public_names():
    assert lineagec.__all__ == [
        "CompileError",
        "Edge",
        "Finding",
        "Graph",
        "Location",
        "Node",
        "Output",
        "Result",
        "UsageError",
        "__version__",
        "build",
        "check",
        "load",
    ]
    assert all(getattr(lineagec, name) for name in lineagec.__all__)


def test_check_returns_located_findings(workspace):
    workspace.write(
        {"p.lineage": "resource Oracle { D/S/customer (id) }\nOracle/D/S/custmer -> Oracle/D/S/customer"}
    )
    result = lineagec.check()
    (finding,) = result.findings
    assert (result.ok, result.sources, result.outputs) == (False, ["p.lineage"], ())
    assert (finding.code, finding.severity, finding.hint) == (
        "unknown-node",
        "error",
        "did you mean `customer`?",
    )
    assert (finding.location.file, finding.location.line, finding.location.column) == ("p.lineage", 2, 12)


def test_build_returns_what_it_wrote(workspace):
    workspace.run("init", "crm")
    result = lineagec.build(
        Path("crm"), output="out", targets=["manta"], variables={"host": "h"}, strict=True
    )
    assert result.ok
    assert result.outputs == [
        lineagec.Output(path=Path("out/crm.input.zip"), counts={"node": 11, "edge": 6, "link": 3})
    ]
    assert list(Path("out").iterdir()) == [result.outputs[0].path]


def test_wrong_usage_raises_and_leaves_the_collector_on(workspace):
    workspace.run("init")
    with pytest.raises(lineagec.UsageError, match="Did you mean `manta`"):
        lineagec.build(targets=["mant"])
    assert gc.isenabled()
