"""`lineagec.yaml`, and the options that add to it."""

import pytest

from lineagec.errors import UsageError
from tests.support.memory import codes, compile_files, node_types

STAGES = {
    "lineagec.yaml": "vars: {host: dev, topic: 010}\nenvironments: {prod: {host: live}, same: }",
    "a.lineage": "resource Kafka { ${host}/${topic} }",
}


@pytest.mark.parametrize(
    ("options", "path"),
    [
        ({}, "/Kafka/dev/010"),
        ({"environment": "same"}, "/Kafka/dev/010"),
        ({"environment": "prod"}, "/Kafka/live/010"),
        ({"environment": "prod", "variables": {"host": "a/b"}}, '/Kafka/"a/b"/010'),
    ],
)
def test_var_wins_over_the_environment_and_that_over_vars(options, path):
    assert node_types(compile_files(STAGES, **options).graph)[path] == "Topic"


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"environment": "prd"}, "Did you mean `prod`?"),
        ({"variables": {"hots": "x"}}, "`hots` is not in `vars`"),
        ({"variables": {"host": "\udcff"}}, "is not text"),
    ],
)
def test_an_option_that_cannot_work_is_refused(options, words):
    with pytest.raises(UsageError, match=words):
        compile_files(STAGES, **options)


@pytest.mark.parametrize(
    ("settings", "options", "name"),
    [("", {}, "project"), ("connection: crm", {}, "crm"), ("connection: crm", {"connection": "x"}, "x")],
)
def test_the_connections_name(settings, options, name):
    assert compile_files({"lineagec.yaml": settings, "a.lineage": ""}, **options).project.connection == name


@pytest.mark.parametrize(
    ("settings", "code", "words"),
    [
        ("conection: a", "unknown-key", "did you mean `connection`?"),
        ("connection: ../a", "invalid-value", "cannot name a connection"),
        ("vars: {host: a}\nenvironments: {p: {hots: b}}", "unknown-variable", "did you mean `host`?"),
        ("vars: {host: }", "invalid-value", "not nothing"),
        ("rules: {unknown-node: off}", "invalid-value", "changes warnings only"),
        ("rules: {no-templates: off}", "unknown-key", "did you mean `no-template`?"),
        ("rules: {no-template: warn}", "invalid-value", "did you mean `warning`?"),
        ("sources: [nowhere]", "invalid-value", "matches no source file"),
        ("templates: [nowhere]", "invalid-value", "no folder `nowhere`"),
        ("vars:\n---\nvars:", "invalid-value", "one YAML document"),
        ("vars: [", "syntax", "expected a value"),
    ],
)
def test_one_mistake_gives_one_finding(settings, code, words):
    (finding,) = compile_files({"lineagec.yaml": settings, "a.lineage": ""}).findings
    assert (finding.code, finding.location.file) == (code, "lineagec.yaml")
    assert words in f"{finding.message} {finding.hint}"


@pytest.mark.parametrize(
    ("level", "comment", "severities"),
    [
        ("warning", "", ["warning"]),
        ("error", "", ["error"]),
        ("off", "", []),
        ("warning", "# lineagec: ignore[no-template]", []),
        ("error", "# lineagec: ignore[similar-names, no-template] on purpose", []),
        ("warning", "# lineagec: ignore[similar-names]", ["warning"]),
        ("warning", "\n# lineagec: ignore[no-template]", ["warning"]),
    ],
)
def test_rules_and_ignore_comments(level, comment, severities):
    files = {"lineagec.yaml": f"rules: {{no-template: {level}}}", "a.lineage": f"resource Own {comment}"}
    assert [finding.severity for finding in compile_files(files).findings] == severities


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ("conection: a\nrules: {syntax: off}", ["invalid-value", "unknown-key", "unknown-node"]),
        ("rules: {no-template: warn}", ["invalid-value", "unknown-node"]),
        ("description: [a]", ["invalid-value", "unknown-node"]),
        ("exclud: [a.lineage]\nconnection: [a]", ["invalid-value", "unknown-key"]),
    ],
)
def test_sources_are_checked_unless_a_mistake_in_the_settings_may_change_them(settings, expected):
    assert sorted(codes(compile_files({"lineagec.yaml": settings, "a.lineage": "alias a = b"}))) == expected


def test_an_error_cannot_be_ignored():
    assert codes(compile_files({"lineage.yaml": "z: 1 # lineagec: ignore[unknown-key]"})) == ["unknown-key"]
