"""A Document as YAML, laid out as a person would: one line where that fits, quotes only where needed."""

import json
import re
from collections.abc import Iterator
from typing import Any

from lineagec.syntax.document import Document
from lineagec.syntax.printing import WIDTH, Block, Values, document_values, wrapped

_LONGEST_PLAIN_KEY = 1000
"""YAML looks no further than 1,024 characters for the colon after a key."""

_PLAIN_IN_BRACKETS = re.compile(r"(?!null\Z|Null\Z|NULL\Z)[\w$/](?:[\w.\-/@$\\*]|(?: (?!\Z)))*+")
_PLAIN_OUTSIDE = re.compile(r"(?!null\Z|Null\Z|NULL\Z)[\w$/](?:[\w.\-/@$\\*\[\]{}(),]|(?: (?!\Z)))*+")


def print_yaml(document: Document) -> str:
    parts = [_shortened(part) for part in document_values(document)]
    return "---\n".join("\n".join(_section(key, part[key]) for key in part) for part in parts)


def yaml_scalar(text: str, *, in_brackets: bool = False) -> str:
    if (_PLAIN_IN_BRACKETS if in_brackets else _PLAIN_OUTSIDE).fullmatch(text):
        return text
    if text.isprintable() and ("'" not in text or '"' in text or "\\" in text):
        return "'" + text.replace("'", "''") + "'"
    return '"' + "".join(map(_escaped, text)) + '"'


def _escaped(character: str) -> str:
    if character.isascii():
        return json.dumps(character)[1:-1] if character != "\x7f" else "\\x7f"
    return character if character.isprintable() else f"\\U{ord(character):08x}"


def _section(key: str, value: Any) -> str:
    return "".join(f"{line}\n" for line in _entry(key, value, ""))


def _shortened(part: Values) -> Values:
    """YAML's short forms: a list for a node's columns, text for a data type or a source, and nothing."""
    for resource in part.get("resources", {}).values():
        _shorten_nodes(resource.get("nodes", []))
    for flow in part.get("flows", ()):
        _unwrap(flow.get("columns", {}), "from")
    return part


def _shorten_nodes(nodes: Block | list[Block]) -> None:
    for block in [nodes] if isinstance(nodes, Block) else nodes:
        for path, node in block.items():
            _shorten_nodes(node.get("nodes", []))
            if isinstance(columns := node.get("columns"), dict):
                _unwrap(columns, "datatype")
                node["columns"] = {name: None if body == {} else body for name, body in columns.items()}
            elif columns and len(node) == 1:
                block[path] = columns
            elif not node:
                block[path] = None


def _unwrap(bodies: Values, key: str) -> None:
    bodies.update({name: body[key] for name, body in bodies.items() if body.keys() == {key}})


def _entry(key: str, value: Any, indent: str) -> Iterator[str]:
    name = yaml_scalar(key)
    if len(name.encode()) > _LONGEST_PLAIN_KEY:
        yield f"{indent}? {name}"
        name = ""
    yield from _after(f"{indent}{name}:", value, indent + "  ")


def _after(head: str, value: Any, indent: str) -> Iterator[str]:
    """The lines of a value that follows `key:` or `-`."""
    if value is None:
        yield head
    elif isinstance(value, str):
        yield from _text(head, value, indent)
    elif isinstance(value, list) and all(isinstance(item, str) for item in value):
        yield from wrapped(f"{head} [", [yaml_scalar(item, in_brackets=True) for item in value], "]", indent)
    elif isinstance(value, list):
        yield head
        for item in value:
            yield from _after(f"{indent}-", item, indent + "  ")
    elif (line := _one_line(value)) and len(head) + len(line) < WIDTH:
        yield f"{head} {line}"
    else:
        first, *rest = [line for key in value for line in _entry(key, value[key], indent)] or [""]
        if not first:
            yield f"{head} {{}}"
        else:
            yield from [f"{head} {first.lstrip()}", *rest] if head.endswith("-") else [head, first, *rest]


def _text(head: str, text: str, indent: str) -> Iterator[str]:
    lines = text.removesuffix("\n").split("\n")
    tidy = all(line.isprintable() and line == line.rstrip() for line in lines)
    if len(lines) > 1 and tidy and lines[-1] and lines[0] and not lines[0].startswith(" "):
        yield f"{head} |" if text.endswith("\n") else f"{head} |-"
        yield from (indent + line if line else "" for line in lines)
    else:
        yield f"{head} {yaml_scalar(text)}"


def _one_line(value: Any) -> str | None:
    if isinstance(value, str):
        return None if "\n" in value.strip() else yaml_scalar(value, in_brackets=True)
    if value is None:
        return ""
    if isinstance(value, Block) or len(value) > WIDTH:
        return None
    parts = [_one_line(part) for part in (value.values() if isinstance(value, dict) else value)]
    if None in parts:
        return None
    if isinstance(value, list):
        return f"[{', '.join(filter(None, parts))}]"
    entries = (
        f"{yaml_scalar(key, in_brackets=True)}: {part}" for key, part in zip(value, parts, strict=True)
    )
    return f"{{{', '.join(entries)}}}"
