import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lineagec.diagnostics.problems import Problems
from lineagec.diagnostics.sources import SourceMap
from lineagec.editing.format import run as formatting
from lineagec.editing.format.run import formatted
from lineagec.pipeline import PlannedBuild, write_targets
from lineagec.syntax.parse import parse_source
from lineagec.syntax.printers import SYNTAXES
from tests.support.memory import compile_files
from tests.support.untidy import untidy_grammar, untidy_yaml
from tests.support.workspace import REPOSITORY

EXAMPLES = REPOSITORY / "examples"
RETAIL = {
    path.relative_to(EXAMPLES / "retail").as_posix(): path.read_text()
    for path in sorted((EXAMPLES / "retail").rglob("*lineage*"))
}


def source(name, text):
    return SourceMap().add(name, name, text)


def fmt(name, text):
    return formatted(source(name, text), Problems())


def built(files):
    compilation = compile_files({name: text.encode() for name, text in files.items()})
    assert compilation.findings == []
    with TemporaryDirectory() as folder:
        paths = write_targets([(PlannedBuild(compilation.build, ["manta", "ome", "omd"]), Path(folder))])
        return {path.name: path.read_bytes() for path in paths}


@settings(max_examples=25)
@given(st.randoms(use_true_random=True))
def test_formatting_never_changes_the_build_and_is_idempotent(random):
    untidy = {
        name: (untidy_grammar if name.endswith(".lineage") else untidy_yaml)(text, random)
        for name, text in RETAIL.items()
        if name != "lineagec.yaml"
    }
    tidy = {name: fmt(name, text) for name, text in untidy.items()}
    assert tidy != untidy
    assert built(RETAIL | tidy) == built(RETAIL | untidy)
    assert {name: fmt(name, text) for name, text in tidy.items()} == tidy


@pytest.mark.parametrize("path", sorted(EXAMPLES.rglob("*.lineage*")), ids=lambda path: path.name)
def test_the_examples_and_what_the_printers_write_are_tidy(path):
    text = path.read_text()
    assert fmt(path.name, text) == text
    document = parse_source(source(path.name, text), Problems())
    for syntax in SYNTAXES.values():
        printed = syntax.print(document)
        assert fmt(f"a{syntax.suffix}", printed) == printed


@pytest.mark.parametrize(
    ("text", "result"),
    [
        ("", ""),
        ("\n\n  # only \n\n", "# only\n"),
        (
            "resource A{\n\tb/c( x:int ,y ){logic=z} # why\n\n\n\n   }",
            "resource A {\n  b/c (x: int, y) { logic = z }  # why\n\n}\n",
        ),
        (
            "resource A {\nb (\nx,\n) {\nlogic = z\n}\n}\n",
            "resource A {\n  b (\n    x,\n  ) {\n    logic = z\n  }\n}\n",
        ),
        (
            'a   -> b {\nx =  """\n   one  \n\n\n    two\n """\n}\n',
            'a -> b {\n  x = """\n   one  \n\n\n    two\n """\n}\n',
        ),
        ("resource A { b (x,#y) }\n", "resource A { b (x,#y) }\n"),
    ],
)
def test_the_grammars_style(text, result):
    assert fmt("a.lineage", text) == result


@pytest.mark.parametrize(
    ("text", "result"),
    [
        ("", ""),
        ("flows:\n-   from:   a # why\n    to : [ b ,c ]", "flows:\n  - from: a  # why\n    to: [b, c]\n"),
        (
            "x-a:\n    b:   &n   1\n    # b\n# top\nx-c: { *n : *n , d: }\n",
            "x-a:\n  b: &n 1\n  # b\n# top\nx-c: {*n : *n, d: }\n",
        ),
        (
            "x-a:\n     b: |2 # h\n         one \n\n\n       # two\n     c: d\n",
            "x-a:\n  b: |2 # h\n      one \n\n\n    # two\n  c: d\n",
        ),
        ("x-a:\n    b: |\n        no line end", "x-a:\n  b: |\n      no line end"),
        (
            "x-é🙂:\n    -    'one\n        two'\n---\n  x-b:    c\n",
            "x-é🙂:\n  - 'one\n      two'\n---\nx-b: c\n",
        ),
        ('{\n    "x-a":{\n"b":1\n}\n}', '{\n  "x-a": {\n    "b": 1\n  }\n}\n'),
    ],
)
def test_yamls_style(text, result):
    assert fmt("a.lineage.yaml", text) == result
    assert fmt("a.lineage.yaml", result) == result


def test_check_and_diff_write_nothing(workspace):
    workspace.write({"a.lineage": "a   -> b\n"})
    checked, shown = workspace.run("fmt", "--check"), workspace.run("fmt", "--diff")
    assert (checked.exit_code, shown.exit_code) == (1, 0)
    assert shown.stdout == "--- a.lineage\n+++ a.lineage\n@@ -1 +1 @@\n-a   -> b\n+a -> b\n"
    assert (workspace.root / "a.lineage").read_text() == "a   -> b\n"
    assert [workspace.run("fmt", *flag).exit_code for flag in ([], ["--check"])] == [0, 0]


def test_line_ends_the_byte_order_mark_and_the_mode_are_kept(workspace):
    path = workspace.write({"a.lineage": b"\xef\xbb\xbfa   -> b\r\n\r\n\r\nc -> d"}).root / "a.lineage"
    path.chmod(0o640)
    workspace.run("fmt")
    assert (path.read_bytes(), path.stat().st_mode & 0o777) == (
        b"\xef\xbb\xbfa -> b\r\n\r\nc -> d\r\n",
        0o640,
    )


def test_only_the_named_paths_are_formatted(workspace):
    shutil.copytree(EXAMPLES / "retail", workspace.root, dirs_exist_ok=True)
    workspace.write({"models/a.lineage": "a   -> b\n", "b.lineage": "a   -> b\n"})
    assert (
        workspace.run("fmt", "models").stdout
        == "Formatted models/a.lineage\nFormatted 1 file; 2 already tidy.\n"
    )
    assert workspace.run("fmt", "lineagec.yaml").exit_code == 2


def test_a_file_with_a_syntax_error_is_reported_and_the_others_are_formatted(workspace):
    result = workspace.write({"a.lineage": "a   ->\n", "b.lineage": "a   -> b\n"}).run("fmt")
    assert (result.exit_code, "a.lineage:1" in result.stderr) == (1, True)
    assert [path.read_text() for path in sorted(workspace.root.iterdir())] == ["a   ->\n", "a -> b\n"]


@pytest.mark.parametrize("faulty", ["b -> a  # why\n", "a -> b\n", "a ->  # why\n"])
def test_a_change_of_meaning_or_of_comments_is_refused(workspace, monkeypatch, faulty):
    monkeypatch.setattr(formatting, "format_grammar", lambda _: faulty)
    result = workspace.write({"a.lineage": "a   -> b # why\n"}).run("fmt")
    assert (result.exit_code, "would change what it says" in result.stderr) == (1, True)
    assert (workspace.root / "a.lineage").read_text() == "a   -> b # why\n"
