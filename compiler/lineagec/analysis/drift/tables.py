"""Reports the tables, columns and data types in which the project differs from the evidence."""

import re
from collections.abc import Iterator, Set

from lineagec.analysis.drift.datatypes import is_same_datatype
from lineagec.analysis.drift.evidence import Evidence, tables_of
from lineagec.diagnostics.codes import Code
from lineagec.diagnostics.problems import Nearest, Note
from lineagec.diagnostics.sources import SourceMap
from lineagec.model.details import Field, field_values
from lineagec.model.graph import Graph, Node
from lineagec.model.origin import offset
from lineagec.model.template import Role

_CREATE_TEMPORARY = re.compile(r"CREATE\s+(?:LOCAL\s+)?(?:TEMP|TEMPORARY|VOLATILE)\s", re.IGNORECASE)
_NEVER_READ = ("Sequence", "Synonym")
"""No reader makes nodes whose types end so."""


def check_tables(graph: Graph, open_tables: Set[Node], evidence: Evidence) -> set[Node]:
    """Return the project's tables and routines that are not there.

    Of `open_tables`, the project's inputs know only the columns that they mention.
    """
    missing = dict.fromkeys(
        each
        for schema in (*evidence.schemas, *evidence.dropped_schemas)
        for each in _tables_and_routines(schema)
        if evidence.lacks(each) and not is_temporary(each, evidence.problems.sources)
    )
    for node in missing:
        _report_missing(node, evidence)
    for table in tables_of(graph):
        if (theirs := evidence.theirs.get(table)) and table not in missing:
            _check_columns(table, theirs, table.is_table and table not in open_tables, evidence)
    return set(missing)


def is_temporary(table: Node, sources: SourceMap) -> bool:
    """A script's temporary table is a node of the project, and is in no catalogue."""
    text = sources.file_of(table.origin).text
    return table.name.startswith(("#", "@")) or bool(_CREATE_TEMPORARY.match(text, offset(table.origin)))


def _tables_and_routines(schema: Node) -> Iterator[Node]:
    for node in schema.children.values():
        if node.role is Role.FOLDER:  # A package.
            yield from (each for each in node.children.values() if each.role is Role.JOB)
        elif node.role in (Role.DATASET, Role.JOB) and not node.type.endswith(_NEVER_READ):
            yield node


def _check_columns(table: Node, theirs: Node, is_listed: bool, evidence: Evidence) -> None:
    for column in table.leaves():
        if column in evidence.theirs:
            _check_datatype(column, evidence.theirs[column], evidence)
        elif evidence.has_all_columns(theirs):
            _report_missing(column, evidence)
    for column in theirs.leaves() if is_listed and not evidence.doubts_columns(theirs) else ():
        # OpenLineage lists the fields of a structure beside it.
        whole = theirs.children.get(column.name.partition(".")[0], column)
        if column not in evidence.ours and whole is column:
            evidence.problems.add(
                Code.UNDECLARED_COLUMN,
                table.origin,
                f"`{table.path}` has a further column `{column.name}` in the evidence",
                hint="declare it, with its lineage",
                note=Note(column.origin, "the evidence has it here"),
                focus=table.name,
            )


def _check_datatype(column: Node, theirs: Node, evidence: Evidence) -> None:
    declared, found = (field_values(each.details, Field.DATATYPE) for each in (column, theirs))
    if not declared or not found or evidence.doubts_columns(column.table):
        return
    technology = evidence.dialect.technology if evidence.dialect else column.resource.type
    if not is_same_datatype(declared[0], found[0], technology, exactly=bool(evidence.dialect)):
        evidence.problems.add(
            Code.DATATYPE_DIFFERS,
            column.details[Field.DATATYPE].origin,
            f"`{column.path}` is `{found[0]}` in the evidence, not `{declared[0]}`",
            note=Note(theirs.details[Field.DATATYPE].origin, "the evidence has it here"),
        )


def _report_missing(node: Node, evidence: Evidence) -> None:
    siblings = evidence.theirs[node.parent].children.values() if node.parent in evidence.theirs else ()
    names = [each.name for each in siblings if each not in evidence.ours]
    hint = Nearest(node.name, lambda: names, "if it was dropped, remove it and its flows")
    message = f"`{node.path}` is not in the evidence"
    evidence.problems.add(Code.NOT_IN_EVIDENCE, node.origin, message, hint=hint, focus=node.name)
