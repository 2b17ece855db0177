"""Why a value does not fit its schema, in plain words. The `title` of each subschema says what it takes."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from jsonschema import Draft7Validator, ValidationError, validators

from lineagec.diagnostics.codes import Code
from lineagec.diagnostics.problems import Nearest
from lineagec.diagnostics.wording import listing, nearest
from lineagec.model.origin import Origin, offset
from lineagec.syntax.schemas import fast_validator, load_schema
from lineagec.syntax.values import Map, Reading, Seq

_QUOTE_COLON = "YAML reads `a: b` as a map; put text that holds `: ` in quotes"
_QUOTE_COMMA = "inside braces YAML ends a value at a comma; put text that holds one in quotes"
_ARROW = re.compile(r" -(\w+-)?> ")
_STATEMENT = re.compile(rf"^(resource|alias) |{_ARROW.pattern}")


class _Located(NamedTuple):
    """A value, with its origin and the key under which its container holds it."""

    value: Any
    origin: Origin
    key: Any = None
    outer: "_Located | None" = None

    @property
    def label(self) -> str:
        if self.outer is None:
            return "this file"
        return f"`{self.key}`" if isinstance(self.key, str) else f"an entry of {self.outer.label}"


def prune_invalid(value: Any, origin: Origin, schema_name: str, reading: Reading) -> bool:
    """Report and remove what does not fit. Return False if that is the whole value."""
    pruner = _Pruner(schema_name, reading)
    pruner.explain(_Located(value, origin))
    return pruner.prune()


class _Pruner:
    def __init__(self, schema_name: str, reading: Reading) -> None:
        self._schema_name = schema_name
        self._reading = reading
        self._faulty: list[_Located] = []
        self._origins: dict[int, dict[str, tuple[Origin, Origin]]] = {}

    def explain(self, root: _Located) -> None:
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
                located = start
                for key in error.path:
                    located = self._inside(located, key)
                if error.validator != "$ref":
                    self._report(error, located)
                elif (
                    visit := (id(located.outer and located.outer.value), located.key, error.message)
                ) not in seen:
                    seen.add(visit)
                    pending.append((located, schema["definitions"][error.message.rpartition("/")[2]]))

    def prune(self) -> bool:
        removals: dict[int, tuple[Map | Seq, set[Any]]] = {}
        for located in self._faulty:
            self._reading.set_aside([located.key if isinstance(located.key, str) else None, located.value])
            if (outer := located.outer) is None:
                return False
            removals.setdefault(id(outer.value), (outer.value, set()))[1].add(located.key)
            if isinstance(outer.value, Map):
                outer.value.damaged = True
            elif outer.outer and isinstance(outer.outer.value, Map):
                outer.outer.value.damaged = True
        for container, keys in removals.values():
            container.discard(keys)
        return True

    def _inside(self, located: _Located, key: Any) -> _Located:
        container = located.value
        origin = container.origins[key] if isinstance(container, Seq) else self._origins_of(container)[key][1]
        if container[key] is None and isinstance(container, Map):
            origin = self._origins_of(container)[key][0]
        return _Located(container[key], origin, key, located)

    def _origins_of(self, mapping: Map) -> dict[str, tuple[Origin, Origin]]:
        if id(mapping) not in self._origins:
            self._origins[id(mapping)] = {key: (at, value_at) for key, _, at, value_at in mapping.entries()}
        return self._origins[id(mapping)]

    def _report(self, error: ValidationError, located: _Located) -> None:
        schema: Any = error.schema
        if error.validator == "additionalProperties":
            self._report_unknown_keys(schema, located)
            return
        if error.validator == "required":
            self._report_missing_keys(schema, located)
            return
        if "propertyNames" in error.schema_path:
            key = str(error.instance)
            message = f"a key of {located.label} must be {schema['title']}"
            self._reading.problems.add(Code.INVALID_VALUE, self._origins_of(located.value)[key][0], message)
            self._faulty.append(self._inside(located, key))
            return
        choices = [c for c in schema.get("anyOf", [schema])[0].get("enum", ()) if isinstance(c, str)]
        wanted = listing(choices, "or", most=20) if choices else schema["title"]
        hint = Nearest(located.value, lambda: choices) if choices and isinstance(located.value, str) else None
        message = f"{located.label} must be {wanted}, not {_describe(located.value)}"
        if not _is_emptied(located.value):
            trap = self._hint_for_yaml_trap(located)
            self._reading.problems.add(
                Code.INVALID_VALUE, located.origin, message, hint=hint or trap, once=True
            )
        self._faulty.append(located)

    def _report_unknown_keys(self, schema: Any, located: _Located) -> None:
        known = list(schema["properties"])
        for key in _unknown_keys(schema, located.value):
            inner, origin = self._inside(located, key), self._origins_of(located.value)[key][0]
            otherwise = _QUOTE_COLON if _ARROW.search(key) else self._cut_at_comma(inner)
            hint = Nearest(key, lambda: known, otherwise or f"the keys here are {listing(known, most=20)}")
            self._reading.problems.add(Code.UNKNOWN_KEY, origin, f"unknown key `{key}`", hint=hint, focus=key)
            self._faulty.append(inner)

    def _report_missing_keys(self, schema: Any, located: _Located) -> None:
        # A key that is there under another name is one mistake, and has its own finding.
        meant = [nearest(key, schema["properties"]) for key in _unknown_keys(schema, located.value)]
        missing = [key for key in schema["required"] if key not in located.value and key not in meant]
        only_unknown_keys = 0 < meant.count(None) == len(located.value)
        if len(missing) > meant.count(None) and not only_unknown_keys and not _is_emptied(located.value):
            self._reading.problems.add(
                Code.INVALID_VALUE, located.origin, f"{located.label} lacks {listing(missing)}"
            )
        self._faulty.append(located)

    def _hint_for_yaml_trap(self, located: _Located) -> str | None:
        if isinstance(located.value, Map) and len(located.value) == 1 and isinstance(located.key, int):
            in_columns = located.outer is not None and located.outer.key == "columns"
            return "to give data types, make `columns` a map, without dashes" if in_columns else _QUOTE_COLON
        if located.outer is None and isinstance(located.value, str) and _STATEMENT.search(located.value):
            return "this looks like the grammar, which goes in a file named `*.lineage`"
        return self._cut_at_comma(located)

    def _cut_at_comma(self, located: _Located) -> str | None:
        """Return the hint for a key that is really the end of a text: `{description: one, two}`."""
        if located.value is not None or not isinstance(located.key, str):
            return None
        start = offset(located.origin)
        text = self._reading.file.text
        after_comma = text[max(start - 2, 0) : start].rstrip(" ").endswith(",")
        has_colon = text.startswith(f"{located.key}:", start)
        return _QUOTE_COMMA if after_comma and not has_colon else None


def _pattern(_: Any, pattern: str, value: Any, __: Any) -> Iterator[ValidationError]:
    """In JSON Schema `$` is the very end. Python's also matches before a last line break."""
    if isinstance(value, str) and not re.search(re.sub(r"\$$", r"\\Z", pattern), value):
        yield ValidationError(pattern)


def _is_emptied(value: Any) -> bool:
    """Return True if all that a map held has been reported already."""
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
