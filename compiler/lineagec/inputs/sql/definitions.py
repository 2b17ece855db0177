"""Giving a table its columns: from a list, from another table, or from a query."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from operator import call

from lineagec.diagnostics.wording import counted
from lineagec.inputs.sql.catalogue import Table
from lineagec.inputs.sql.ddl import ColumnDefinition, Definition, Remark
from lineagec.inputs.sql.dialects import Name
from lineagec.inputs.sql.expressions import Evaluator
from lineagec.inputs.sql.reporting import Reporter
from lineagec.inputs.sql.scope import DECLARE_IT, Scope
from lineagec.inputs.sql.traces import Work
from lineagec.inputs.sql.values import Relation
from lineagec.inputs.sql.writes import Writer
from lineagec.model.details import Field, field_values
from lineagec.model.origin import Origin


def define(
    table: Table,
    definition: Definition,
    evaluator: Evaluator,
    file_start: Origin,
    run: Callable[[Work, Evaluator], Relation] = call,
) -> None:
    """`run` does the work of evaluating its query."""
    table.describe(definition.description, is_view=definition.is_view)
    before = set(table.columns) if table.complete else None
    is_declared = table.definitions == 1  # A second definition in the input has been reported.
    listed = [each for each in definition.columns if isinstance(each, ColumnDefinition)]
    keys, complete = [], bool(definition.columns) or not definition.files
    for item in definition.columns:
        if isinstance(item, ColumnDefinition):
            table.column(item.name, item.datatype, item.description, file_start + item.offset)
            keys.append(item.name.key)
            continue
        model = evaluator.find_table(item)
        if not model.complete:
            evaluator.reporter.unresolved(
                f"the columns of `{model.node.name}` are not known", hint=DECLARE_IT
            )
            table.feed_whole([model.node] if definition.clone_of else [])
            complete = False
        for name in model.names() if model.complete else ():
            source = model.columns[name.key]
            column = table.column(
                name,
                next(iter(field_values(source.details, Field.DATATYPE)), None),
                like=model.structs.value(source),
            )
            keys.append(name.key)
            if definition.clone_of:
                table.feed(column, model.structs.value(source))
    if query := definition.query:
        inside = evaluator_at(evaluator, file_start + query.offset)
        rows = run(lambda each: Writer(each).rows(query.tree), inside)
        by_name = evaluator.dialect.among("mysql") and not definition.is_view
        names = [] if by_name else [each.name for each in listed]
        keys += [name.key for name in fill(table, rows, names, inside.reporter)]
        complete = not rows.unlisted or (bool(names) and definition.is_view)
    table.complete = complete
    if before is not None and before != set(keys) and is_declared:
        message = f"`{table.node.name}` is defined elsewhere with other columns; it gets those of both"
        evaluator.reporter.unresolved(message)
    if before is None or before == set(keys):
        table.columns = {key: table.columns[key] for key in [*keys, *table.columns]}
    else:
        table.ordered = False
    for parent in map(evaluator.find_table, definition.parents):
        own = {each.name.key for each in listed if each.formula}
        for computed, start in [*parent.computed]:
            if computed.name.key in parent.columns.keys() - own:
                compute_columns(table, [computed], evaluator, start)
    compute_columns(table, listed, evaluator, file_start)


def remark(table: Table, said: Remark, reporter: Reporter) -> None:
    if said.column is None:
        table.restate(table.node, None, said.text, reporter.start)
    elif table.complete and said.column.key not in table.columns:
        reporter.unresolved(f"`{table.node.name}` has no column `{said.column.text}`")
    else:
        table.restate(table.column(said.column), None, said.text, reporter.start)


def compute_columns(
    table: Table, columns: Sequence[ColumnDefinition], evaluator: Evaluator, file_start: Origin
) -> None:
    for column in columns:
        if not (column.automatic or column.invisible or column.formula or column.numbering):
            continue
        node = table.column(column.name)
        if column.automatic or column.invisible:
            table.automatic.add(node)
        if column.invisible:
            table.invisible.add(node)
        if column.numbering:
            table.numbered[node] = column.numbering
        if column.formula:
            table.computed.append((column, file_start))
            inside = evaluator_at(evaluator, file_start + column.formula.offset)
            table.feed(node, inside.value(column.formula.tree, Scope(row=table.relation())))


def evaluator_at(evaluator: Evaluator, start: Origin) -> Evaluator:
    return replace(evaluator, reporter=evaluator.reporter._replace(start=start))


def fill(
    table: Table, rows: Relation, names: Sequence[Name], reporter: Reporter, hint: str = DECLARE_IT
) -> list[Name]:
    """Make the table the result of a query, whose first columns `names` renames. Returns the names used."""
    if rows.unlisted:
        message = f"the columns of `{rows.unlisted[0].owner}` are not known, so `*` links only the tables"
        if names or not table.is_local:  # Otherwise each column is linked, or reported, where it is read.
            reporter.unresolved(message, hint=hint)
        table.feed_whole([node for each in rows.unlisted for node in each.tables])
        if names:
            return list(names)
        table.defining_query, table.listed = rows, [each.name for each in rows.columns if each.name]
    elif len(names) > len(rows.columns):
        counts = f"{counted(len(names), 'column')} for {counted(len(rows.columns), 'value')}"
        reporter.unresolved(f"`{table.node.name}` names {counts}, so only the tables are linked")
        table.feed_whole(rows.tables)
        return list(names)
    used: dict[str, Name] = {}
    for index, column in enumerate(rows.columns):
        name = names[index] if index < len(names) else column.name
        if name is None or name.key in used:
            fault = f"is a second `{name.text}`" if name else "has no name"
            name = Name(stand_in := f"_col{index + 1}", stand_in)
            message = f"column {index + 1} of `{table.node.name}` {fault}, so it is called `{stand_in}`"
            reporter.unresolved(message, hint="name it with AS")
        used[name.key] = name
        table.feed(
            table.column(name, origin=column.value.origin, like=column.value),
            column.value.filtered(rows.filters),
        )
    return list(used.values())
