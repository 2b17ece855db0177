"""Some migration tools keep a migration and its undoing in one file, parted by comments."""

import re

_UP = r"\+goose +up|\+migrate +up|migrate:up|!ups|up(?: migration)?[ \t]*$"
_DOWN = r"\+goose +down|\+migrate +down|migrate:down|!downs|//\s*@undo|create above / drop below"
_MARK = re.compile(
    rf"^[ \t]*(?:# *)?--+[ \t]*(?:(?P<up>{_UP})|{_DOWN}|(?P<bare>down(?: migration)?[ \t]*$)).*",
    re.IGNORECASE | re.MULTILINE,
)
"""As goose, sql-migrate, dbmate, Play, MyBatis, tern and node-pg-migrate write them."""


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
