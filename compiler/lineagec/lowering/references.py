"""Resolving references: an alias or a resource, then a child for each further segment."""

from collections.abc import Iterable, Sequence
from copy import copy
from itertools import islice, starmap
from typing import NamedTuple

from lineagec.diagnostics.codes import Code
from lineagec.diagnostics.problems import Nearest, Note, Problems
from lineagec.diagnostics.wording import listing
from lineagec.lowering.builder import Builder
from lineagec.model import limits
from lineagec.model.graph import Node
from lineagec.model.origin import NOWHERE, Origin, file_id
from lineagec.model.paths import Typed, name_and_type
from lineagec.queries.lookup import fitting, look_below
from lineagec.syntax.document import Text


class Reach(NamedTuple):
    """How far a reference gets among the nodes so far. `like`, `copy` or `via` may make the rest."""

    node: Node
    rest: Sequence[str] = ()

    @property
    def path(self) -> str:
        return "/".join([self.node.path, *self.rest])


class _Alias(NamedTuple):
    name: Text
    meaning: Node | Text


class References:
    def __init__(self, builder: Builder, path_aliases: Iterable[tuple[Text, Text]]) -> None:
        self._builder = builder
        self._problems = builder.problems
        self._paths = builder.paths
        self._quiet_paths = builder.paths.reporting_to(Problems())
        self._aliases: dict[str, dict[int, _Alias]] = {}
        """By name, then by file."""
        self._reached: dict[_Alias, Reach | None] = {}
        self._led_nowhere: set[_Alias] = set()
        """While inputs could still make their resource."""
        self._following: list[_Alias] = []
        self._parents: dict[tuple[int, str], Node] = {}
        """By file and path. References come in runs that differ in their last name alone."""
        self._alias_clashes: dict[str, list[Node | Text]] = {}
        """Names of resources that were also given as aliases, with what those stand for."""
        self._unchecked: list[Text] | None = []
        """References that name a type which may yet be inferred anew. None once types are final."""
        declared = [*starmap(_Alias, builder.node_aliases), *starmap(_Alias, path_aliases)]
        for alias in sorted(declared, key=lambda alias: builder.reading_order(alias.name.origin)):
            self._declare(alias)
        self._follow_aliases()

    def settle_resources(self) -> None:
        """Every input has made its resources, so the aliases that led nowhere are followed again."""
        self._builder.awaits_resources = False
        for alias in self._led_nowhere:
            del self._reached[alias]
        self._follow_aliases()

    def _follow_aliases(self) -> None:
        """Each is followed once, here, so that a fault in it is reported whoever asks about it first."""
        for by_file in self._aliases.values():
            for alias in by_file.values():
                self._follow(alias)

    def reporting_to(self, problems: Problems) -> "References":
        """Return a copy for questions whose failures are not findings of the compilation."""
        other = copy(self)
        other._problems, other._paths = problems, self._paths.reporting_to(problems)
        other._unchecked = None
        return other

    def resolve(self, reference: Text) -> Node | None:
        """Return the node, or None once the failure has been reported, here or at its cause."""
        text, origin = reference
        head, _, name = text.rpartition("/")
        key = file_id(origin), head
        is_plain = '"' not in text and "[" not in text and "$" not in name
        if is_plain and (parent := self._parents.get(key)):
            child = parent.children.get(name)
            if child is not None and child.namesakes is None:
                return child
        reach = self.reach(reference)
        if reach is None or reach.rest:
            if self._problems is self._builder.problems:
                self._builder.recovery.excused.add(origin)
            if reach:
                self._report_dead_end(reference, reach)
            return None
        if is_plain and head and reach.node.parent:
            self._parents[key] = reach.node.parent
        return reach.node

    def reach(self, reference: Text) -> Reach | None:
        segments = self._paths.segments(reference)
        start = segments and self._start(segments[0], reference)
        if not segments or not start:
            return None
        reach = _descend(start.node, [*start.rest, *segments[1:]])
        if self._unchecked is not None:
            reach = _descend_ignoring_types(reach)
            if any(isinstance(segment, Typed) for segment in segments):
                self._unchecked.append(reference)
        clashes = segments[0] in self._alias_clashes and not reference.text.startswith("/")
        if clashes and reach.node.parent is None and self._may_mean_alias(segments):
            return None
        return reach

    def _may_mean_alias(self, segments: Sequence[str]) -> bool:
        """Return True if the reference probably meant the alias of the same name, to spare a second error."""
        for meaning in self._alias_clashes[segments[0]]:
            if isinstance(meaning, Node):
                start = Reach(meaning)
            else:
                head, *rest = self._quiet_paths.segments(meaning) or [""]
                if head not in self._builder.roots:
                    return True
                start = _descend(self._builder.roots[head][0], rest)
            # One that is empty or missing may yet be made by a copy.
            if start.rest or not start.node.children or not _descend(start.node, segments[1:2]).rest:
                return True
        return False

    def settle_types(self) -> None:
        """Every node has its final type, so check the types that references were allowed to assume."""
        unchecked, self._unchecked = self._unchecked or [], None
        for reference in unchecked:
            self.resolve(reference)

    def can_start(self, name: Text) -> bool:
        """Return True if text that may be only a column's name could be a reference. Report nothing."""
        segments = self._quiet_paths.segments(name)
        if not segments:
            return False
        return (
            bool(self._visible_aliases(segments[0], name.origin))
            or name_and_type(segments[0])[0] in self._builder.roots
        )

    def check_aliases(self) -> None:
        """An alias whose path leads nowhere is reported where it is declared, whether or not it is used."""
        for by_file in self._aliases.values():
            for alias in by_file.values():
                if isinstance(alias.meaning, Text) and self._follow(alias):
                    self.resolve(alias.meaning)

    def _declare(self, alias: _Alias) -> None:
        name, origin = alias.name
        if self._is_resource_beside(name, origin):
            message = f"the alias `{name}` is also the name of a resource"
            note = Note(self._builder.roots[name][0].origin, "the resource is declared here")
            self._problems.add(Code.DUPLICATE_ALIAS, origin, message, hint="choose another alias", note=note)
            self._alias_clashes.setdefault(name, []).append(alias.meaning)
            return
        if "/" in name:
            self._problems.add(
                Code.INVALID_VALUE, origin, f"the alias `{name}` is a path, and must be one name"
            )
        first = self._aliases.setdefault(name, {}).setdefault(file_id(origin), alias)
        if first is not alias:
            self._problems.clash(
                Code.DUPLICATE_ALIAS, first.name.origin, origin, f"this file has the alias `{name}` twice"
            )
            self._reached[first] = None

    def _start(self, head: str, reference: Text) -> Reach | None:
        text, origin = reference
        by_file = None if text.startswith("/") else self._visible_aliases(head, origin)
        if by_file is None:
            return self._resource(head, reference)
        if (own := by_file.get(file_id(origin))) is not None:
            return self._follow(own)
        meanings = {reach: alias for alias in by_file.values() if (reach := self._follow(alias))}
        distinct = {_descend(*reach): alias for reach, alias in meanings.items()}
        if len(distinct) > 1:
            paths = [reach.path for reach in distinct]
            note = Note(next(iter(distinct.values())).name.origin, "one meaning is given here")
            message = f"the alias `{head}` means {listing(paths)} in different files"
            hint = "declare the alias in this file too, or write the path"
            self._problems.add(Code.AMBIGUOUS_NODE, origin, message, hint=hint, note=note, focus=head)
            return None
        return next(iter(distinct), None)

    def _visible_aliases(self, name: str, origin: Origin) -> dict[int, _Alias] | None:
        """A member of a workspace sees only its own. The root's settings and the command line see all."""
        by_file, project = self._aliases.get(name), self._builder.project
        if not by_file or file_id(origin) in by_file or (member := project.member_at(origin)) is project:
            return by_file
        own = {file: alias for file, alias in by_file.items() if project.homes[file] is member}
        return own or (by_file if origin == NOWHERE and name not in self._builder.roots else None)

    def _is_resource_beside(self, name: str, origin: Origin) -> bool:
        """Another member's resource must not take away an alias. A leading `/` still reaches it."""
        graph, member_at = self._builder.graph, self._builder.project.member_at
        places = (place for root in self._builder.roots.get(name, ()) for place in graph.places(root))
        return any(member_at(place) is member_at(origin) for place in places)

    def _follow(self, alias: _Alias) -> Reach | None:
        if alias not in self._reached or (self._builder.awaits_resources and alias in self._led_nowhere):
            meaning = alias.meaning
            self._reached[alias] = (
                Reach(meaning) if isinstance(meaning, Node) else self._follow_path(alias, meaning)
            )
            if self._builder.awaits_resources:
                (self._led_nowhere.discard if self._reached[alias] else self._led_nowhere.add)(alias)
        return self._reached[alias]

    def _follow_path(self, alias: _Alias, path: Text) -> Reach | None:
        if alias in self._following:
            message = f"the alias `{alias.name.text}` is defined by way of itself"
            self._problems.add(
                Code.UNKNOWN_NODE, path.origin, message, hint="start its path with `/` and a resource"
            )
            return None
        if len(self._following) >= limits.NESTING // 2:
            self._problems.add(
                Code.LIMIT_EXCEEDED, path.origin, "aliases are defined by other aliases too many levels deep"
            )
            return None
        self._following.append(alias)
        reach = self.reach(path)
        self._following.pop()
        return reach

    def _resource(self, head: str, reference: Text) -> Reach | None:
        roots = fitting(head, lambda name: self._builder.roots.get(name, ()))
        if len(roots) == 1:
            return Reach(roots[0])
        if roots:
            self._report_namesakes(roots, reference.origin)
        elif not self._builder.awaits_resources and not self._builder.recovery.may_be_declared(head):
            forced = reference.text.startswith("/")
            hint = Nearest(
                head,
                lambda: [*self._builder.roots, *(() if forced else self._aliases)],
                "a reference starts with an alias or a resource's name",
            )
            message = f"there is no {'resource' if forced else 'resource or alias'} `{head}`"
            self._problems.add(Code.UNKNOWN_NODE, reference.origin, message, hint=hint, focus=head)
        return None

    def _report_dead_end(self, reference: Text, reach: Reach) -> None:
        parent, (segment, *_) = reach
        if len(reach.rest) >= len(self._paths.segments(reference) or ()):
            return  # It is the path of the alias that fails, and `check_aliases` says so there.
        recovery = self._builder.recovery
        name = name_and_type(segment)[0]
        if found := fitting(segment, parent.children_named):
            self._report_namesakes(found, reference.origin)
        elif not recovery.is_incomplete(parent) and not recovery.may_be_declared(name):
            siblings = parent.children.values()
            hint: str | Nearest = Nearest(
                segment, lambda: [node.name for node in siblings], _contents(parent)
            )
            if namesakes := parent.children_named(name):
                hint = f"did you mean {listing([f'{name}[{node.type}]' for node in namesakes], 'or')}?"
            message = f"there is no `{segment}` in `{parent.path}`"
            self._problems.add(Code.UNKNOWN_NODE, reference.origin, message, hint=hint, focus=segment)

    def _report_namesakes(self, nodes: Sequence[Node], origin: Origin) -> None:
        message = f"`{nodes[0].name}` could be {listing([node.path for node in nodes], 'or')}"
        hint = f"write its type: `{nodes[0].segment}`"
        self._problems.add(Code.AMBIGUOUS_NODE, origin, message, hint=hint, focus=nodes[0].name)


def _descend(node: Node, segments: Sequence[str]) -> Reach:
    (deepest,), rest = look_below((node,), segments, unique=True)
    return Reach(deepest, rest)


def _descend_ignoring_types(reach: Reach) -> Reach:
    """`a.csv[File]` may be a Directory until a copy gives it columns, so an unwritten type is no obstacle."""
    while reach.rest and isinstance(segment := reach.rest[0], Typed):
        found = reach.node.children_named(segment.name)
        if len(found) != 1 or found[0].type_written:
            break
        if segment.type not in found[0].resource.template.node_types:
            break
        reach = _descend(found[0], reach.rest[1:])
    return reach


def _contents(parent: Node) -> str:
    names = [child.name for child in islice(parent.children.values(), 100)]
    return (
        f"it has {listing(names)}" if 0 < len(names) < 100 else "a reference never makes a node: declare it"
    )
