"""The names in a cell, as analysts write them."""

import re

_QUOTED = r'"[^"]+"|\[[^\]]+\]|`[^`]+`'
_ITEM = re.compile(rf"(?:{_QUOTED}|\([^()]*\)|(?![,;\n\t]|  | [+&] ).)+")
_STEP = re.compile(rf"(?:{_QUOTED}|[^.])+")
_IS_QUOTED = re.compile(_QUOTED)
_EXTENSION = r"\.(?:csv|tsv|txt|dat|jsonl?|xml|xlsx?|parquet|avro|orc|gz|zip)"
_FILE = re.compile(rf"[/\\]|{_EXTENSION}\Z", re.IGNORECASE)
_PATH = re.compile(rf"\A/|://|/\Z|{_EXTENSION}\Z", re.IGNORECASE)
_ALTERNATIVES = re.compile(rf"\s(?:and|or|union|/)\s|\||{_EXTENSION}/", re.IGNORECASE)
# The two joiners belong to the spelling of some scripts, so they count only beside ASCII or at an end.
_INVISIBLE = re.compile(
    r"[\u00ad\u200b\u200e\u200f\u202a-\u202e\u2060\u2066-\u2069\ufeff]"
    r"|(?<![^\x00-\x7f])[\u200c\u200d]+|[\u200c\u200d]+(?![^\x00-\x7f])"
)
_ODD_SPACE = re.compile(r"[\u00a0\u2000-\u200a\u202f]")
_DITTO = r'"|\'\'|\u3003|-"-|ditto|(?:same )?as above|see above'
_IS_DITTO = re.compile(_DITTO, re.IGNORECASE)
_EXPRESSION = re.compile(
    rf"\w\(|\|\||[=*<>]|\A'| [-/] |\A(?:tbd|tbc|todo|\?+|#[a-z/0]+[!?]|{_DITTO})\Z", re.IGNORECASE
)
_REMARK = re.compile(
    r"\sjoin\s|\An/a\s|\A(?:derived|calculated|computed|constant|hard[- ]?coded?|(?:system|auto)[- ]generated"
    r"|sysdate|current_(?:date|timestamp)|various|multiple|tbd|tbc|\?+|#[a-z/0]+[!?])\Z",
    re.IGNORECASE,
)
_PROSE = re.compile(r"[()/+]|\s(?:and|or)\s|(?:\s+\S+){3}", re.IGNORECASE)


def as_seen(cell: str) -> str:
    """Return the text as it looks: pasting leaves characters of no width, and spaces that do not break."""
    return (cell if cell.isascii() else _ODD_SPACE.sub(" ", _INVISIBLE.sub("", cell))).strip()


def items(cell: str) -> list[str]:
    """Parted by commas, semicolons, line breaks, ` + `, ` & `, or several spaces."""
    found = (item.strip().removeprefix("+ ").removeprefix("& ") for item in _ITEM.findall(cell))
    return list(dict.fromkeys(filter(None, found)))


def steps(name: str) -> list[str]:
    """`sales.[Order Lines]` has two. A file's name has one."""
    if _FILE.search(name):
        return [unquoted(name)]
    return column_steps(name)


def column_steps(name: str) -> list[str]:
    """A column is no file, so `address.zip` has two."""
    return [unquoted(step.strip()) for step in _STEP.findall(name) if step.strip()] or [name]


def unquoted(name: str) -> str:
    return name[1:-1] if _IS_QUOTED.fullmatch(name) else name


def is_expression(item: str) -> bool:
    return _EXPRESSION.search(_IS_QUOTED.sub("x", item)) is not None


def is_doubtful(item: str) -> bool:
    """It could be a name, or a remark, or several names."""
    return _PROSE.search(_IS_QUOTED.sub("x", item)) is not None or is_remark(item)


def may_be_several(table: str) -> bool:
    """Return True for a name like `shop_eu / shop_us`, but not for the path of a file."""
    bare = _IS_QUOTED.sub("x", table)
    return _ALTERNATIVES.search(bare) is not None or ("/" in bare and not _PATH.search(bare))


def is_remark(item: str) -> bool:
    """What analysts write where there is no one name to give, such as `Derived`."""
    return _REMARK.search(_IS_QUOTED.sub("x", item)) is not None


def is_ditto(cell: str) -> bool:
    return _IS_DITTO.fullmatch(cell) is not None
