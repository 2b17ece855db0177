"""A Document in the grammar."""

import re
from collections.abc import Iterator, Sequence
from textwrap import dedent
from typing import Any

from lineagec.model.paths import PathError, Typed, name_and_type, split_path
from lineagec.syntax.document import Document
from lineagec.syntax.printing import WIDTH, Values, document_values, wrapped
from lineagec.syntax.values import texts

_BARE = re.compile(r"(?!#|(?:resource|alias|filter)\Z)(?:\$\{\w+\}|[\w.\-$@#])++")
_WORD = re.compile(r"[a-z]+")
_BARE_TYPE = re.compile(r"\w[\w ./-]*")


def print_grammar(document: Document) -> str:
    paragraphs: list[list[str]] = []
    parts = document_values(document)
    main = parts[0]
    paragraphs.append([_setting("layers", main["layers"], "")] if "layers" in main else [])
    paragraphs += [list(_resource(*entry)) for part in parts for entry in part.get("resources", {}).items()]
    paragraphs.append(
        [
            f"alias {grammar_name(name)} = {grammar_path(path)}"
            for name, path in main.get("aliases", {}).items()
        ]
    )
    paragraphs.append([line for flow in main.get("flows", ()) for line in _flow(flow)])
    annotations = [entry for part in parts for entry in part.get("annotate", {}).items()]
    paragraphs.append([f"annotate {grammar_path(node)} {_value(said, '')}" for node, said in annotations])
    paragraphs.append(list(_canvases(main["canvases"])) if "canvases" in main else [])
    return "\n".join("\n".join(lines) + "\n" for lines in paragraphs if lines)


def grammar_name(name: str) -> str:
    return name if _BARE.fullmatch(name) else _quoted(name)


def grammar_path(text: str) -> str:
    """Spell a path that is given as YAML holds it. A name that is no path becomes one quoted segment."""
    try:
        segments = split_path(text)
    except PathError:
        return _quoted(text)
    return ("/" if text.startswith("/") else "") + "/".join(map(_segment, segments))


def _segment(segment: str) -> str:
    name, type_name = name_and_type(segment)
    is_quoted = isinstance(segment, Typed) and segment.quoted
    return (_quoted(name) if is_quoted else grammar_name(name)) + _type(type_name)


def _type(type_name: str | None) -> str:
    if type_name is None:
        return ""
    return f"[{type_name if _BARE_TYPE.fullmatch(type_name) else _quoted(type_name)}]"


def _quoted(text: str) -> str:
    return f'"{_escaped(text)}"'


def _escaped(text: str) -> str:
    text = text.replace("\\", "\\\\").replace('"', '\\"')
    if text.isprintable():
        return text
    return "".join(char if char.isprintable() else f"\\u{{{ord(char):x}}}" for char in text)


def _text(text: str, indent: str) -> str:
    if "\n" not in text.strip() or dedent(text) != text:
        return grammar_name(text)
    lines = [f"{indent}  {_escaped(line)}" if line else "" for line in text.split("\n")]
    return "\n".join(['"""', *lines, f'{indent}  """'])


def _reference(text: str) -> str:
    """As a setting's value, a lone segment is read as text, and would lose the quotes that a path needs."""
    path = grammar_path(text)
    return _quoted(text) if re.fullmatch(r'"(?:[^"\\]|\\.)*"', path) else path


def _value(value: Any, indent: str) -> str:
    if isinstance(value, str):
        return _text(value, indent)
    if isinstance(value, list):
        return f"[{', '.join(_value(item, indent) for item in value)}]"
    return f"{{ {', '.join(_settings(value, indent))} }}" if value else "{}"


def _setting(key: str, value: Any, indent: str) -> str:
    return f"{key if _WORD.fullmatch(key) else grammar_name(key)} = {_value(value, indent)}"


def _settings(values: Values, indent: str) -> list[str]:
    return [_setting(key, value, indent) for key, value in values.items()]


def _block(head: Sequence[str], body: Sequence[str], indent: str) -> Iterator[str]:
    yield from head[:-1]
    if not body:
        yield head[-1]
        return
    yield f"{head[-1]} {{"
    yield from body
    yield f"{indent}}}"


