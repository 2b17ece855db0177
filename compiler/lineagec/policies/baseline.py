"""`lineagec.baseline`: the warnings and policy errors that are accepted, so that only new ones fail.

A line of the file is one fault in words that outlast an edit: no line number, and no value of a variable.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from posixpath import relpath

from lineagec.diagnostics.codes import POLICY_ERRORS, WARNINGS, Code
from lineagec.diagnostics.findings import is_silenced
from lineagec.diagnostics.problems import Problem, Problems
from lineagec.diagnostics.wording import printable
from lineagec.model.graph import Graph
from lineagec.model.origin import Origin
from lineagec.model.paths import PathError, Substituted, join_path, split_path
from lineagec.project.discovery import file_rules
from lineagec.project.load import Project
from lineagec.project.reader import FileReader
from lineagec.queries.lookup import look_up

BASELINE_FILE = "lineagec.baseline"

_HEADER = (
    "# Findings that are known, and do not fail a check. `lineagec check --update-baseline` writes this.\n"
)
_ACCEPTABLE = WARNINGS | POLICY_ERRORS
_KNOWN_BY_FILE = {Code.DROPPED_DATA, Code.UNREADABLE_INPUT, Code.UNRESOLVED_LINEAGE}
"""Their words need not name a node. Any other finding stays the same when its flow moves to another file."""
_LINE = re.compile(r"(?:(?P<count>[1-9][0-9]{0,8}) x )?(?P<entry>(?P<code>[a-z-]+)(?: in .+?)?: .+)")
_NAME_OR_POSITION = re.compile(r"`(?P<name>[^`]*)`|\b(?P<unit>line|row|col|column):? \d+", re.IGNORECASE)


class Baselines:
    """This holds the baseline of a project, or those of a workspace's root and members."""

    def __init__(self, workspace: Project, graph: Graph, member_at: Callable[[Origin], Project]) -> None:
        self._workspace, self._graph, self._member_at = workspace, graph, member_at
        self._stored: dict[str, Counter[str]] = defaultdict(Counter)
        self._acceptable: dict[str, list[Problem]] = defaultdict(list)
        """Both are keyed by the member's folder."""
        self.accepted = 0
        """How many findings of the members that the PATHs lead to are in a baseline."""

    def sift(self, problems: Problems) -> list[Problem]:
        """Return the problems that no baseline holds, and those of a damaged baseline."""
        workspace = self._workspace
        reported = {"", *(member.location.folder for member in workspace.focus)}
        for problem in problems:
            if problem.code in _ACCEPTABLE:
                self._acceptable[self._member_at(problem.origin).location.folder].append(problem)
        known: set[int] = set()
        for project in workspace.with_members():
            if project.location.tree.exists(BASELINE_FILE):
                folder = project.location.folder
                self._stored[folder] = _read(project, problems if folder in reported else Problems())
                old = list(self._old_problems(project))
                known.update(map(id, old))
                self.accepted += len(old) if folder in reported else 0
        return [problem for problem in problems if id(problem) not in known]

    def stored(self, project: Project) -> Counter[str]:
        return self._stored[project.location.folder]

    def updated(self, project: Project) -> str | None:
        """Return the file that accepts the present findings, or None where a workspace needs none."""
        present = Counter(entry for _, entries in self._present(project) for entry in entries)
        if not present and self._workspace.members and not project.location.tree.exists(BASELINE_FILE):
            return None
        lines = (entry if count == 1 else f"{count} x {entry}" for entry, count in sorted(present.items()))
        return _HEADER + "".join(f"{line}\n" for line in lines)

    def _old_problems(self, project: Project) -> Iterator[Problem]:
        """If there are more of one entry than were accepted, nothing tells which is new, so all are."""
        present = list(self._present(project))
        grown = Counter(entry for _, entries in present for entry in entries) - self.stored(project)
        return (problem for problem, entries in present if grown.keys().isdisjoint(entries))

    def _present(self, project: Project) -> Iterator[tuple[Problem, list[str]]]:
        sources, settings = self._workspace.sources, project.settings
        by_file, root = file_rules(settings), project.location.tree.shown_as("")
        for problem in self._acceptable[project.location.folder]:
            if not is_silenced(problem, sources, settings.rules, by_file):
                shown_as = sources.file_of(problem.origin).shown_as
                yield problem, list(self._entries(problem, shown_as, relpath(shown_as, root)))

    def _entries(self, problem: Problem, shown_as: str, file: str) -> Iterable[str]:
        def lasting(found: re.Match[str]) -> str:
            if found["unit"]:
                return f"{found['unit']} N"
            return f"`{file if found['name'] == shown_as else self._with_variables(found['name'])}`"

        title = f"{problem.code} in {file}" if problem.code in _KNOWN_BY_FILE else problem.code
        faults = list(problem.faults()) if problem.faults else []
        for fault in faults or [problem.message]:
            yield printable(f"{title}: {_NAME_OR_POSITION.sub(lasting, fault)}").strip()

    def _with_variables(self, name: str) -> str:
        """Return a node's path as it is in every environment. Any other name is left alone."""
        with suppress(PathError):
            found = look_up(self._graph.roots, split_path(name)) if name.startswith("/") else None
            if found and found.nodes and not found.rest:
                names = [node.name for node in found.nodes[0].ancestry()]
                if any(isinstance(each, Substituted) for each in names):
                    return "/" + join_path(
                        each.written if isinstance(each, Substituted) else each for each in names
                    )
        return name


def _read(project: Project, problems: Problems) -> Counter[str]:
    entries = Counter[str]()
    reader = FileReader(project.location.tree, problems, project.location.folder)
    if (file := reader.text(BASELINE_FILE)) is None:
        return entries
    hint = "mend or delete the line, or write the file again with `lineagec check --update-baseline`"
    for line in re.finditer(r"^[ \t]*([^#\s].*)", file.text, re.MULTILINE):
        origin, found = file.start + line.start(1), _LINE.fullmatch(line[1].strip())
        if not found:
            problems.add(Code.SYNTAX, origin, "this line of the baseline is not `CODE: MESSAGE`", hint=hint)
        elif found["code"] not in _ACCEPTABLE:
            message = f"a baseline holds only warnings and policy errors, and `{found['code']}` is neither"
            problems.add(Code.INVALID_VALUE, origin, message, hint=hint)
        else:
            entries[found["entry"]] += int(found["count"] or 1)
    return entries
