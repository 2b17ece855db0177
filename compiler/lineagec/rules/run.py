"""Every rule."""

from lineagec.diagnostics.problems import Problems
from lineagec.lowering.error_recovery import ErrorRecovery
from lineagec.model.graph import Graph
from lineagec.rules.attributes import check_attributes
from lineagec.rules.canvases import check_canvases
from lineagec.rules.edges import check_edges
from lineagec.rules.hierarchy import check_hierarchy
from lineagec.rules.warnings import (
    check_guessed_types,
    check_similar_names,
    check_tables_held_as_jobs,
    check_unmapped_columns,
)

RULES = (
    check_hierarchy,
    check_edges,
    check_attributes,
    check_canvases,
    check_similar_names,
    check_unmapped_columns,
    check_guessed_types,
    check_tables_held_as_jobs,
)


def run_rules(graph: Graph, recovery: ErrorRecovery, problems: Problems) -> None:
    for rule in RULES:
        rule(graph, recovery, problems)
