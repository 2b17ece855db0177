"""The text that Collibra shows under a relation, and the parts of it that are highlighted."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from string import ascii_lowercase, ascii_uppercase
from typing import NamedTuple

from lineagec.backends.catalogues import Json, stable_id
from lineagec.diagnostics.sources import SourceMap
from lineagec.formats.openlineage import FILES
from lineagec.model.graph import Edge, Node
from lineagec.model.origin import offset
from lineagec.queries.contraction import Transformation

FOLDER = "source_codes"
_BETWEEN_PASSAGES = "\n\n"
_NAME = re.compile(r"""[\w@#$*]+|"[^"]*"|'[^']*'|`[^`]*`|\[[^\]]*\]""")
_LOWER_CASE = str.maketrans(ascii_uppercase, ascii_lowercase)
"""Unlike `str.lower`, it keeps every offset."""
_SECRET = re.compile(r"(?:credentials?|password|pwd|secret|secret_(?:access_)?key|sas_token)\s*[=(']", re.I)


class Excerpt(NamedTuple):
    """A passage of source code, and the part of it that bears on one relation."""

    passage: str
    start: int
    end: int
    is_sql: bool = False

    def shows(self, logic: str) -> bool:
        return self.passage[self.start : self.end].translate(_LOWER_CASE) == logic.translate(_LOWER_CASE)


def logic_excerpt(target: Node, logic: str) -> Excerpt:
    passage = f"{target.name} = {logic}" if target.leaf else logic
    return Excerpt(passage, len(passage) - len(logic), len(passage))


def sql_excerpt(edge: Edge, logic: Iterable[str], sources: SourceMap) -> Excerpt | None:
    """Return the statement that gave the edge, marked at its logic or else at its first name."""
    file, position = sources.file_of(edge.origin), offset(edge.origin)
    if (span := file.statement_at(position)) is None:
        return None
    statement, position = file.text[span.start : span.stop], position - span.start
    for text in logic:
        earliest = max(position - len(text) + 1, 0)
        around = statement[earliest : position + len(text)]
        if (found := around.translate(_LOWER_CASE).find(text.translate(_LOWER_CASE))) >= 0:
            return Excerpt(statement, earliest + found, earliest + found + len(text), is_sql=True)
    name = _NAME.match(statement, position)
    return Excerpt(statement, position, name.end() if name else position, is_sql=True)


def may_hold_credentials(statement: str, source: Node, target: Node) -> bool:
    """A statement that loads or writes files may spell out the key of their store."""
    return FILES in (source.resource.type, target.resource.type) or _names_a_secret(statement)


@lru_cache(maxsize=64)
def _names_a_secret(statement: str) -> bool:
    """It is asked again for each column of a statement."""
    return _SECRET.search(statement) is not None


class SourceCode:
    """The file of one transformation. Each passage stands in it once, in the order of first use."""

    def __init__(self, transformation: Transformation) -> None:
        self._node = transformation.named_after
        self._starts: dict[str, int] = {}
        self._length = 0
        self._has_sql = False

    def add(self, excerpt: Excerpt) -> tuple[int, int]:
        """Return the start and the length of its highlight in the file."""
        if excerpt.passage not in self._starts:
            self._starts[excerpt.passage] = self._length
            self._length += len(excerpt.passage) + len(_BETWEEN_PASSAGES)
            self._has_sql |= excerpt.is_sql
        return self._starts[excerpt.passage] + excerpt.start, excerpt.end - excerpt.start

    @property
    def text(self) -> str:
        """A job that has no logic still needs a file, since only that can carry its name."""
        return _BETWEEN_PASSAGES.join(self._starts) or self._node.path

    @property
    def path(self) -> str:
        """Call it once every excerpt is added. The name is safe on any file system, and stays the same."""
        stem = re.sub(r"[^A-Za-z0-9_]+", "-", self._node.name).strip("-")[:60]
        suffix = "sql" if self._has_sql else "txt"
        return f"{FOLDER}/{'-'.join(filter(None, [stem, stable_id(self._node.path)[:12]]))}.{suffix}"

    def references(self, highlights: Iterable[Iterable[tuple[int, int]]]) -> Iterator[Json]:
        """Yield the `source_code` of each relation, given its highlights."""
        path = self.path
        for each in highlights:
            marked = [{"start": start, "len": length} for start, length in sorted(each) if length > 0]
            yield {
                "path": path,
                **({"highlights": marked} if marked else {}),
                "transformation_display_name": self._node.name,
            }
