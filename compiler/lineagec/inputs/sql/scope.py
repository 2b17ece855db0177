"""Finding what a column's name means at one place in a query."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial

from sqlglot import exp

from lineagec.diagnostics.problems import Nearest
from lineagec.diagnostics.wording import listing
from lineagec.inputs.sql.dialects import Name
from lineagec.inputs.sql.reporting import Reporter
from lineagec.inputs.sql.values import LOST, Relation, Value, struct_of

DECLARE_IT = (
    "add its definition to the SQL, or declare it in the project (an import names that with --project)"
)


@dataclass
class Scope:
    outer: "Scope | None" = None
    ctes: Mapping[str, Relation] = field(default_factory=dict)
    row: Relation = field(default_factory=Relation)
    """All that FROM has joined so far."""
    ranges: list[tuple[tuple[str, ...], Relation]] = field(default_factory=list)
    """Each item of FROM, with the keys of its alias or else of its path."""
    aliases: dict[str, Value] = field(default_factory=dict)
    """The results of SELECT that may be referred to here."""
    trusts_aliases: bool = False
    """As in GROUP BY, where a result's name is not in doubt just because a table's columns are unlisted."""
    windows: Mapping[str, exp.Expr] = field(default_factory=dict)

    def inner(self) -> "Scope":
        return Scope(self, self.ctes)

    def outwards(self) -> Iterator["Scope"]:
        scope: Scope | None = self
        while scope:
            yield scope
            scope = scope.outer

    def has_column(self, name: Name) -> bool:
        return any(each.row.named(name) for each in self.outwards())

    def ranges_named(self, qualifiers: Sequence[Name]) -> list[Relation]:
        keys = tuple([name.key for name in qualifiers])
        scope: Scope | None = self
        while scope:
            found = [each for path, each in scope.ranges if path == keys] or [
                each for path, each in scope.ranges if path[-len(keys) :] == keys
            ]
            if found:
                return found
            scope = scope.outer
        return []


def _are_one_table(rows: Sequence[Relation], name: Name) -> bool:
    """Whether a subquery and the queries around it could only find the name in one stored table.

    If that table has the column, the innermost use of the table is the one that is meant.
    """
    holders = [row.may_hold(name) for row in rows]
    if len(holders[0]) != 1 or any(row.named(name) for row in rows):
        return False
    tables = {each.tables for level in holders for each in level}
    return len(tables) == 1 and len(holders[0][0].tables) == 1


def _dotted(parts: Sequence[Name]) -> str:
    return ".".join([part.text for part in parts])


def _field(column: Value, parts: Sequence[Name], first: int) -> Value:
    """Follow the parts from `first` on."""
    return column.part(parts[first:], partial(_dotted, parts)) if first < len(parts) else column


class Resolver:
    """Looks up one reference to a column, and reports if it cannot."""

    def __init__(self, reporter: Reporter, at: exp.Expr | None) -> None:
        self._reporter, self._at = reporter, at

    def resolve(self, parts: Sequence[Name], scope: Scope, *, has_structs: bool) -> Value:
        """Parts after the column's own are fields of a struct."""
        for index in range(len(parts) - 1, 0, -1):
            if ranges := scope.ranges_named(parts[:index]):
                if len(ranges) > 1:
                    return self._lost(f"`{parts[index - 1].text}` names several tables here")
                value = self.within(ranges[0], parts[index], f"`{parts[index - 1].text}`")
                return _field(value, parts, index + 1)
        if len(parts) == 1:
            return self._unqualified(parts[0], scope)
        if has_structs or scope.has_column(parts[0]):
            return _field(self._unqualified(parts[0], scope), parts, 1)
        return self._lost(f"`{_dotted(parts)}` names no table of this query")

    def within(self, relation: Relation, name: Name, owner: str) -> Value:
        if (value := relation.value_of(name)) is not None:
            return value
        holders = [each.owner for each in relation.named(name) or relation.may_hold(name)]
        if len(holders) > 1:
            return self._ambiguous(name, holders)
        if holders:
            return self._lost(f"where `{name.text}` of `{holders[0]}` comes from is not known")
        known = [column.name.text for column in relation.columns if column.name]
        return self._lost(f"{owner} has no column `{name.text}`", Nearest(name.text, lambda: known))

    def _unqualified(self, name: Name, scope: Scope) -> Value:
        possible: list[tuple[Relation, list[str]]] = []
        for level in scope.outwards():
            unlisted = [each.owner for each in level.row.may_hold(name)]
            if named := level.row.named(name):
                possible.append((level.row, [each.owner for each in named]))
                break
            if name.key in level.aliases and not possible:
                if unlisted and not level.trusts_aliases:
                    message = f"`{name.text}` could be the result of that name, or a column of"
                    return self._lost(f"{message} {listing(unlisted, 'or')}", DECLARE_IT)
                return level.aliases[name.key]
            if unlisted:
                possible.append((level.row, unlisted))
        if len(possible) > 1 and not _are_one_table([row for row, _ in possible], name):
            return self._ambiguous(name, [owner for _, owners in possible for owner in owners])
        if ranges := [] if possible and possible[0][0].named(name) else scope.ranges_named([name]):
            if not possible and not ranges[0].unlisted:  # A whole row, as in `to_json(t)`.
                return struct_of(ranges[0].visible, name.text)
            return self._lost(f"`{name.text}` could be a column, or a whole row of that table", DECLARE_IT)
        return self.within(possible[0][0] if possible else scope.row, name, "what this query reads")

    def _ambiguous(self, name: Name, owners: Sequence[str]) -> Value:
        message = f"`{name.text}` could belong to {listing(owners, 'or')}, so it is not linked"
        return self._lost(message, "qualify it, or import the definitions of these tables too")

    def _lost(self, message: str, hint: str | Nearest | None = None) -> Value:
        self._reporter.unresolved(message, self._at, hint)
        return LOST
