"""Which files are read, in what order, and how."""

import json

import pytest

from lineagec.diagnostics.problems import Problems
from lineagec.errors import UsageError
from lineagec.project.load import Options, load_project
from lineagec.project.location import find_project
from tests.support.memory import compile_files, node_types

SOURCES = ["Z.lineage", "a.lineage.yaml", "a/b/c.lineage.yml", "a/lineage.yaml", "x/build/d.lineage"]
OTHERS = ["notes.yaml", "mylineage.yaml", ".git/e.lineage", "a/.cache/f.lineage", "build/g.lineage"]


@pytest.fixture
def project(workspace):
    return workspace.write(dict.fromkeys(SOURCES + OTHERS, ""))


def read(*paths, **options):
    return [
        file.shown_as for file in load_project(find_project(paths), Options(**options), Problems()).documents
    ]


def test_sources_are_read_in_code_point_order(project):
    assert read() == SOURCES


def test_the_output_folder_is_left_out(project):
    assert read(output="a") == ["Z.lineage", "a.lineage.yaml", "x/build/d.lineage"]


def test_without_settings_the_paths_are_the_project(project):
    assert read("notes.yaml", "a/b") == ["a/b/c.lineage.yml", "notes.yaml"]


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ("sources: .", SOURCES),
        ("sources: ./a/", ["a/b/c.lineage.yml", "a/lineage.yaml"]),
        ("sources: ['*.lineage', notes.yaml]", ["Z.lineage", "notes.yaml"]),
        ("sources: '**/?.lineage'", ["Z.lineage", "x/build/d.lineage"]),
        ("exclude: [a, '**/build']", ["Z.lineage", "a.lineage.yaml"]),
        ("sources: a\nexclude: a/b", ["a/lineage.yaml"]),
    ],
)
def test_sources_and_exclude(project, settings, expected):
    project.write({"lineagec.yaml": settings})
    assert read() == expected


def test_a_path_inside_a_project_loads_all_of_it_and_reports_on_itself(workspace):
    workspace.write(
        {
            "lineagec.yaml": "",
            "tables.lineage": "resource Kafka { c/t (a, b) }\nresource Own",
            "flows/f.lineage": "Kafka/c/t/a -> Kafka/c/t/z",
        }
    )
    findings = json.loads(workspace.run("check", "flows", "--format", "json").stdout)["findings"]
    assert [(each["code"], each["file"], each["column"]) for each in findings] == [
        ("unknown-node", "flows/f.lineage", 26)
    ]


@pytest.mark.parametrize(
    ("files", "paths", "words"),
    [
        ([], [], "there are no sources.*`lineagec init`"),
        (["data/lineage/lineagec.yaml"], [], "There is a project in `data/lineage`: run the command in"),
        ([], ["nowhere"], "no file or folder nowhere"),
        (["lineagec.yaml", "a.lineage", "notes.yaml"], ["notes.yaml"], "not a source of its project"),
        (["a/lineagec.yaml", "b/lineagec.yaml"], ["a", "b"], "not in one project"),
    ],
)
def test_paths_that_mean_nothing_are_refused(workspace, files, paths, words):
    workspace.write(dict.fromkeys(files, ""))
    with pytest.raises(UsageError, match=words):
        read(*paths)


def test_a_link_out_of_the_project_is_read_only_if_it_is_named(workspace):
    workspace.write({"../outside.lineage": ""})
    (workspace.root / "link.lineage").symlink_to("../outside.lineage")
    with pytest.raises(UsageError, match="leads outside the project"):
        read()
    assert read("link.lineage") == ["link.lineage"]


def test_templates_cannot_come_from_outside_the_project(workspace):
    workspace.write({"lineagec.yaml": "templates: ../outside", "../outside/t.yaml": ""})
    with pytest.raises(UsageError, match="leads outside the project"):
        read()


TEXTS = {
    "a.lineage": "resource Kafka {\n  größe\n}\n",
    "a.lineage.yaml": "resources:\n  Kafka:\n    nodes:\n      größe:\n",
}


