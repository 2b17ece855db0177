"""The names in a cell, as analysts write them."""

import re

_QUOTED = r'"[^"]+"|\[[^\]]+\]|`[^`]+`'
_ITEM = re.compile(rf"(?:{_QUOTED}|\([^()]*\)|(?![,;\n\t]|  | [+&] ).)+")
_STEP = re.compile(rf"(?:{_QUOTED}|[^.])+")
_IS_QUOTED = re.compile(_QUOTED)
_FILE = re.compile(r"[/\\]|\.(?:csv|tsv|txt|dat|jsonl?|xml|xlsx?|parquet|avro|orc|gz|zip)\Z", re.IGNORECASE)
_EXPRESSION = re.compile(r"\w\(|\|\||[=*<>]|\A'| [-/] |\A(?:tbd|tbc|todo|\?+)\Z", re.IGNORECASE)
_PROSE = re.compile(r"[()/+]|\s(?:and|or)\s|(?:\s+\S+){3}", re.IGNORECASE)


def items(cell: str) -> list[str]:
    """Parted by commas, semicolons, line breaks, ` + `, ` & `, or several spaces."""
    found = (item.strip().removeprefix("+ ").removeprefix("& ") for item in _ITEM.findall(cell))
    return list(dict.fromkeys(filter(None, found)))


def steps(name: str) -> list[str]:
    """`sales.[Order Lines]` has two. A file's name has one."""
    if _FILE.search(name):
        return [unquoted(name)]
    return [unquoted(step.strip()) for step in _STEP.findall(name) if step.strip()] or [name]


def unquoted(name: str) -> str:
    return name[1:-1] if _IS_QUOTED.fullmatch(name) else name


def is_expression(item: str) -> bool:
    return _EXPRESSION.search(_IS_QUOTED.sub("x", item)) is not None


def is_doubtful(item: str) -> bool:
    """It could be a name, or a remark, or several names."""
    return _PROSE.search(_IS_QUOTED.sub("x", item)) is not None
