"""Which column of a sheet plays which role."""

import re
from collections.abc import Mapping, Sequence
from itertools import product, zip_longest
from typing import NamedTuple

from lineagec.diagnostics.wording import did_you_mean, listing
from lineagec.errors import UsageError
from lineagec.formats.spreadsheet import uncell

SEARCHED_ROWS = 50
LEVELS = ("system", "database", "schema", "table")

_SIDES = {
    "source": "source src from input origin upstream",
    "target": "target tgt trg to output destination dest downstream",
}
_PARTS = {
    "system": "system application",
    "database": "database db",
    "schema": "schema owner",
    "table": "table tbl tables entity file object dataset view tablefile filetable tableview",
    "column": "column col columns field fields attribute element dataelement columnfield fieldcolumn",
    "datatype": "datatype type columntype fieldtype columndatatype fielddatatype",
    "description": "description columndescription fielddescription definition",
    "path": "lineagepath",
}
_OTHERS = {
    "logic": "logic transformation transformations transform transformationlogic transformationrule "
    "transformationrules rule rules businessrule businessrules businesslogic mappingrule mappinglogic "
    "etllogic expression derivation formula calculation",
    "comment": "comment comments commentfield note notes remark remarks description",
    "job": "job etljob process pipeline",
    "type": "edgetype lineagetype mappingtype",
}
_SPELLINGS = {word: role for role, words in _OTHERS.items() for word in words.split()} | {
    side_word + part_word: f"{side}_{part}"
    for (side, side_words), (part, part_words) in product(_SIDES.items(), _PARTS.items())
    for side_word, part_word in product(side_words.split(), part_words.split())
}
ROLES = (*(f"{side}_{part}" for side in _SIDES for part in _PARTS), *_OTHERS)


class Header(NamedTuple):
    row: int
    """Counted from 0."""
    titles: Sequence[str]
    columns: Mapping[str, Sequence[int]]
    """By role."""


def role_named(text: str) -> str:
    role = text.strip().lower().replace("-", "_")
    if role not in ROLES:
        known = listing(ROLES, most=len(ROLES))
        raise UsageError(f"there is no role `{role}`: they are {known}.{did_you_mean(role, ROLES)}")
    return role


def find_header(rows: Sequence[Sequence[str]], named: Mapping[str, str]) -> Header | None:
    """The first row that names a source and a target. `named` is by role, and wins over usual spellings."""
    given = {_key(title): role for role, title in named.items()}
    # A bare `Source` or `Target` is a last resort, since it often stands over a row of headers.
    bare = {side: f"{side}_column" for side in _SIDES if f"{side}_column" not in named}
    return _find(rows, given) or _find(rows, bare | given)


def _find(rows: Sequence[Sequence[str]], given: Mapping[str, str]) -> Header | None:
    for index, row in enumerate(rows[:SEARCHED_ROWS]):
        titles = [uncell(cell).strip() for cell in row]
        for candidate in (titles, _under_groups(rows[index - 1] if index else [], titles)):
            columns: dict[str, list[int]] = {}
            for position, title in enumerate(candidate):
                usual = _usual_role(title)
                if role := given.get(_key(title)) or (None if usual in given.values() else usual):
                    columns.setdefault(role, []).append(position)
            if all(f"{side}_column" in columns or f"{side}_table" in columns for side in _SIDES):
                return Header(index, candidate, columns)
    return None


def _under_groups(above: Sequence[str], titles: Sequence[str]) -> list[str]:
    """`Source` and `Target`, each merged over its own `Table` and `Column`."""
    combined, group = [], ""
    for over, title in zip_longest(map(str.strip, above), titles, fillvalue=""):
        group = over or group
        joined = f"{group} {title}"
        combined.append(joined if title and _usual_role(joined) else title or over)
    return combined


def _usual_role(title: str) -> str | None:
    key = _key(re.sub(r"\(.*?\)", "", title))
    return _SPELLINGS.get(key) or _SPELLINGS.get(re.sub("names?$", "", key))


def _key(title: str) -> str:
    return re.sub(r"[\W_]+", "", title.casefold()) or title
