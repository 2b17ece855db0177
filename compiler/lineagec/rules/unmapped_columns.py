"""`unmapped-column`: in a table that direct flows write, a column that is neither fed nor generated."""

from lineagec.diagnostics.codes import Code
from lineagec.diagnostics.problems import Problems
from lineagec.diagnostics.wording import listing
from lineagec.lowering.error_recovery import ErrorRecovery
from lineagec.model.graph import Graph


def check_unmapped_columns(graph: Graph, recovery: ErrorRecovery, problems: Problems) -> None:
    for table in graph.parents():
        columns = table.leaves()
        unmapped = [column for column in columns if not column.fed and not column.generated]
        is_written = len(unmapped) < len(columns) or table in graph.missed_tables
        if not unmapped or not is_written or recovery.may_lack_feeds(table):
            continue
        if table in table.resource.jobs:  # Its own parameters are not what `via` writes.
            continue
        message = (
            f"nothing feeds {listing([column.name for column in unmapped], 'or', most=20)} in `{table.path}`"
        )
        hint = "give each a source in the flow's `columns`, or only `logic` if it is generated"
        problems.add(Code.UNMAPPED_COLUMN, table.origin, message, hint=hint, focus=table.name)
