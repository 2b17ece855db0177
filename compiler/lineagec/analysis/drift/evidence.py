"""What SQL, dbt, OpenLineage or a database says, and how far that goes. What it cannot see is no drift."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property

from lineagec.diagnostics.codes import Code
from lineagec.diagnostics.problems import Problem
from lineagec.diagnostics.wording import listing
from lineagec.errors import UsageError
from lineagec.formats.openlineage import dataset_name
from lineagec.formats.sql_names import NAME, WRITTEN_TABLE, names_in
from lineagec.importing.imported import Imported
from lineagec.inputs.sink import Input, Sink
from lineagec.inputs.sql.dialects import dialect_named
from lineagec.model.details import Field
from lineagec.model.graph import Graph, Node
from lineagec.model.origin import Origin
from lineagec.model.template import JOB_ROLES, Role
from lineagec.project.load import Project
from lineagec.queries.compare import by_first_fit, counterparts
from lineagec.queries.contraction import Jobs

_ROUTINE = re.compile(rf"\b(?:PROC|PROCEDURE|FUNCTION|TRIGGER|EVENT){NAME}", re.IGNORECASE)
_SHAPED = re.compile(
    rf"\A(?:CREATE\b[^(]*?|ALTER\s+(?=.*\b(?:ADD|DROP|RENAME|MODIFY|CHANGE|TYPE)\b))\b(?:TABLE|VIEW){NAME}",
    re.IGNORECASE | re.DOTALL,
)
_TO_MATCH_PATHS = {
    **dict.fromkeys(("sql", "database"), "; give the project's path with --into"),
    "dbt": "; give the project's names with --into or --rename",
    "openlineage": "",
}


class Evidence:
    """An input read on its own, with the project's variables and templates, and paired with the project."""

    def __init__(self, input: Input, project: Project, ours: Graph) -> None:
        def read(sink: Sink) -> str | None:
            self._sink = sink
            return input.read(sink)

        self.format = input.name
        self.dialect = dialect_named(input.dialect) if input.dialect else None
        """Set if the evidence is SQL, whose names and types are exact."""
        self._imported = Imported(input._replace(read=read), project._replace(documents={}, inputs=()))
        self.graph, self.problems = self._imported.graph, self._imported.problems
        match = by_first_fit(
            lambda ours, theirs: ours.name == theirs.name and _is_same_kind(ours, theirs),
            lambda ours, theirs: self._folds_to(ours, theirs) and _is_same_kind(ours, theirs),
            self._folds_to,
        )
        moved = self._by_dataset_name(ours) if self.format == "openlineage" else None
        self.theirs = dict(counterparts(ours.roots, self.graph.roots, match, moved))
        """The evidence's node for each of the project's that it has."""
        self.theirs.update(list(_unnamed_columns(self.theirs)))
        self.ours = {theirs: ours for ours, theirs in self.theirs.items()}

    def require_common_ground(self) -> None:
        """A mistyped `--into` would otherwise pass every check, as would another dbt target's manifest."""
        if self.schemas or (self.format != "dbt" and any(map(_is_table, self.theirs))):
            return
        holders = (each.parent for each in tables_of(self.graph) if each not in self.ours)
        paths = listing(dict.fromkeys(each.path for each in holders if each))
        found = f"the project has none of the evidence's tables in {paths}" if paths else "there is no table"
        raise UsageError(f"nothing was compared: {found}{_TO_MATCH_PATHS[self.format]}")

    def _folds_to(self, ours: Node, theirs: Node) -> bool:
        """The project's name may be written as in SQL without quotes. The two differ at most in case."""
        if not self.dialect or ours.name == theirs.name or theirs.role not in (Role.DATASET, Role.FIELD):
            return True
        return self.dialect.name(ours.name, quoted=False).key == self.dialect.stored(theirs.name).key

    def _by_dataset_name(self, ours: Graph) -> dict[Node, Node]:
        """Events know a table by its server and name, and not by what the project calls its resource."""
        theirs = {dataset_name(each, {}): each for each in tables_of(self.graph)}
        named = ((each, dataset_name(each, {})) for each in tables_of(ours))
        return {table: theirs.pop(name) for table, name in named if name in theirs}

    @cached_property
    def schemas(self) -> list[Node]:
        """The project's schemas of which the evidence lists every table. Events show only what ran."""
        if self.format == "database":
            covered: Sequence[Node | None] = list(self._sink.whole_schemas)
        elif self.format == "sql":
            covered = [table.parent for table in tables_of(self.graph) if self._lists_columns(table)]
        elif self.format == "dbt":
            covered = [flow.target.table.parent for flow in self._sink.flows if _is_table(flow.target.table)]
        else:
            covered = []
        return [self.ours[each] for each in dict.fromkeys(covered) if each and each in self.ours]

    @cached_property
    def dropped_schemas(self) -> list[Node]:
        """The project's schemas that would have been read, if the database had them."""
        return [
            schema
            for database, is_read in self._sink.whole_databases.items()
            if database in self.ours
            for schema in self.ours[database].children.values()
            if schema not in self.schemas and is_read(schema.name)
        ]

    def lacks(self, node: Node) -> bool:
        """Return True if a table or a routine of the project, in a covered schema, is surely not there."""
        if any(each in self.dropped_schemas for each in node.ancestry()):
            return True
        theirs = self.theirs.get(node)
        if node.role in JOB_ROLES:
            return not theirs and bool(self.dialect) and not self.defines_routine(node)
        if theirs and theirs.parent in self._sink.whole_schemas:
            # A view or a routine may still mention a table that was dropped.
            is_listed = theirs.name in self._sink.whole_schemas[theirs.parent]
            return not is_listed and not self._lists_columns(theirs)
        return not theirs and not self.doubts_columns(node)

    def is_partition(self, table: Node, whole: Node) -> bool:
        """Return True if the evidence has the one as a part of the other. Either may be the project's."""
        return self._sink.partitions.get(self.theirs.get(table, table)) is self.theirs.get(whole, whole)

    def defines_routine(self, job: Node) -> bool:
        """A routine that writes nothing need not be a node of the evidence."""
        is_covered = not set(self.schemas).isdisjoint(job.ancestry())
        return is_covered and job.name.casefold() in self._routine_names

    def has_all_columns(self, table: Node) -> bool:
        """Return True if the columns of the evidence's table are all that it has."""
        return self._lists_columns(table) and not self.doubts_columns(table)

    def _lists_columns(self, table: Node) -> bool:
        if self.format == "openlineage":  # Only the facet `schema` gives types.
            return any(Field.DATATYPE in column.details for column in table.leaves())
        return table.is_table and table not in self._sink.open_tables

    def can_see(self, table: Node) -> bool:
        """Return True if the evidence would show a flow from this table of the project."""
        return table in self.theirs or _database_of(table) in self._databases

    def doubts_columns(self, table: Node) -> bool:
        """Return True if a statement that makes or alters a table of this name was left out."""
        return table.name.casefold() in self._unread_tables

    def doubts_lineage(self, node: Node) -> bool:
        """Return True if the reader could not follow all that a table or a job of this name is given."""
        return node.name.casefold() in self._partly_read

    @cached_property
    def _databases(self) -> set[Node | None]:
        paired = filter(_is_table, self.theirs)
        return {*map(_database_of, paired), *(schema.parent for schema in self.schemas)}

    @cached_property
    def _routine_names(self) -> set[str]:
        files = (each for each in self.problems.sources.files if self._imported.is_in_input(each.start))
        return {name for file in files if self.dialect for name in names_in(_ROUTINE, file.text)}

    @cached_property
    def _unread_tables(self) -> set[str]:
        passages = self._passages(Code.UNREADABLE_INPUT) if self.format == "sql" else ()
        return {name for _, text in passages for name in names_in(_SHAPED, text)}

    @cached_property
    def _partly_read(self) -> set[str]:
        passages = sorted({*self._passages(Code.UNREADABLE_INPUT), *self._passages(Code.UNRESOLVED_LINEAGE)})
        names = {
            name
            for _, text in passages
            for each in (_ROUTINE, WRITTEN_TABLE)
            for name in names_in(each, text)
        }
        starts, jobs = [start for start, _ in passages], Jobs()
        for flow in self._sink.flows:
            index = bisect_right(starts, flow.origin) - 1
            if index >= 0 and flow.origin <= starts[index] + len(passages[index][1]):
                written = (flow.target.table, flow.job, jobs.of(flow.target))
                names.update(each.name.casefold() for each in written if each)
        return names

    def _passages(self, code: Code) -> Iterator[tuple[Origin, str]]:
        """Yield the start and the text of each statement, model or event that has such a warning."""
        statements: dict[Origin, list[Origin]] = {}
        for problem in self.problems:
            if problem.code is code:
                yield self._passage(problem, statements)

    def _passage(self, problem: Problem, statements: dict[Origin, list[Origin]]) -> tuple[Origin, str]:
        file = self.problems.sources.file_of(problem.origin)
        if self.format == "openlineage":
            return problem.origin, ""
        if self.format != "sql" or not self.dialect:
            return file.start, file.text
        if file.start not in statements:
            from lineagec.inputs.sql.script import split  # It needs the extra `sql`.

            statements[file.start] = [0, *(tokens[0].start for tokens in split(file.text, self.dialect))]
        starts = statements[file.start]
        after = bisect_right(starts, problem.origin - file.start)
        end = starts[after] - 1 if after < len(starts) else None
        return file.start + starts[after - 1], file.text[starts[after - 1] : end]


def tables_of(graph: Graph) -> Iterator[Node]:
    return filter(_is_table, graph.nodes())


def _is_table(node: Node) -> bool:
    return not node.leaf and node.role is Role.DATASET


def _unnamed_columns(paired: Mapping[Node, Node]) -> Iterator[tuple[Node, Node]]:
    """Where a query gives a column no name, the SQL reader and the database each make one up."""
    taken = set(paired.values())
    for table, theirs in paired.items():
        for number, (one, other) in enumerate(zip(table.leaves(), theirs.leaves(), strict=False), 1):
            if one not in paired and other not in taken and f"_col{number}" in (one.name, other.name):
                yield one, other


def _is_same_kind(ours: Node, theirs: Node) -> bool:
    """A trigger or a function may have the name of a table."""
    return ours.leaf == theirs.leaf and (ours.role in JOB_ROLES) == (theirs.role in JOB_ROLES)


def _database_of(table: Node) -> Node | None:
    return table.parent and (table.parent.parent or table.parent)
