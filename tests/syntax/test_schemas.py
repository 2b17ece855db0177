"""The bundled JSON Schemas, and the two validators that read them."""

import json

import pytest
import yaml
from jsonschema import Draft7Validator

from lineagec.diagnostics.problems import Problems
from lineagec.diagnostics.sources import SourceMap
from lineagec.syntax.schemas import fast_validator, load_schema, schema_names, validate
from lineagec.syntax.values import Reading
from lineagec.syntax.yaml.reader import read_yaml

VALID = {
    "source": """
        layers: {Core: Physical}
        aliases: {a: R/t}
        resources:
          R:
            levels: [Table, Field]
            external: "yes"
            nodes: {t: {like: {node: u}, columns: {a: {datatype: int}}, attributes: {K: [v]}}, u: [a]}
        flows: [{from: [a], to: b, type: Filter, map: copy, match: {case: upper}, columns: {a: {from: b}}}]
        canvases: {c: {nodes: [a]}}
    """,
    "project": "{sources: [a], vars: {v: x}, environments: {e: {v: y}}, ome: {header: 'no'}}",
    "template": "{type: T, top: [A], nodes: {A: {role: job, starts: [direct], visible_children: '3'}}}",
}
REPLACEMENTS = [None, "", "x", [], ["x", "x"], [[]], {}, {"": "x"}, {"x": None}]


def mutations(value):
    """The value with one part replaced or left out, in every way."""
    yield from REPLACEMENTS
    if isinstance(value, list):
        yield from ([changed, *value[1:]] for changed in mutations(value[0]))
    elif isinstance(value, dict):
        for key, part in value.items():
            yield {other: kept for other, kept in value.items() if other != key}
            yield from ({**value, key: changed} for changed in mutations(part))


def undescribed(schema):
    if isinstance(schema, dict):
        # A `$ref` takes the description of its definition.
        parts = [*schema.get("properties", {}).items(), *schema.get("definitions", {}).items()]
        yield from (key for key, part in parts if not part.keys() & {"description", "$ref"})
        for part in schema.values():
            yield from undescribed(part)


@pytest.mark.parametrize("name", schema_names())
def test_a_schema_is_draft_7(name):
    Draft7Validator.check_schema(load_schema(name))
    assert load_schema(name)["$schema"] == "http://json-schema.org/draft-07/schema#"


@pytest.mark.parametrize("name", VALID)
def test_every_key_that_users_write_has_a_description(name):
    assert list(undescribed(load_schema(name))) == []


@pytest.mark.parametrize("name", VALID)
def test_both_validators_agree_and_every_refusal_is_explained(name):
    valid = yaml.safe_load(VALID[name])
    assert fast_validator(name).is_valid(valid)
    slow = Draft7Validator(load_schema(name))
    for value in mutations(valid):
        assert fast_validator(name).is_valid(value) == slow.is_valid(value), value
        # JSON is YAML, but for `null`, which would be read as text.
        reading = Reading(SourceMap().add("a", "a", json.dumps(value).replace("null", "")), Problems())
        for read, origin in read_yaml(reading):
            fits = slow.is_valid(read)
            validate(read, origin, name, reading)
            assert fits == (len(reading.problems) == 0), value


def test_typed_scalars_fit_too_since_editors_see_those():
    source = yaml.safe_load("{version: 1, resources: {R: {external: true, nodes: {t: [1, 1.5, no]}}}}")
    assert fast_validator("source").is_valid(source)
