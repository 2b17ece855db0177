"""The rules that only warn: the graph can be built, but may not be what was meant."""

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator

from lineagec.diagnostics.codes import Code
from lineagec.diagnostics.problems import Note, Problems, each_of
from lineagec.diagnostics.wording import counted, listing
from lineagec.formats.manta import is_link, known_role, usual_template
from lineagec.lowering.error_recovery import ErrorRecovery
from lineagec.model.graph import Edge, Graph, Node
from lineagec.model.origin import file_id
from lineagec.model.template import DIRECT_TYPES, UNTYPED, Form, Role
from lineagec.project.templates import Templates


def check_guessed_types(graph: Graph, recovery: ErrorRecovery, problems: Problems) -> None:
    """Report an inferred type that has to agree with what a scanner chose."""
    first_edges: dict[Node, Edge] = {}
    # The leaves that `via` makes are ours, even under a scanner's job.
    jobs = {job for resource in graph.resources for job in resource.jobs if job.external}
    for edge in graph.edges:
        touches_external = edge.source.external or edge.target.external
        needs_types = touches_external or (jobs and edge.source.parent in jobs)
        if needs_types and not edge.external and not is_link(edge):
            for end in (edge.source, edge.target):
                first_edges.setdefault(end.table, edge)
    for table, edge in first_edges.items():
        guessed = table.external and not table.type_written and table.kind is not UNTYPED
        if (
            guessed
            and not graph.owner(table).input
            and table not in recovery.untyped
            and table.resource.template.can_hold_leaves(table.kind)
        ):
            message = f"the type of `{table.path}` is a guess, and a wrong one makes a second node in Manta"
            note = Note(edge.origin, "links.csv cannot carry this edge")
            hint = f"write the type that Manta shows, such as `{table.name}[{table.type}]`"
            problems.add(Code.GUESSED_TYPE, table.origin, message, hint=hint, note=note, focus=table.name)


def check_tables_held_as_jobs(graph: Graph, recovery: ErrorRecovery, problems: Problems) -> None:
    """Report `holds: jobs` over a database's tables, which an earlier `import manta` wrote."""
    for resource in graph.resources:
        if resource.holds is not Role.JOB or resource.template.form is not Form.FREE:
            continue
        usual = usual_template(Templates().get(resource.type))
        tables = [
            node
            for node in resource.root.walk()
            if node.parent
            and known_role(node.type, usual) is Role.DATASET
            and node.resource is resource
            and node.type not in resource.template.node_types
            and node.role is Role.JOB
            and node not in resource.jobs
            and (usual or known_role(node.parent.type, usual) in (Role.DATABASE, Role.SCHEMA))
        ]
        if tables:
            message = (
                f"`holds: jobs` makes jobs of {counted(len(tables), 'table')} in `{resource.name}`, such as "
                f"`{tables[0].path}`, so diffs, policies and catalogues pass over their columns"
            )
            roles = ", ".join(f"{name}: dataset" for name in dict.fromkeys(node.type for node in tables))
            hint = f"import the export again into an empty folder, or give the resource `roles: {{{roles}}}`"
            problems.add(Code.WRONG_ROLE, resource.root.origin, message, hint=hint)


def check_similar_names(graph: Graph, recovery: ErrorRecovery, problems: Problems) -> None:
    """Report siblings that Manta keeps apart, and people take for one."""
    pairs = list(_similar(graph.roots))
    suspects = _names_with_a_twin(graph)
    for parent in graph.parents():
        # The leaves of a job echo the names of columns, which have had their own finding.
        if suspects and not suspects.isdisjoint(parent.children) and parent not in parent.resource.jobs:
            pairs += _similar(parent.children.values())
    # Nodes that share an origin were made by one `like` or `copy`, and may only echo their originals.
    declared = {(first.name, second.name) for first, second in pairs if first.origin != second.origin}
    for first, second in pairs:
        if graph.owner(first).input and graph.owner(second).input:
            continue
        if first.origin != second.origin or (first.name, second.name) not in declared:
            difference = "outer spaces" if first.name.strip() == second.name.strip() else "case"
            message = f"`{first.path}` and `{second.path}` differ only in {difference}"
            hint = "to Manta they are two nodes"
            problems.clash(Code.SIMILAR_NAMES, first.origin, second.origin, message, hint=hint)


def _names_with_a_twin(graph: Graph) -> set[str]:
    """A twin may be anywhere. There are far fewer names than nodes, so this spares most tables a look."""
    keys = set[Hashable]().union(*[parent.children for parent in graph.parents()])
    names = [key for key in keys if isinstance(key, str)]
    counts = Counter(map(_folded, names))
    return {name for name in names if counts[_folded(name)] > 1}


def _folded(name: str) -> str:
    return name.strip().casefold()


def _similar(siblings: Iterable[Node]) -> Iterator[tuple[Node, Node]]:
    first_of: dict[str, Node] = {}
    for node in siblings:
        first = first_of.setdefault(_folded(node.name), node)
        if first is not node and first.name != node.name:
            yield first, node


def check_unmapped_columns(graph: Graph, recovery: ErrorRecovery, problems: Problems) -> None:
    """Report the columns that are neither fed nor generated, in a table that direct flows write."""
    of_sources = _written_by_sources(graph)
    for table in graph.parents():
        if of_sources is not None and table not in of_sources:
            continue
        unmapped = [
            each for each in table.children.values() if not each.fed and each.leaf and not each.generated
        ]
        if not unmapped:
            continue
        is_written = len(unmapped) < len(table.leaves()) or table in graph.missed_tables
        if not is_written or recovery.may_lack_feeds(table):
            continue
        if table in table.resource.jobs:  # Its own parameters are not what `via` writes.
            continue
        message = (
            f"nothing feeds {listing([column.name for column in unmapped], 'or', most=20)} in `{table.path}`"
        )
        hint = "give each a source in the flow's `columns`, or only `logic` if it is generated"
        faults = each_of((column.name for column in unmapped), "nothing feeds ", f" in `{table.path}`")
        problems.add(Code.UNMAPPED_COLUMN, table.origin, message, hint=hint, focus=table.name, faults=faults)


def _written_by_sources(graph: Graph) -> set[Node] | None:
    """Return None if that is all. What an input or an external flow leaves unfed is no slip of ours."""
    if not any(owner.input for owner in graph.owners.values()) and not graph.has_external_flows:
        return None
    if all(owner.input for owner in graph.owners.values()):
        return set()
    written = [(e.target, e.origin) for e in graph.edges if e.type in DIRECT_TYPES and not e.external]
    written += [(each.column, each.origin) for each in graph.generations if not each.flow.external]
    own = {column.table for column, origin in written if not graph.owners[file_id(origin)].input}
    return own.union(graph.missed_tables)
