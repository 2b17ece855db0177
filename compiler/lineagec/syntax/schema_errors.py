"""Why a value does not fit its schema, in plain words. The `title` of each subschema says what it takes."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from jsonschema import Draft7Validator, ValidationError, validators

from lineagec.diagnostics.codes import Code
from lineagec.diagnostics.problems import Nearest
from lineagec.diagnostics.wording import listing, nearest
from lineagec.model.span import Span
from lineagec.syntax.reading import Reading
from lineagec.syntax.schemas import decider, load_schema
from lineagec.syntax.values import Map, Seq


class _Place(NamedTuple):
    value: Any
    span: Span
    key: Any = None
    outer: "_Place | None" = None

    @property
    def label(self) -> str:
        if self.outer is None:
            return "this file"
        return f"`{self.key}`" if isinstance(self.key, str) else f"an entry of {self.outer.label}"


def prune_invalid(value: Any, span: Span, schema_name: str, reading: Reading) -> bool:
    """Report and remove what does not fit. False if that is the whole value."""
    pruner = _Pruner(schema_name, reading)
    pruner.explain(_Place(value, span))
    return pruner.prune()


class _Pruner:
    def __init__(self, schema_name: str, reading: Reading) -> None:
        self._schema_name = schema_name
        self._reading = reading
        self._faulty: list[_Place] = []
        self._spans: dict[int, dict[str, tuple[Span, Span]]] = {}

    def explain(self, root: _Place) -> None:
        """Each `$ref` is put to the fast validator, and explained in a turn of its own if it fails there.

        So the cost follows the mistakes, not the file, and deep nesting needs no deep recursion.
        """

        def defer(_: Any, reference: str, value: Any, __: Any) -> Iterator[ValidationError]:
            if not decider(self._schema_name, reference).is_valid(value):
                yield ValidationError(reference)

        explainer = validators.extend(Draft7Validator, {"$ref": defer})  # type: ignore[no-untyped-call]
        schema = load_schema(self._schema_name)
        pending, seen = [(root, schema)], set()
        while pending:
            start, subschema = pending.pop()
            for error in explainer(subschema).iter_errors(start.value):
                place = start
                for key in error.path:
                    place = self._inside(place, key)
                if error.validator != "$ref":
                    self._report(error, place)
                elif (visit := (id(place.outer and place.outer.value), place.key, error.message)) not in seen:
                    seen.add(visit)
                    pending.append((place, schema["definitions"][error.message.rpartition("/")[2]]))

    def prune(self) -> bool:
        doomed: dict[int, tuple[Map | Seq, set[Any]]] = {}
        for place in self._faulty:
            self._reading.set_aside([place.key if isinstance(place.key, str) else None, place.value])
            if (outer := place.outer) is None:
                return False
            doomed.setdefault(id(outer.value), (outer.value, set()))[1].add(place.key)
            if isinstance(outer.value, Map):
                outer.value.damaged = True
            elif outer.outer and isinstance(outer.outer.value, Map):
                outer.outer.value.damaged = True
        for container, keys in doomed.values():
            container.discard(keys)
        return True

    def _inside(self, place: _Place, key: Any) -> _Place:
        container = place.value
        span = container.spans[key] if isinstance(container, Seq) else self._spans_of(container)[key][1]
        if container[key] is None and isinstance(container, Map):
            span = self._spans_of(container)[key][0]
        return _Place(container[key], span, key, place)

    def _spans_of(self, mapping: Map) -> dict[str, tuple[Span, Span]]:
        if id(mapping) not in self._spans:
            self._spans[id(mapping)] = {key: (at, value_at) for key, _, at, value_at in mapping.entries()}
        return self._spans[id(mapping)]

    def _report(self, error: ValidationError, place: _Place) -> None:
        schema: Any = error.schema
        if error.validator == "additionalProperties":
            self._report_unknown_keys(schema, place)
            return
        if error.validator == "required":
            self._report_missing_keys(schema, place)
            return
        if "propertyNames" in error.schema_path:
            key = str(error.instance)
            message = f"a key of {place.label} must be {schema['title']}"
            self._reading.problems.add(Code.INVALID_VALUE, self._spans_of(place.value)[key][0], message)
            self._faulty.append(self._inside(place, key))
            return
        choices = [c for c in schema.get("anyOf", [schema])[0].get("enum", ()) if isinstance(c, str)]
        wanted = listing(choices, "or", most=20) if choices else schema["title"]
        hint = Nearest(place.value, lambda: choices) if choices and isinstance(place.value, str) else None
        message = f"{place.label} must be {wanted}, not {_describe(place.value)}"
        self._reading.problems.add(
            Code.INVALID_VALUE, place.span, message, hint=hint or _trap(place), once=True
        )
        self._faulty.append(place)

    def _report_unknown_keys(self, schema: Any, place: _Place) -> None:
        known = list(schema["properties"])
        for key in _unknown_keys(schema, place.value):
            hint = Nearest(key, lambda: known, f"the keys here are {listing(known, most=20)}")
            span = self._spans_of(place.value)[key][0]
            self._reading.problems.add(Code.UNKNOWN_KEY, span, f"unknown key `{key}`", hint=hint, focus=key)
            self._faulty.append(self._inside(place, key))

    def _report_missing_keys(self, schema: Any, place: _Place) -> None:
        # A key that is there but misspelled is one mistake, and has its own finding.
        misspelled = {nearest(key, schema["properties"]) for key in _unknown_keys(schema, place.value)}
        if missing := [key for key in schema["required"] if key not in place.value and key not in misspelled]:
            self._reading.problems.add(
                Code.INVALID_VALUE, place.span, f"{place.label} lacks {listing(missing)}"
            )
        self._faulty.append(place)


def _unknown_keys(schema: Any, mapping: Map) -> list[str]:
    ignored = tuple(pattern.removeprefix("^") for pattern in schema.get("patternProperties", ()))
    return [key for key in mapping if key not in schema["properties"] and not key.startswith(ignored)]


def _describe(value: Any) -> str:
    if isinstance(value, str):
        return f"`{value[:60]}`" if value else "empty text"
    if value is None:
        return "nothing"
    return f"{'a' if value else 'an empty'} {'map' if isinstance(value, dict) else 'list'}"


def _trap(place: _Place) -> str | None:
    if isinstance(place.value, Map) and len(place.value) == 1 and isinstance(place.key, int):
        return "YAML reads `a: b` as a map; put text that holds `: ` in quotes"
    return None
