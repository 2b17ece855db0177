"""The order of the stages: read, lower, check, write."""

import gc
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from lineagec.activity import announce
from lineagec.backends.own_lineage import LineageByFile
from lineagec.backends.staging import staged_together
from lineagec.backends.target import DEFAULT_TARGETS, Build, Counts, load_target
from lineagec.diagnostics.codes import POLICY_ERRORS, WARNINGS, Code, Severity
from lineagec.diagnostics.findings import Finding
from lineagec.diagnostics.problems import Problems
from lineagec.errors import UsageError
from lineagec.lowering.lower import Lowered, lower
from lineagec.members import Members
from lineagec.model.graph import Graph
from lineagec.policies.approvals import Approvals
from lineagec.policies.baseline import BASELINE_FILE, Baselines
from lineagec.project.load import Options, Parser, Project, load_project
from lineagec.project.location import ProjectLocation
from lineagec.project.replacement import replace_files
from lineagec.rules.run import run_rules
from lineagec.syntax.parse import parse_source

_LEAVE_THE_GRAPH_WHOLE = WARNINGS | POLICY_ERRORS | {Code.STALE_APPROVAL}


class PlannedBuild(NamedTuple):
    build: Build
    """As the targets' checks left it."""
    targets: Sequence[str]


class Compilation(NamedTuple):
    project: Project
    lowered: Lowered
    findings: list[Finding]
    build: Build
    """Of the whole project or workspace."""
    planned: Sequence[PlannedBuild]
    """What to write: the project's targets, or those of each member that the PATHs lead to."""
    baselines: Baselines
    approvals: Approvals
    elsewhere: Sequence[Finding] = ()
    """The errors of a workspace's other members, which do not stop these."""
    lacks_others: bool = False
    """Some of those errors leave lineage out of the graph, which a broken policy never does."""

    @property
    def graph(self) -> Graph:
        """Whole only if no finding is an error."""
        return self.lowered.graph

    @property
    def errors(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.is_error]

    @property
    def every_error(self) -> list[Finding]:
        """Those of a workspace's other members too."""
        return [*self.errors, *self.elsewhere]

    @property
    def graph_errors(self) -> list[Finding]:
        """The errors, apart from broken policies and the warnings that the project treats as errors."""
        if self.build.whole:  # A policy that names a table which is gone has an ordinary error's code.
            return []
        return list(filter(_damages_graph, self.findings))

    @property
    def workspace_errors(self) -> list[Finding]:
        """The errors that leave any part of the graph incomplete, in whichever member."""
        if self.build.whole and not self.lacks_others:
            return []
        return [*self.graph_errors, *filter(_damages_graph, self.elsewhere)]


def _damages_graph(finding: Finding) -> bool:
    return finding.is_error and finding.code not in _LEAVE_THE_GRAPH_WHOLE


def compile_project(
    location: ProjectLocation,
    options: Options = Options(),  # noqa: B008 - a tuple, so safe to share
    targets: Sequence[str] | None = (),
    parse: Parser = parse_source,
) -> Compilation:
    """The checks of `targets` run as well. None stands for the project's default targets."""
    if options.at is not None:
        return _compile_commit(location, options.at, options._replace(at=None), targets)
    problems = Problems()
    project = load_project(location, options, problems, parse)
    for name in targets or ():
        load_target(name)  # A misspelt one is refused before the work starts.
    announce("Expanding flows")
    lowered = lower(project, problems)
    announce("Checking")
    run_rules(lowered.graph, lowered.recovery, problems)
    every = project.with_members()
    if any(each.settings.turns_on(Code.LOGIC_MISMATCH) for each in every):
        from lineagec.rules.logic import check_logic

        check_logic(lowered.graph, lowered.expansions, problems)
    members = Members(project, lowered)
    stopping = members.errors_that_stop(problems)
    # An error of a policy or of a target leaves the graph whole, so it must hide no other target's findings.
    whole = not stopping
    errors_elsewhere = [each for each in problems if each.code.severity is Severity.ERROR] if whole else []
    approvals = Approvals(lowered, project.sources, whole=whole)
    for each in every:
        if each.settings.written.get("policies"):
            from lineagec.policies.checks import check_policies

            broken = Problems(project.sources)
            check_policies(lowered, each, broken, approvals)
            problems.extend(members.within_reach(each, broken))
    if errors_elsewhere and members.has_stale_approval(problems):
        # Lineage that an error lost would look changed, so the approval needs what failed.
        problems.withdraw(Code.STALE_APPROVAL)
        stopping, whole = errors_elsewhere, False
    parts = LineageByFile(lowered.graph)
    planned = [
        PlannedBuild(
            Build(lowered.graph, each, whole, parts=parts, workspace=project, unread=lowered.unread),
            _default_targets(each) if targets is None else targets,
        )
        for each in (project.focus if project.members else [project])
    ]
    of_targets = Problems(project.sources)
    for build, names in planned:
        for name in names:
            load_target(name).check(build.for_target(name), of_targets)
    problems.extend(of_targets)
    baselines = Baselines(project, lowered.graph, members.at)
    findings, elsewhere = members.findings(baselines.sift(problems), also=[*stopping, *of_targets])
    return Compilation(
        project,
        lowered,
        findings,
        Build(lowered.graph, project, whole, unread=lowered.unread),
        planned,
        baselines,
        approvals,
        elsewhere,
        lacks_others=whole and bool(errors_elsewhere),
    )


def _compile_commit(
    here: ProjectLocation, ref: str, options: Options, targets: Sequence[str] | None
) -> Compilation:
    from lineagec.project.history import location_at

    with location_at(here, ref) as location:
        compilation = compile_project(location, options, targets)
    for entry in compilation.project.inputs:
        if entry.unversioned:
            raise UsageError(
                f"git ignores the files of the input `{entry.name}`, or a submodule holds them, "
                f"so `{ref}` does not have them"
            )
    return compilation


def update_baselines(compilation: Compilation) -> list[str]:
    """Accept the present findings, and return the files' names. A broken graph would lose entries."""
    if compilation.lacks_others:
        file = compilation.elsewhere[0].location.file
        raise UsageError(f"an error in {file} may hide findings here, so the baseline was left as it is")
    project, texts = compilation.project, {}
    asked = [project] if "" in project.location.paths or not project.members else []
    for each in (*asked, *(member for member in project.focus if member.location.folder)):
        if compilation.build.whole and (text := compilation.baselines.updated(each)) is not None:
            texts[each.location.tree.shown_as(BASELINE_FILE)] = text
    replace_files({Path(name): text.encode() for name, text in texts.items()})
    return list(texts)


def _default_targets(project: Project) -> Sequence[str]:
    return project.settings.written.get("targets") or DEFAULT_TARGETS


def write_targets(planned: Sequence[tuple[PlannedBuild, Path]]) -> Mapping[Path, Counts]:
    """Write each build into its folder: all of them or none. Returns each file, with what it holds."""
    written: dict[Path, Counts] = {}
    with staged_together([folder for _, folder in planned]) as stages:
        for (build, names), folder in planned:
            for name in names:
                announce(f"Writing the target {name}")
                files = load_target(name).emit(build.for_target(name), stages[folder])
                written |= {folder / file: counts for file, counts in files.items()}
    return written


@contextmanager
def without_garbage_collection() -> Iterator[None]:
    """A compilation makes millions of objects and frees few, so looking for garbage would double its time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()
