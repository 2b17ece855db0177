"""Every policy of `lineagec.yaml`."""

from lineagec.diagnostics.problems import Problems
from lineagec.lowering.lower import Lowered
from lineagec.policies.forbid import check_forbidden
from lineagec.policies.policy import Policy
from lineagec.policies.propagate import check_propagation
from lineagec.policies.require import check_required
from lineagec.project.load import Project

_CHECKS = {"propagate": check_propagation, "forbid": check_forbidden, "require": check_required}


def check_policies(lowered: Lowered, project: Project, problems: Problems) -> None:
    if not lowered.graph.resources:  # Lowering gave up, and has said why.
        return
    for kind, policies in project.settings.section("policies").items():
        for written in policies or ():
            _CHECKS[kind](Policy(written, lowered, problems))
