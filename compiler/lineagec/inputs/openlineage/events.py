"""The events in a file: one, an array, JSON Lines, or a ZIP of such files."""

import json
import re
from collections.abc import Iterator
from functools import partial
from typing import Any

from lineagec.diagnostics.codes import Code
from lineagec.diagnostics.problems import Problems
from lineagec.diagnostics.sources import SourceFile, SourceMap
from lineagec.errors import UsageError
from lineagec.formats.openlineage import Json
from lineagec.inputs.archives import unzip
from lineagec.inputs.shapes import NAME, TEXT, Shape, list_of, record
from lineagec.inputs.texts import read_text
from lineagec.model.origin import Origin
from lineagec.project.input_files import ENDINGS, InputFile

_SPACE = re.compile(r"\s*")
_SURROGATE_ESCAPE = re.compile(r"\\ud[89a-f]", re.IGNORECASE)
_SURROGATE = re.compile(r"[\ud800-\udfff]")
# Some producers write null for what they leave out.
_DECODER = json.JSONDecoder(object_pairs_hook=lambda pairs: {k: v for k, v in pairs if v is not None})

_FIELDS = {"$ref": "#/definitions/fields"}
_DOCUMENTATION = record(description=TEXT)
_INPUT_FIELDS = list_of(
    record(
        "namespace",
        "name",
        "field",
        namespace=NAME,
        name=NAME,
        field=NAME,
        transformations=list_of(record("type", type=TEXT, description=TEXT)),
    )
)
_COLUMN = record("inputFields", inputFields=_INPUT_FIELDS, transformationDescription=TEXT)
_DATASET_FACETS = record(
    schema=record(fields=_FIELDS),
    documentation=_DOCUMENTATION,
    hierarchy=record(hierarchy=list_of(record("type", "name", type=NAME, name=NAME))),
    symlinks=record(identifiers=list_of(record(namespace=TEXT, name=TEXT))),
    columnLineage=record(
        fields=record() | {"propertyNames": NAME, "additionalProperties": _COLUMN}, dataset=_INPUT_FIELDS
    ),
)
_DATASET = record("namespace", "name", namespace=NAME, name=NAME, facets=_DATASET_FACETS)
_JOB_FACETS = record(documentation=_DOCUMENTATION, sql=record(query=TEXT), jobType=record())
_EVENT = Shape(
    record(
        producer=TEXT,
        run=record(runId=TEXT),
        job=record("namespace", "name", namespace=NAME, name=NAME, facets=_JOB_FACETS),
        dataset=_DATASET,
        inputs=list_of(_DATASET),
        outputs=list_of(_DATASET),
    )
    | {
        "definitions": {
            "fields": list_of(record("name", name=NAME, type=TEXT, description=TEXT, fields=_FIELDS))
        }
    }
)


def texts_in(file: InputFile, sources: SourceMap) -> list[SourceFile]:
    """The file's own text, or those of the files of events in a ZIP."""
    if file.suffix != ".zip":
        return [read_text(file, sources)]
    if not (members := unzip(file.shown_as, file.read(), ENDINGS["openlineage"])):
        raise UsageError(f"{file.shown_as} holds no JSON file")
    return [
        read_text(
            file._replace(
                path=file.path + name.removeprefix(file.shown_as), shown_as=name, read=partial(bytes, data)
            ),
            sources,
        )
        for name, data in members
    ]


def read_events(file: SourceFile, problems: Problems) -> Iterator[tuple[Json, Origin]]:
    """Those that have the shape of an event. Each other value is a warning, and broken JSON an error."""
    has_surrogates = _SURROGATE_ESCAPE.search(file.text) is not None
    try:
        for value, offset in _values(file.text):
            if fault := _fault(value) or (has_surrogates and _broken_text(value)):
                problems.add(Code.UNREADABLE_INPUT, file.start + offset, f"this event is left out: {fault}")
            else:
                yield value, file.start + offset
    except json.JSONDecodeError as error:
        reason = re.sub(" (?:starting )?at$", "", error.msg.lower())
        problems.add(Code.INVALID_INPUT, file.start + error.pos, f"this is not JSON: {reason}")
    except (RecursionError, ValueError):
        problems.add(
            Code.INVALID_INPUT, file.start, "this JSON is nested too deeply, or has too long a number"
        )


def _fault(value: object) -> str | None:
    if not isinstance(value, dict) or not ("job" in value or "dataset" in value):
        return "it has neither `job` nor `dataset`, so it is no OpenLineage event"
    return next((misfit.message for misfit in _EVENT.misfits(value)), None)


def _broken_text(event: Json) -> str | None:
    """JSON can spell half of a character, which no source file can hold."""
    halves = _SURROGATE.search(json.dumps({**event, "run": None}, ensure_ascii=False))
    return "it holds an escape that is half of a character" if halves else None


def _values(text: str) -> Iterator[tuple[Any, int]]:
    """The items of an array are decoded one by one, so that each has its own place."""
    position = _after_space(text, 0)
    while position < len(text):
        if text[position] != "[":
            value, end = _DECODER.raw_decode(text, position)
            yield value, position
        else:
            end = _after_space(text, position + 1)
            while not text.startswith("]", end):
                value, after = _DECODER.raw_decode(text, end)
                yield value, end
                end = _after_space(text, after)
                if text.startswith(",", end):
                    end = _after_space(text, end + 1)
            end += 1
        position = _after_space(text, end)


def _after_space(text: str, position: int) -> int:
    return found.end() if (found := _SPACE.match(text, position)) else position
