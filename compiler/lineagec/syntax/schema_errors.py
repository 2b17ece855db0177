"""Why a value does not fit its schema, in plain words. The `title` of each subschema says what it takes."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from jsonschema import Draft7Validator, ValidationError, validators

from lineagec.diagnostics.codes import Code
from lineagec.diagnostics.problems import Nearest
from lineagec.diagnostics.wording import listing, nearest
from lineagec.model.origin import Origin, offset
from lineagec.syntax.reading import Reading
from lineagec.syntax.schemas import fast_validator, load_schema
from lineagec.syntax.values import Map, Seq

_QUOTE_COLON = "YAML reads `a: b` as a map; put text that holds `: ` in quotes"
_QUOTE_COMMA = "inside braces YAML ends a value at a comma; put text that holds one in quotes"
_ARROW = re.compile(r" -(\w+-)?> ")
_STATEMENT = re.compile(rf"^(resource|alias) |{_ARROW.pattern}")


class _Place(NamedTuple):
    value: Any
    origin: Origin
    key: Any = None
    outer: "_Place | None" = None

    @property
    def label(self) -> str:
        if self.outer is None:
            return "this file"
        return f"`{self.key}`" if isinstance(self.key, str) else f"an entry of {self.outer.label}"


def prune_invalid(value: Any, origin: Origin, schema_name: str, reading: Reading) -> bool:
    """Report and remove what does not fit. False if that is the whole value."""
    pruner = _Pruner(schema_name, reading)
    pruner.explain(_Place(value, origin))
    return pruner.prune()


class _Pruner:
    def __init__(self, schema_name: str, reading: Reading) -> None:
        self._schema_name = schema_name
        self._reading = reading
        self._faulty: list[_Place] = []
        self._origins: dict[int, dict[str, tuple[Origin, Origin]]] = {}

    def explain(self, root: _Place) -> None:
        """Each `$ref` is put to the fast validator, and explained in a turn of its own if it fails there.

        So the cost follows the mistakes, not the file, and deep nesting needs no deep recursion.
        """

        def defer(_: Any, reference: str, value: Any, __: Any) -> Iterator[ValidationError]:
            if not fast_validator(self._schema_name, reference).is_valid(value):
                yield ValidationError(reference)

        keywords = {"$ref": defer, "pattern": _pattern}
        explainer = validators.extend(Draft7Validator, keywords)  # type: ignore[no-untyped-call]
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
        origin = container.origins[key] if isinstance(container, Seq) else self._origins_of(container)[key][1]
        if container[key] is None and isinstance(container, Map):
            origin = self._origins_of(container)[key][0]
        return _Place(container[key], origin, key, place)

    def _origins_of(self, mapping: Map) -> dict[str, tuple[Origin, Origin]]:
        if id(mapping) not in self._origins:
            self._origins[id(mapping)] = {key: (at, value_at) for key, _, at, value_at in mapping.entries()}
        return self._origins[id(mapping)]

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
            self._reading.problems.add(Code.INVALID_VALUE, self._origins_of(place.value)[key][0], message)
            self._faulty.append(self._inside(place, key))
            return
        choices = [c for c in schema.get("anyOf", [schema])[0].get("enum", ()) if isinstance(c, str)]
        wanted = listing(choices, "or", most=20) if choices else schema["title"]
        hint = Nearest(place.value, lambda: choices) if choices and isinstance(place.value, str) else None
        message = f"{place.label} must be {wanted}, not {_describe(place.value)}"
        if not _is_emptied(place.value):
            trap = self._trap(place)
            self._reading.problems.add(
                Code.INVALID_VALUE, place.origin, message, hint=hint or trap, once=True
            )
        self._faulty.append(place)

    def _report_unknown_keys(self, schema: Any, place: _Place) -> None:
        known = list(schema["properties"])
        for key in _unknown_keys(schema, place.value):
            inner, origin = self._inside(place, key), self._origins_of(place.value)[key][0]
            otherwise = _QUOTE_COLON if _ARROW.search(key) else self._cut_at_comma(inner)
            hint = Nearest(key, lambda: known, otherwise or f"the keys here are {listing(known, most=20)}")
            self._reading.problems.add(Code.UNKNOWN_KEY, origin, f"unknown key `{key}`", hint=hint, focus=key)
            self._faulty.append(inner)

    def _report_missing_keys(self, schema: Any, place: _Place) -> None:
        # A key that is there under another name is one mistake, and has its own finding.
        meant = [nearest(key, schema["properties"]) for key in _unknown_keys(schema, place.value)]
        missing = [key for key in schema["required"] if key not in place.value and key not in meant]
        only_unknown_keys = 0 < meant.count(None) == len(place.value)
        if len(missing) > meant.count(None) and not only_unknown_keys and not _is_emptied(place.value):
            self._reading.problems.add(
                Code.INVALID_VALUE, place.origin, f"{place.label} lacks {listing(missing)}"
            )
        self._faulty.append(place)

    def _trap(self, place: _Place) -> str | None:
        if isinstance(place.value, Map) and len(place.value) == 1 and isinstance(place.key, int):
            in_columns = place.outer is not None and place.outer.key == "columns"
            return "to give data types, make `columns` a map, without dashes" if in_columns else _QUOTE_COLON
        if place.outer is None and isinstance(place.value, str) and _STATEMENT.search(place.value):
            return "this looks like the grammar, which goes in a file named `*.lineage`"
        return self._cut_at_comma(place)

    def _cut_at_comma(self, place: _Place) -> str | None:
        """The hint for a key that is really the end of the text before it: `{description: one, two}`."""
        if place.value is not None or not isinstance(place.key, str):
            return None
        start = offset(place.origin)
        text = self._reading.file.text
        after_comma = text[max(start - 2, 0) : start].rstrip(" ").endswith(",")
        has_colon = text.startswith(f"{place.key}:", start)
        return _QUOTE_COMMA if after_comma and not has_colon else None


def _pattern(_: Any, pattern: str, value: Any, __: Any) -> Iterator[ValidationError]:
    """In JSON Schema `$` is the very end. Python's also matches before a last line break."""
    if isinstance(value, str) and not re.search(re.sub(r"\$$", r"\\Z", pattern), value):
        yield ValidationError(pattern)


def _is_emptied(value: Any) -> bool:
    """Whether all that a map held has been reported already."""
    return isinstance(value, Map) and value.damaged and not value


def _unknown_keys(schema: Any, mapping: Map) -> list[str]:
    ignored = tuple(pattern.removeprefix("^") for pattern in schema.get("patternProperties", ()))
    return [key for key in mapping if key not in schema["properties"] and not key.startswith(ignored)]


def _describe(value: Any) -> str:
    if isinstance(value, str):
        return f"`{value[:60]}`" if value else "empty text"
    if value is None:
        return "nothing"
    return f"{'a' if value else 'an empty'} {'map' if isinstance(value, dict) else 'list'}"
