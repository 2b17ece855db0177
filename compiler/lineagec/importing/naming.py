"""How a source spells things: short references, the aliases that they need, and keys for details."""

import re
from collections import Counter
from collections.abc import Container, Iterable, Sequence

from lineagec.formats.manta import MANTA_NAMES
from lineagec.lowering.flows.tables import Tables
from lineagec.model.details import Details, Fact, FactKey, Field
from lineagec.model.graph import Node
from lineagec.model.paths import Substituted, Typed, format_segment, without_variables
from lineagec.syntax.values import open_brackets

_LONGEST_SLUG = 40


def segment_text(node: Node) -> str:
    """Spell one step of a path in a source. It has the type only where a sibling has the same name."""
    name = node.name
    if isinstance(name, Substituted):
        return format_segment(Typed(name.written, node.type) if node.namesakes else name.written)
    if name.isidentifier() and not node.namesakes:
        return name
    segment = Typed(name, node.type, quoted=node.segment.startswith('"')) if node.namesakes else name
    return without_variables(format_segment(segment))


def slug(text: str, separator: str) -> str:
    """Keep only letters, digits and the separator, so that no name decides where a file goes."""
    return separator.join(re.findall("[a-z0-9]+", text.lower()))[:_LONGEST_SLUG].strip(separator)


class Numbering:
    """Gives each name once: `a`, then `a_2`."""

    def __init__(self, separator: str, taken: Iterable[str] = ()) -> None:
        self._separator, self._taken = separator, set(taken)
        self._last: Counter[str] = Counter()

    def unused(self, name: str) -> str:
        numbered = name
        while numbered in self._taken:
            self._last[name] += 1
            numbered = f"{name}{self._separator}{self._last[name] + 1}"
        self._taken.add(numbered)
        return numbered


class Namer:
    """The parent of a table gets an alias when a flow first needs it, if its path has more than two steps."""

    def __init__(self, taken: Iterable[str], *, with_aliases: bool = True) -> None:
        self._with_aliases = with_aliases
        self.aliases: dict[Node, str] = {}
        self._numbering = Numbering("_", taken)

    def reference(self, node: Node) -> str:
        table, parent = node.table, node.table.parent
        if not self._with_aliases:
            return f"/{full_path(node)}"
        if parent is None or parent.parent is None or parent.parent.parent is None:
            return ("/" if parent is None else "") + full_path(node)
        if parent not in self.aliases:
            self.aliases[parent] = self._numbering.unused(slug(parent.name, "_") or "nodes")
        return "/".join([self.aliases[parent], *map(segment_text, dict.fromkeys([table, node]))])


def full_path(node: Node) -> str:
    return "/".join(map(segment_text, node.ancestry()))


class ColumnNamer:
    """The shortest text that means a source column in the `columns` or `filter` of one flow."""

    def __init__(self, namer: Namer, tables: Sequence[Node]) -> None:
        self._namer, self._tables = namer, set(tables)
        self._table_names = Counter(table.name for table in tables)
        self._named = Tables(tables).columns_named

    def __call__(self, column: Node) -> str:
        table = column.table
        if table in self._tables and not column.namesakes:
            alone = format_segment(column.name)
            # The compiler tries the text as a literal name first.
            if len(self._named(column.name)) == 1 and (alone == column.name or not self._named(alone)):
                return alone
            short = f"{segment_text(table)}/{format_segment(column.name)}"
            if self._table_names[table.name] == 1 and not self._named(short) and "${" not in short:
                return short
        reference = self._namer.reference(column)
        misread = reference.count("/") == 1 or self._named(reference)
        return f"/{full_path(column)}" if misread else reference


def representable(details: Details, fields: Container[Field]) -> Details:
    """A field that has no key here, or has several values, becomes the attribute that it stands for."""
    if not details:
        return details
    result: dict[FactKey, Fact] = {}
    for key, fact in details.items():
        if isinstance(key, Field):
            unbalanced = key is Field.DATATYPE and open_brackets(fact.values[0])
            key = key if key in fields and len(fact.values) == 1 and not unbalanced else MANTA_NAMES[key]
        result[key] = Fact(result[key].values + fact.values, 0) if key in result else fact
    return result
