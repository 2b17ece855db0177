"""Every `*.txt` file in this folder is a project that is built, and judged by what was written.

A case is a sentence, then sections that start `-- name --`. A name with a dot is a file. The others are:

  args         extra arguments
  edges        every edge of the ome target, as `/a/x -> /b/x` or `/a/x -FILTER-> /b/x`
  nodes        some nodes, as `/a/x = Column`, or `/a/x absent` for one that must not be written
  attributes   some attributes, as `/a/x: NAME=value` or `/a/x -> /b/x: NAME=value`; `absent` as above
  layers       every resource with its layer's type, as `Oracle in Physical`
  links        every line of links.csv, as written
  manta edges  every edge of the manta target
  same         files that must each build alone to the same bytes; the first is then the project
  no warnings  there is no warning but those expected

`# expect: code` on a line of a source wants that finding there, and `# expect: code ~word` wants the word in
its message or hint too. Any other error fails the case.
"""

import json
import os
import re
import shlex
import subprocess
import sys
from pathlib import Path
from zipfile import ZipFile

import pytest

from tests.support.ome import read_zip
from tests.support.workspace import sections_of

WARNINGS = {
    *("no-template", "duplicate-edge", "order-mismatch", "unpaired-table"),
    *("similar-names", "unmapped-column", "guessed-type"),
}


@pytest.mark.parametrize("case", sorted(Path(__file__).parent.glob("*.txt")), ids=lambda case: case.stem)
def test_case(case, workspace):
    judge(case, workspace)


@pytest.mark.parametrize("name", ["real-omop-as-published", "real-omop-corrected"])
def test_omop_case(name, shared, workspace):
    judge(shared / f"acceptance/cases/{name}.txt", workspace)


def judge(case, workspace):
    sections = sections_of(case.read_text(encoding="utf-8"))
    files = {name: text for name, text in sections.items() if "." in name}
    wanted = {name: text.splitlines() for name, text in sections.items() if "." not in name}
    workspace.write({name: text.encode() for name, text in files.items()})
    options = [*shlex.split(sections.get("args", "")), "--connection=c", "--format=json"]
    first, *others = wanted.get("same", [".", "."])

    result = workspace.run("build", first, *options, "-o", ".out")
    findings = json.loads(result.stdout)["findings"]
    check_findings(files, findings, quiet="no warnings" in wanted)
    assert result.exit_code == any(finding["severity"] == "error" for finding in findings)
    if result.exit_code:
        assert not contents(".out")
        return
    for seed, other in enumerate(others, 1):  # Another process, so that sets come in another order.
        command = [sys.executable, "-m", "lineagec", "build", other, *options, "-o", f".out{seed}"]
        subprocess.run(command, env=os.environ | {"PYTHONHASHSEED": str(seed)}, check=True)
        assert contents(f".out{seed}") == contents(".out")
    check_output(Path(".out"), wanted)


def contents(folder):
    return {path.name: path.read_bytes() for path in Path(folder).glob("*")}


def check_findings(files, findings, quiet):
    assert all((each["severity"] == "warning") == (each["code"] in WARNINGS) for each in findings)
    left = list(findings)
    for file, text in files.items():
        for number, line in enumerate(text.splitlines(), 1):
            for code, word in re.findall(r"# expect: (\S+)(?: ~(.+))?", line):
                here = [
                    each
                    for each in left
                    if (each["file"], each["line"], each["code"]) == (file, number, code)
                ]
                assert here, f"no {code} at {file}:{number} in {findings}"
                assert word in f"{here[0]['message']} {here[0].get('hint')}"
                left.remove(here[0])
    assert [each for each in left if quiet or each["severity"] == "error"] == []


def check_output(folder, wanted):
    assert json.loads((folder / "c.omd.json").read_bytes())
    ome, manta = Ome(folder / "c.zip"), Ome(folder / "c.input.zip", "input/import/c/")
    for section, found in {"edges": ome.edges, "layers": ome.layers, "manta edges": manta.edges}.items():
        if section in wanted:
            assert sorted(found) == sorted(wanted[section])
    if "links" in wanted:
        with ZipFile(folder / "c.input.zip") as upload:
            links = upload.read("input/links/c/links.csv").decode().splitlines()
        assert sorted(links) == sorted(wanted["links"])
    for line in wanted.get("nodes", []):
        if line.endswith(" absent"):
            assert line.removesuffix(" absent") not in ome.paths.values()
        else:
            assert line in ome.nodes
    for line in wanted.get("attributes", []):
        if line.endswith(" absent"):
            assert line.removesuffix(" absent") not in ome.attributes + manta.attributes
        else:
            assert line in ome.attributes


class Ome:
    """One set of OME files as lines of text. A row of the wrong width or with a loose id fails the test."""

    def __init__(self, archive, folder=""):
        rows = {name.removeprefix(folder): content for name, content in read_zip(archive).items()}
        assert not any(content[0][0].startswith("\ufeff") for content in rows.values() if content)
        layers = {key: kind for key, _, kind in rows["layer.csv"]}
        resources = {key: name for key, name, *_ in rows["resource.csv"]}
        self.layers = [f"{name} in {layers[layer]}" for _, name, _, _, layer in rows["resource.csv"]]
        self.paths, self.nodes, edges = {}, [], {}
        for key, parent, name, kind, resource in rows["node.csv"]:
            assert key not in self.paths
            assert resource in resources
            self.paths[key] = f"{self.paths[parent] if parent else '/' + resources[resource]}/{name}"
            assert key == self.paths[key] or '"' in key or "[" in key
            self.nodes.append(f"{self.paths[key]} = {kind}")
        for key, source, target, kind, resource in rows["edge.csv"]:
            assert key not in edges
            assert resource in resources
            edges[key] = (
                f"{self.paths[source]} {'->' if kind == 'DIRECT' else f'-{kind}->'} {self.paths[target]}"
            )
        self.edges = list(edges.values())
        self.attributes = [
            f"{self.paths[key]}: {name}={text}" for key, name, text in rows["node_attribute.csv"]
        ]
        self.attributes += [f"{edges[key]}: {name}={text}" for key, name, text in rows["edge_attribute.csv"]]