def _resource(name: str, resource: Values) -> Iterator[str]:
    rest = dict(resource)
    head = f"resource {_typed_path(name, rest)}{_external(rest)}"
    return _block([head], _body(rest, "  "), "")


def _typed_path(path: str, rest: Values) -> str:
    """Move the type from the keys into brackets, unless the path has some or the type is a variable."""
    movable = "type" in rest and not path.endswith("]") and "${" not in rest["type"]
    return grammar_path(path) + _type(rest.pop("type") if movable else None)


def _external(rest: Values) -> str:
    return " external" if rest.get("external") == "true" and rest.pop("external") else ""


def _alias(rest: Values) -> str:
    return f" as {grammar_name(rest.pop('as'))}" if "as" in rest else ""


def _body(rest: Values, indent: str) -> list[str]:
    nodes, like = rest.pop("nodes", []), rest.pop("like", None)
    lines = [indent + setting for setting in _settings(rest, indent)]
    if like:
        value = (
            _reference(like)
            if isinstance(like, str)
            else f"{{ node = {_reference(like['node'])}, edges = true }}"
        )
        lines.append(f"{indent}like = {value}")
    for block in [nodes] if isinstance(nodes, dict) else nodes:
        lines += [line for path, node in block.items() for line in _node(path, node, indent)]
    return lines


def _node(path: str, node: Values, indent: str) -> Iterator[str]:
    rest, inner = dict(node), indent + "  "
    head = [f"{indent}{_typed_path(path, rest)}{_alias(rest)}{_external(rest)}"]
    if columns := rest.pop("columns", None):
        bodies = columns if isinstance(columns, dict) else dict.fromkeys(columns)
        items = [
            _column(name, dict(body), inner) if body else grammar_name(name) for name, body in bodies.items()
        ]
        head = list(wrapped(f"{head[0]} (", items, ")", inner))
        if len(head) > 1:
            head[-1] = f"{indent})"
    return _block(head, _body(rest, inner), indent)


def _column(name: str, rest: Values, indent: str) -> str:
    text = grammar_name(name) + _type(rest.pop("type", None))
    if "datatype" in rest:
        text += f": {_text(rest.pop('datatype'), indent)}"
    return text + _alias(rest) + (f" {_value(rest, indent)}" if rest else "")


def _references(value: str | list[str]) -> str:
    return ", ".join(map(grammar_path, texts(value)))


def _flow(flow: Values) -> Iterator[str]:
    rest = dict(flow)
    arrow = f"-{rest.pop('type')}->" if "type" in rest else "->"
    head = f"{_references(rest.pop('from'))} {arrow} {_references(rest.pop('to'))}"
    head += f" via {grammar_path(rest.pop('via'))}" if "via" in rest else ""
    head += f" by {rest.pop('map')}" if "map" in rest else ""
    body = [_entry(name, dict(entry)) for name, entry in rest.pop("columns", {}).items()]
    body += [f"  filter {_references(rest.pop('filter'))}"] if "filter" in rest else []
    options = _settings(rest.pop("match", {}) | rest, "  ")
    lines = [f"{head} ({', '.join(options)})" if options else head]
    if options and (len(lines[0]) > WIDTH or "\n" in lines[0]):
        lines = [f"{head} (", *(f"  {option}," for option in options), ")"]
    return _block(lines, body, "")


def _entry(name: str, rest: Values) -> str:
    parts = [f"<- {_references(rest.pop('from'))}"] if "from" in rest else []
    if "logic" in rest:
        parts.append(f"= {_text(rest.pop('logic'), '  ')}")
    if rest or not parts:
        parts.append(_value(rest, "  "))
    return f"  {grammar_name(name)} {' '.join(parts)}"


def _canvases(canvases: Values) -> Iterator[str]:
    yield "canvases = {"
    for name, canvas in canvases.items():
        yield f"  {grammar_name(name)} = {{"
        for key, references in canvas.items():
            yield from wrapped(f"    {key} = [", [_reference(each) for each in references], "]", "      ")
        yield "  }"
    yield "}"