@pytest.mark.parametrize("name", TEXTS)
def test_a_byte_order_mark_and_windows_line_ends_change_nothing(name):
    compilation = compile_files({name: TEXTS[name].replace("\n", "\r\n").encode("utf-8-sig")})
    assert (compilation.findings, node_types(compilation.graph)) == ([], {"/Kafka/größe": "Cluster"})


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "cp1252"])
@pytest.mark.parametrize("name", TEXTS)
def test_another_encoding_is_named_as_the_cause(name, encoding):
    (finding,) = compile_files({name: TEXTS[name].encode(encoding)}).findings
    assert finding.code == "syntax"
    assert "UTF-16" in finding.hint


@pytest.mark.parametrize("name", TEXTS)
def test_utf_16_that_is_also_valid_utf_8_is_named_too(name):
    (finding,) = compile_files({name: TEXTS[name].replace("öß", "").encode("utf-16-le")}).findings
    assert "UTF-16" in finding.hint


def test_a_file_named_outright_is_the_grammar_whatever_the_case_of_its_suffix(workspace):
    result = workspace.write({"P.LINEAGE": "resource Oracle { D }"}).run("tree", "--project", "P.LINEAGE")
    assert (result.exit_code, result.stdout.splitlines()[-1]) == (0, "└── D [Database]")


def warnings(workspace, *arguments):
    result = workspace.write({"m.lineage": ""}).run(*(arguments or ["check"]), "--format", "json")
    assert result.exit_code == 0, result.output
    findings = json.loads(result.stdout)["findings"]
    assert {each["code"] for each in findings} <= {"skipped-file"}
    return [each["file"] for each in findings]


@pytest.mark.parametrize(
    "name",
    [
        *("lineagec.yml", ".lineagec.yaml", "lineagec.yaml.txt", "lineage.yml", "a/Lineage.yaml"),
        *("More.Lineage", "a.lineage.YAML", "a.lineage.txt", "a.linage", "build/a.lineage"),
    ],
)
def test_a_file_that_just_misses_is_a_warning_unless_it_is_excluded(workspace, name):
    assert warnings(workspace.write({name: "not { read"})) == [name]
    assert workspace.run("fmt", "--check").exit_code == 0
    assert warnings(workspace.write({"lineagec.yaml": f"exclude: {name}"})) == []


@pytest.mark.parametrize(
    "name",
    ["._a.lineage", ".#a.lineage", "~$a.lineage", "a.lineage~", "a.lineage.bak", "lineage.py", "lineage"],
)
def test_what_other_programs_leave_is_passed_over_quietly(workspace, name):
    assert warnings(workspace.write({name: "not { read"})) == []


def test_a_near_miss_that_is_read_or_lies_outside_sources_is_no_warning(workspace):
    settings = "sources: [m.lineage, a/*.*, a/A.Lineage]\ninputs: [{datahub: a/lineage.yml}]"
    entity = "{name: d.s.%s, type: dataset, env: PROD, platform: postgres}"
    datahub = f"version: 1\nlineage: [{{entity: {entity % 'a'}, upstream: [{{entity: {entity % 'b'}}}]}}]"
    files = {
        "lineagec.yaml": settings,
        "a/A.Lineage": "",
        "a/b.lineage": "",
        "a/lineage.yml": datahub,
        "b/lineage.yml": "",
    }
    assert warnings(workspace.write(files)) == []


def test_misnamed_settings_are_noticed_beside_a_named_file(workspace):
    assert warnings(workspace.write({"lineagec.yml": ""}), "check", "m.lineage") == ["lineagec.yml"]


def test_a_near_miss_is_named_when_there_is_no_source(workspace):
    assert "Not read: `lineage.yml`" in workspace.write({"lineage.yml": ""}).run("check").stderr


def test_a_backslash_in_a_pattern_is_pointed_out(workspace):
    assert warnings(workspace.write({"lineagec.yaml": r"exclude: a\b"})) == ["lineagec.yaml"]
    assert "backslash" in workspace.write({"lineagec.yaml": r"sources: a\b"}).run("check").stdout


def test_a_linked_folder_is_a_warning_if_it_may_hide_sources(workspace):
    workspace.write(dict.fromkeys(["../out/a.lineage", "in/b.lineage", ".hidden/c.lineage"], ""))
    for name, target in {"far": "../out", "near": "in", "secret": ".hidden", "round": "."}.items():
        (workspace.root / name).symlink_to(target)
    assert warnings(workspace) == ["far", "secret"]
