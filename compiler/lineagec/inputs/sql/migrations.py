"""What runs in a folder of migrations: the files in their order, less the files and sections that undo."""

import re
from collections.abc import Container
from functools import lru_cache
from posixpath import basename

from lineagec.project.input_files import InputFile

_UNDO_FILE = re.compile(
    r"U\d[\d._]*__.*|(?i:(?:.*\.)?down\.sql|.*\.(?:undo|rollback)\.(?:.*\.)?sql)", re.DOTALL
)
_SQITCH_REVERT = re.compile(r"(?<![^/])revert/")
_UP = r"\+goose +up|\+migrate +up|migrate:up|!ups|up(?: migration)?[ \t]*$"
_DOWN = r"\+goose +down|\+migrate +down|migrate:down|!downs|//\s*@undo|create above / drop below"
_MARK = re.compile(
    rf"^[ \t]*(?:# *)?--+[ \t]*(?:(?P<up>{_UP})|{_DOWN}|(?P<bare>down(?: migration)?[ \t]*$)).*",
    re.IGNORECASE | re.MULTILINE,
)
"""As goose, sql-migrate, dbmate, Play, MyBatis, tern and node-pg-migrate write them."""


def natural_order(path: str) -> list[tuple[object, ...]]:
    """Numbers count by their value, so V2 is before V10. Flyway runs its repeatable migrations last."""
    *folders, name = path.split("/")
    return [*map(_numbered, folders), _numbered(f"\U0010ffff{name[3:]}" if name.startswith("R__") else name)]


@lru_cache(maxsize=64)  # The same folders come again and again.
def _numbered(name: str) -> tuple[object, ...]:
    version = re.match(r"V(\d+(?:[._]\d+)*)__", name)
    # V1 is before V1.1, and V1_1 is the same version as that.
    text = f"v{version[1].replace('_', '.')}\0{name[version.end() :]}" if version else name
    parts = re.split(r"([0-9]{1,30})", re.sub(r"\.(?=[a-z]\w*$)", "\0", text.casefold()))
    return ([int(part) if index % 2 else part for index, part in enumerate(parts)], name)


def is_undo_file(file: InputFile, paths: Container[str]) -> bool:
    """`paths` are those of all the input's files."""
    name = basename(file.path)
    deploy = _SQITCH_REVERT.sub("deploy/", file.path)
    if deploy != file.path and deploy in paths:
        return True
    if name.endswith("_down.sql"):  # Alone, it may be such a name as `drill_down.sql`.
        return file.beside(name.removesuffix("down.sql") + "up.sql") is not None
    return bool(_UNDO_FILE.fullmatch(name))


def without_undo_sections(text: str) -> str:
    """Return the text with spaces in place of each section that undoes it, so that positions hold."""
    marks = list(_MARK.finditer(text))
    has_up = False
    for mark, after in zip(marks, [*marks[1:], None], strict=False):
        if mark["up"]:
            has_up, end = True, mark.end()  # Play's mark starts with `#`, which few dialects take.
        elif has_up or not mark["bare"]:  # Alone, `-- Down` may be any comment.
            end = after.start() if after else len(text)
        else:
            continue
        text = text[: mark.start()] + re.sub(".", " ", text[mark.start() : end]) + text[end:]
    return text
