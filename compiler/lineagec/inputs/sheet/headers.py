"""Which column of a sheet plays which role."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import product, zip_longest
from typing import NamedTuple

from lineagec.diagnostics.wording import did_you_mean, listing
from lineagec.errors import UsageError
from lineagec.formats.spreadsheet import uncell
from lineagec.inputs.sheet.cells import as_seen
from lineagec.inputs.sink import OptionWording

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
    "etllogic expression derivation formula calculation etlrule etlrules transformationorrule "
    "extractiontransformationrules mappingrules conversionrule sqlexpression",
    "comment": "comment comments commentfield note notes remark remarks description",
    "job": "job etljob process pipeline",
    "type": "edgetype lineagetype mappingtype",
}
_SPELLINGS = {word: role for role, words in _OTHERS.items() for word in words.split()} | {
    side_word + part_word: f"{side}_{part}"
    for (side, side_words), (part, part_words) in product(_SIDES.items(), _PARTS.items())
    for side_word, part_word in product(side_words.split(), part_words.split())
}
# These have other meanings too, so they fill only a role that no usual spelling has taken.
_LOOSE_SIDES = {"source": "parent legacy", "target": "child dw dwh edw warehouse"}
_LOOSE_PARTS = {"table": "model relation"}
_LOOSE_SPELLINGS = {
    side_word + part_word: f"{side}_{part}"
    for side, part in product(_SIDES, _PARTS)
    for side_word in f"{_SIDES[side]} {_LOOSE_SIDES[side]}".split()
    for part_word in f"{_PARTS[part]} {_LOOSE_PARTS.get(part, '')}".split()
}
_CAPTIONS = dict.fromkeys(("table", "physicaltable", "model", "entity"), "target_table") | dict.fromkeys(
    ("schema", "databaseschema"), "target_schema"
)
_ENDS = ("source_table", "source_column", "target_table", "target_column")
ROLES = (*(f"{side}_{part}" for side in _SIDES for part in _PARTS), *_OTHERS)


class Header(NamedTuple):
    row: int
    """Counted from 0."""
    titles: Sequence[str]
    columns: Mapping[str, Sequence[int]]
    """By role."""

    def unread(self) -> list[int]:
        read = {position for positions in self.columns.values() for position in positions}
        return [position for position in range(len(self.titles)) if position not in read]

    def position_of(self, title: str) -> int | None:
        return next((i for i, each in enumerate(self.titles) if _key(each) == _key(title)), None)

    def options_to_try(self, option: OptionWording) -> str:
        """Word a hint with a `--column` option for each table or column that no header stands for."""
        unread = [title for position in self.unread() if (title := self.titles[position])]
        missing = [role for role in _ENDS if role not in self.columns] or ["ROLE"]
        title = unread[0] if len(unread) == len(missing) == 1 else "HEADER"
        return "try " + option("column", **dict.fromkeys(missing, title))


def role_named(text: str) -> str:
    role = text.strip().lower().replace("-", "_")
    if role not in ROLES:
        known = listing(ROLES, most=len(ROLES))
        raise UsageError(f"there is no role `{role}`: they are {known}.{did_you_mean(role, ROLES)}")
    return role


def find_header(rows: Sequence[Sequence[str]], named: Mapping[str, str]) -> Header | None:
    """Return the first row that best names a source and a target. `named` wins over usual spellings."""
    header = likeliest_header(rows, named)
    return header if header and _has_both_sides(header.columns) else None


def likeliest_header(rows: Sequence[Sequence[str]], named: Mapping[str, str]) -> Header | None:
    """Return the row that is most like a header, even if it lacks a side."""
    given = {_key(title): role for role, title in named.items()}
    return max(_candidates(rows, given), key=lambda each: each[0], default=(None, None))[1]


def _candidates(
    rows: Sequence[Sequence[str]], given: Mapping[str, str]
) -> Iterator[tuple[tuple[int, ...], Header]]:
    """Yield each reading of each row, after its merit."""
    for index, row in enumerate(rows[:SEARCHED_ROWS]):
        titles = [as_seen(uncell(cell)) for cell in row]
        above = rows[index - 1] if index and not captions(rows[index - 1]) else []
        for candidate in (titles, _under_groups(above, titles)):
            usual: dict[str, list[int]] = {}
            for position, title in enumerate(candidate):
                role = _usual_role(title)
                if role := given.get(_key(title)) or (None if role in given.values() else role):
                    usual.setdefault(role, []).append(position)
            header = _completed(Header(index, candidate, usual))
            ends = sum(role in usual for role in _ENDS)
            if _has_both_sides(header.columns):
                # A bare `Source` and `Target` are a last resort, since they often stand over the header.
                by_column = ends > 0 and all(f"{side}_column" in header.columns for side in _SIDES)
                yield (1, by_column, ends > 0, -index, len(usual)), header
            elif any(titles):
                yield (0, ends, sum(map(bool, titles)), -index), header


def _has_both_sides(columns: Mapping[str, Sequence[int]]) -> bool:
    return all(_has_side(columns, side) for side in _SIDES)


def _has_side(columns: Mapping[str, Sequence[int]], side: str) -> bool:
    return f"{side}_column" in columns or f"{side}_table" in columns


def _completed(header: Header) -> Header:
    """Give the roles that are still open to the headers that could mean other things."""
    columns = dict(header.columns)
    free = {position: _stem(header.titles[position]) for position in header.unread()}

    def fill(spellings: Mapping[str, str]) -> None:
        taken = set(columns)
        for position, word in list(free.items()):
            if (role := spellings.get(word)) and role not in taken:
                columns[role] = [*columns.get(role, ()), position]
                del free[position]

    fill(_LOOSE_SPELLINGS)
    # Where just one side is named, a plain `Table` or `Column Name` belongs to the other.
    named = [side for side in _SIDES if _has_side(columns, side) or side in free.values()]
    for side in _SIDES:
        if side not in named and named:
            for part in ("schema", "table", "column", "datatype"):
                for word in f"{_PARTS[part]} {_LOOSE_PARTS.get(part, '')}".split():
                    fill({word: f"{side}_{part}"} if word not in ("owner", "type") else {})
    by_column = any(f"{side}_column" in columns for side in _SIDES) or not any(map(columns.get, _ENDS))
    for side in _SIDES:
        fill({side: f"{side}_column"} if by_column else {})
        fill({side: f"{side}_table"})
    return header._replace(columns=columns)


def captions(row: Sequence[str]) -> dict[str, str]:
    """Return by role the tables and schemas that a row names by a label, as `Table Name: DimShop`."""
    cells = [text for cell in row for part in cell.split(":", 1) if (text := as_seen(part))]
    found = {}
    for label, value in zip(cells[::2], cells[1::2], strict=False):
        role = _CAPTIONS.get(_stem(label)) or _LOOSE_SPELLINGS.get(_stem(label), "")
        # Labels may also run along a row, with their values beneath them.
        is_label = _usual_role(value) or _key(value) in _SIDES or value.casefold().startswith("table ")
        if role.partition("_")[2] in LEVELS and not is_label:
            found[role] = value
    return found


def _under_groups(above: Sequence[str], titles: Sequence[str]) -> list[str]:
    """`Source` and `Target`, each merged over its own `Table` and `Column`."""
    combined, group = [], ""
    for over, title in zip_longest(map(as_seen, above), titles, fillvalue=""):
        group = over or group
        joined = f"{group} {title}"
        combined.append(joined if title and _usual_role(joined) else title or over)
    return combined


def _usual_role(title: str) -> str | None:
    return _SPELLINGS.get(_stem(title))


def _stem(title: str) -> str:
    return re.sub("names?$", "", _key(re.sub(r"\(.*?\)", "", title)))


def _key(title: str) -> str:
    return re.sub(r"[\W_]+", "", title.casefold()) or title
