"""Which of a workspace's problems concern the members that a command was run for.

In a project that is no workspace, all of them do.
"""

from collections.abc import Container, Iterable, Iterator

from lineagec.diagnostics.codes import Code, Severity
from lineagec.diagnostics.findings import Finding, to_findings
from lineagec.diagnostics.problems import Problem
from lineagec.lowering.lower import Lowered
from lineagec.model.graph import Node
from lineagec.model.origin import Origin, file_id
from lineagec.project.discovery import file_rules
from lineagec.project.load import Project
from lineagec.queries.walk import breadth_first


class Members:
    def __init__(self, workspace: Project, lowered: Lowered) -> None:
        self._workspace, self._lowered = workspace, lowered
        self._by_connection = {member.connection: member for member in workspace.members}
        self._in_focus = {member.location.folder for member in workspace.focus}

    def at(self, origin: Origin) -> Project:
        """Return the member whose file this is, or the workspace for its own settings and templates."""
        if home := self._workspace.homes.get(file_id(origin)):
            return home
        owner = self._lowered.graph.owners.get(file_id(origin))
        return self._by_connection.get(owner.project, self._workspace) if owner else self._workspace

    def owns(self, node: Node) -> bool:
        """Return True if the node belongs to what the command was run for."""
        return not self._workspace.members or self._is_in_focus(node.origin)

    def within_reach(self, project: Project, broken: Iterable[Problem]) -> Iterator[Problem]:
        """A member's policy asks nothing of other members' nodes, though it may forbid a flow of theirs."""
        for problem in broken:
            if (
                project is self._workspace
                or problem.code is Code.FORBIDDEN_FLOW
                or self.at(problem.origin) is project
            ):
                yield problem
            elif (
                problem.code is Code.MISSING_PROPAGATION
                and problem.note
                and self.at(problem.note.origin) is project
            ):
                # Its own flow lets the data out, so the problem is reported there.
                yield problem._replace(origin=problem.note.origin, note=None)

    def errors_that_stop(self, problems: Iterable[Problem]) -> list[Problem]:
        """An error in another member counts only if the focus needs what failed."""
        errors = [problem for problem in problems if problem.code.severity is Severity.ERROR]
        return list(filter(self._concerns_focus, errors)) or self._needed(errors)

    def has_stale_approval(self, problems: Iterable[Problem]) -> bool:
        return any(each.code is Code.STALE_APPROVAL and self._concerns_focus(each) for each in problems)

    def findings(
        self, problems: Iterable[Problem], also: Iterable[Problem]
    ) -> tuple[list[Finding], list[Finding]]:
        """Return the findings to report, under their members' rules, and the errors that are elsewhere."""
        project, kept = self._workspace, set(map(id, also))
        if not project.members:
            return self._under_rules_of(project, problems), []
        by_member: dict[int, list[Problem]] = {id(each): [] for each in (project, *project.members)}
        others = []
        for problem in problems:
            if id(problem) in kept or self._concerns_focus(problem):
                by_member[id(self.at(problem.origin))].append(problem)
            elif problem.code.severity is Severity.ERROR:
                others.append(problem)
        findings = [
            finding
            for each in (project, *project.members)
            for finding in self._under_rules_of(each, by_member[id(each)])
        ]
        return findings, to_findings(others, project.sources, {})

    def _under_rules_of(self, project: Project, problems: Iterable[Problem]) -> list[Finding]:
        settings = project.settings
        return to_findings(problems, self._workspace.sources, settings.rules, file_rules(settings))

    def _concerns_focus(self, problem: Problem) -> bool:
        """A clash concerns the members at both of its places."""
        if self.at(problem.origin) is self._workspace or self._is_in_focus(problem.origin):
            return True
        return bool(problem.note and self._is_in_focus(problem.note.origin))

    def _needed(self, errors: list[Problem]) -> list[Problem]:
        if not errors:
            return []
        graph, recovery = self._lowered.graph, self._lowered.recovery
        touched = self._tables_in_use()
        failed = {self.at(problem.origin).location.folder for problem in errors}
        if (
            not graph.resources
            or any(map(self._is_in_focus, recovery.excused))
            or any(self._is_in_focus(node.origin) for node in recovery.incomplete)
            or any(self._may_be_wrong(table, failed) for table in touched)
        ):
            return errors
        places = {
            place
            for table in touched
            for node in (*table.ancestry(), *table.leaves())
            for place in graph.places(node)
        }
        return [problem for problem in errors if problem.origin in places]

    def _tables_in_use(self) -> set[Node]:
        """Return those at the focus's edges, and those that their columns may be copied from, as by `*`."""
        graph = self._lowered.graph
        ends = {
            end
            for edge in graph.edges
            if self._is_in_focus(edge.origin)
            for end in (edge.source, edge.target)
        }
        used = {end.table for end in ends}
        sources_of: dict[Node, set[Node]] = {}
        for edge in graph.edges:
            # An input made the column, or else the very flow that feeds it did.
            if graph.owner(edge.target).input or edge.target.origin in (edge.origin, edge.flow.origin):
                sources_of.setdefault(edge.target.table, set()).add(edge.source.table)
        return set(breadth_first(used, lambda table: sources_of.get(table, ())))

    def _may_be_wrong(self, table: Node, failed: Container[str]) -> bool:
        """Text that was not read may add to its own member's tables, or declare one that nobody else does."""
        graph, recovery = self._lowered.graph, self._lowered.recovery
        if self._is_in_focus(table.origin) and not graph.owner(table).input:
            return False
        if recovery.is_incomplete(table) or table in recovery.untyped:
            return True
        has_no_owner = table.external or not table.children or table in self._lowered.open_tables
        is_in_doubt = has_no_owner or self.at(table.origin).location.folder in failed
        return is_in_doubt and recovery.may_lack_children(table)

    def _is_in_focus(self, origin: Origin) -> bool:
        member = self.at(origin)
        return member is not self._workspace and member.location.folder in self._in_focus
