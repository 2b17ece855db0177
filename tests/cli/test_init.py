from pathlib import Path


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
