"""What guards a project, and how a change alters that. A pull request can edit its own checks."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from hashlib import sha256
from operator import attrgetter
from typing import Any, NamedTuple

from lineagec.errors import UsageError
from lineagec.pipeline import Compilation
from lineagec.policies.baseline import BASELINE_FILE
from lineagec.project.load import Project
from lineagec.project.settings import SETTINGS_FILE
from lineagec.project.tree import TooLargeError
from lineagec.queries.compare import Comparison


class Guards(NamedTuple):
    """These are the guards of a project, of a workspace's root or of one member."""

    project: Project
    entries: Mapping[str, Counter[str]]
    """Each guard, such as `policies.forbid`, has its entries as text."""


class GuardChange(NamedTuple):
    guard: str
    place: str
    """The file that holds the guard or, for an approval, the node."""
    removed: Sequence[str]
    added: Sequence[str]


def guards_of(compilation: Compilation) -> list[Guards]:
    return [
        Guards(project, {**_of_settings(project), "baseline": compilation.baselines.stored(project)})
        for project in compilation.project.with_members()
    ]


def changed_guards(base: Sequence[Guards], head: Sequence[Guards]) -> Iterator[GuardChange]:
    for old, new in _paired(base, head):
        before, after = (each.entries if each else {} for each in (old, new))
        tree = next(filter(None, (new, old))).project.location.tree
        for guard in {**before, **after}:
            was, now = before.get(guard, Counter()), after.get(guard, Counter())
            if was != now:
                file = tree.shown_as(BASELINE_FILE if guard == "baseline" else SETTINGS_FILE)
                yield GuardChange(guard, file, list(was - now), list(now - was))


def changed_approvals(guards: Sequence[Guards], comparison: Comparison) -> Iterator[GuardChange]:
    """An approval is a value of an attribute that the policy `approve` names."""
    names = {
        policy["attribute"].casefold()
        for each in guards
        for policy in each.project.settings.section("policies").get("approve") or ()
    }
    if not names:
        return
    for _, node, differences in comparison.nodes.changed:
        for each in differences:
            if each.is_attribute and each.name.casefold() in names:
                yield GuardChange("approval", node.path, each.before, each.after)
    for node in comparison.nodes.added:
        for key, fact in node.details.items():
            if isinstance(key, str) and key.casefold() in names:
                yield GuardChange("approval", node.path, (), fact.values)


def _paired(base: Sequence[Guards], head: Sequence[Guards]) -> Iterator[tuple[Guards | None, Guards | None]]:
    """A project is known by its place on disk, else by its place in the workspace, else by its connection."""
    olds = list(base)
    partners: dict[int, Guards] = {}
    for key in map(attrgetter, ("project.location.root", "project.location.folder", "project.connection")):
        for position, new in enumerate(head):
            alike = (number for number, old in enumerate(olds) if key(old) == key(new))
            if position not in partners and (found := next(alike, None)) is not None:
                partners[position] = olds.pop(found)
    yield from ((partners.get(position), new) for position, new in enumerate(head))
    yield from ((old, None) for old in olds)


def _of_settings(project: Project) -> dict[str, Counter[str]]:
    settings = project.settings
    entries = {name: _entries(settings.written.get(name)) for name in ("rules", "inputs", "members")}
    for section in ("policies", "diff"):
        entries |= {f"{section}.{key}": _entries(value) for key, value in settings.section(section).items()}
    # A folder joins or leaves a pattern's members with no edit to the settings.
    entries["members"] |= Counter(member.location.folder for member in project.with_members()[1:])
    if path := settings.section("diff").get("template"):
        with suppress(UsageError, TooLargeError):  # Rendering it will say what is wrong.
            lines = project.location.tree.read(path).splitlines()
            digest = sha256(b"\n".join(lines)).hexdigest()[:16]
            entries["diff.template"] = Counter([f"{path} (content {digest})"])
    return entries


def _entries(value: Any) -> Counter[str]:
    if isinstance(value, dict):
        return Counter(f"{key}: {_flow_style(each)}" for key, each in value.items())
    return Counter(map(_flow_style, value if isinstance(value, list) else filter(None, [value])))


def _flow_style(value: Any) -> str:
    """Write a setting on one line, and alike however its keys were ordered."""
    if isinstance(value, dict):
        return f"{{{', '.join(sorted(_entries(value)))}}}"
    if isinstance(value, list):
        return _flow_style(value[0]) if len(value) == 1 else f"[{', '.join(map(_flow_style, value))}]"
    text = value or ""
    return repr(text) if ", " in text or text.startswith(("[", "{", "'", '"')) else text
