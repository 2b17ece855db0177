"""Where each node is declared and mentioned."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from posixpath import join
from typing import NamedTuple

from lineagec.diagnostics.problems import Problems
from lineagec.diagnostics.sources import SourceFile
from lineagec.editing.slots import DECLARING, LITERAL, Part, Slot, slots_in, slots_in_settings
from lineagec.editing.spelling import Spelling
from lineagec.lowering.flows.expansion import Pairing
from lineagec.lowering.flows.tables import columns_named
from lineagec.lowering.variables import PathReader
from lineagec.model.graph import Node
from lineagec.model.origin import Origin
from lineagec.model.paths import PathError, Typed, name_and_type, split_path
from lineagec.model.template import ALL_EDGE_TYPES
from lineagec.pipeline import Compilation
from lineagec.project.settings import SETTINGS_FILE
from lineagec.queries.adjacency import Adjacency
from lineagec.queries.logic import Logic
from lineagec.queries.lookup import by_name, fitting, fitting_among, look_up
from lineagec.syntax.document import FlowDeclaration, Text


class Mention(NamedTuple):
    """What a slot means. A name in a flow with several targets can have several meanings."""

    slot: Slot
    segments: Sequence[str]
    """The segments as written, with their variables."""
    nodes: Sequence[Node]
    """What each segment means, as far as that is known."""
    rooted: bool = False
    """It starts with a resource or an alias."""
    by_alias: bool = False

    def names(self, node: Node) -> int | None:
        """Return the position of the segment that spells the node's own name, if one does."""
        position = self.nodes.index(node) if node in self.nodes else None
        return None if position == 0 and self.by_alias else position


class Index:
    """The mentions in one compilation's files. A file is read when it is first asked about."""

    def __init__(self, compilation: Compilation) -> None:
        self.compilation = compilation
        project = compilation.project
        self.documents = project.documents
        by_path = {
            join(each.location.folder, SETTINGS_FILE): each.settings for each in project.with_members()
        }
        self.settings = {file: by_path[file.path] for file in project.sources.files if file.path in by_path}
        self.references = compilation.lowered.references.reporting_to(Problems())
        self._paths = PathReader.of(project, Problems())
        self._mentions: dict[SourceFile, list[Mention]] = {}
        self._spellings: dict[SourceFile, Spelling] = {}
        self._declared: dict[Slot, list[Node]] = {}
        self._declaring: dict[SourceFile, dict[Node, list[Mention]]] = {}
        self._declarations: dict[Node, list[Mention]] = {}
        self._tables: dict[int, tuple[list[Node], list[Node]]] = {}
        self._below_ends: dict[int, dict[str, list[Node]]] = {}
        self._roots = by_name(compilation.graph.roots)

    @cached_property
    def adjacency(self) -> Adjacency:
        return Adjacency(self.compilation.graph.edges, ALL_EDGE_TYPES)

    @cached_property
    def logic(self) -> Logic:
        return Logic(self.compilation.graph)

    def file_of(self, origin: Origin) -> SourceFile:
        return self.compilation.project.sources.file_of(origin)

    def roots_named(self, name: str) -> Sequence[Node]:
        return self._roots.get(name, ())

    def spelling(self, file: SourceFile) -> Spelling:
        if file not in self._spellings:
            self._spellings[file] = Spelling(file)
        return self._spellings[file]

    def mentions_in(self, file: SourceFile) -> list[Mention]:
        if file not in self._mentions:
            settings = self.settings.get(file)
            slots = slots_in_settings(settings) if settings else slots_in(self.documents[file])
            self._mentions[file] = [each for slot in slots for each in self._read(slot)]
        return self._mentions[file]

    def mentions_in_settings(self) -> list[Mention]:
        return [each for file in self.settings for each in self.mentions_in(file)]

    def mentions_of(self, node: Node) -> list[Mention]:
        in_sources = (each for file in self.documents for each in self.mentions_in(file))
        return [each for each in (*in_sources, *self.mentions_in_settings()) if node in each.nodes]

    def declarations_of(self, node: Node) -> list[Mention]:
        """Return the declarations that end at the node or, if none does, those that run through it."""
        if node not in self._declarations:
            files = dict.fromkeys(map(self.file_of, self.compilation.graph.places(node)))
            found = [each for file in files if file in self.documents for each in self.declaring(file, node)]
            self._declarations[node] = [each for each in found if each.nodes[-1] is node] or found
        return self._declarations[node]

    def declaring(self, file: SourceFile, node: Node) -> Sequence[Mention]:
        """Return the file's declarations that end at the node or run through it."""
        if file not in self._declaring:
            by_node = self._declaring[file] = {}
            for mention in self.mentions_in(file):
                for each in mention.nodes if mention.slot.part in DECLARING else ():
                    by_node.setdefault(each, []).append(mention)
        return self._declaring[file].get(node, ())

    def alias_of(self, node: Node, origin: Origin) -> str | None:
        """Return an alias that means the node in the file of this origin."""
        names = self._aliases.get(node, ())
        return next((name for name in names if self.references.resolve(Text(name, origin)) is node), None)

    @cached_property
    def _aliases(self) -> dict[Node, list[str]]:
        aliases: dict[Node, list[str]] = {}
        for slot, _, nodes, *_ in (each for file in self.documents for each in self.mentions_in(file)):
            if slot.part is Part.ALIAS and nodes:
                aliases.setdefault(nodes[0], []).append(slot.text.text)
        return aliases

    def declared_by(self, slot: Slot) -> list[Node]:
        """Return the node for each segment of a declaration."""
        if slot not in self._declared:
            self._declared[slot] = list(self._walk_declaration(slot))
        return self._declared[slot]

    def resolved(self, references: Iterable[Text]) -> list[Node]:
        return [node for node in map(self.references.resolve, references) if node]

    def tables_of(self, flow: FlowDeclaration) -> tuple[list[Node], list[Node]]:
        """Return a flow's sources and targets or, for a flow between schemas, the tables that it pairs."""
        if id(flow) not in self._tables:
            if pairings := self._pairings.get(id(flow)):
                sources = dict.fromkeys(source for pairing in pairings for source in pairing.sources)
                self._tables[id(flow)] = list(sources), [pairing.target for pairing in pairings]
            else:
                self._tables[id(flow)] = self.resolved(flow.sources), self.resolved(flow.targets)
        return self._tables[id(flow)]

    def _tables_named(self, flow: FlowDeclaration, name: str) -> Sequence[Node]:
        """Return what a name in `except_tables` may mean: the flow's ends and all below them but columns."""
        if id(flow) not in self._below_ends:
            ends = self.resolved([*flow.sources, *flow.targets])
            self._below_ends[id(flow)] = by_name(each for end in ends for each in end.walk() if not each.leaf)
        return self._below_ends[id(flow)].get(name, ())

    @cached_property
    def _pairings(self) -> dict[int, Sequence[Pairing]]:
        """The key is the declaration's `id`, since a YAML alias gives two flows one origin."""
        return {id(each.flow): each.pairings for each in self.compilation.lowered.expansions}

    def _walk_declaration(self, slot: Slot) -> Iterator[Node]:
        above = self.declared_by(slot.owner) if slot.owner else []
        if slot.owner and not above:
            return
        parent = above[-1] if above else None
        segments = [slot.text.text] if slot.part is Part.COLUMN else self._paths.segments(slot.text) or []
        for position, segment in enumerate(segments if parent else _as_one(segments), 1):
            name, type_name = name_and_type(segment)
            if slot.type and (position == len(segments) or parent is None):
                type_name = slot.type.text
            found = parent.children_named(name) if parent else self.roots_named(name)
            if not found:
                return
            yield (parent := next((node for node in found if node.type == type_name), found[0]))

    def _read(self, slot: Slot) -> Iterable[Mention]:
        name = slot.text.text
        if slot.part in DECLARING:
            return [Mention(slot, _written(slot), self.declared_by(slot))]
        if slot.part is Part.REFERENCE:
            return self._reference(slot)
        if slot.part is Part.RULE_PATH:
            return self._settings_path(slot)
        if slot.part is Part.ALIAS:
            meant = self.declared_by(slot.owner)[-1:] if slot.owner else self.resolved([slot.text])
            return [Mention(slot, [name], meant, by_alias=True)]
        if slot.part is Part.OWNING_RESOURCE:
            segments = _as_one(self._paths.segments(slot.text) or [name])
            return [Mention(slot, _written(slot), fitting(segments[0], self.roots_named))]
        return self._in_flow(slot, slot.flow) if slot.flow else []

    def _reference(self, slot: Slot) -> list[Mention]:
        reach, segments = self.references.reach(slot.text), _written(slot)
        if reach is None or (known := len(segments) - len(reach.rest)) < 1:
            return []
        head = (self._paths.segments(slot.text) or segments)[0]
        by_alias = not fitting(head, self.roots_named)
        return [Mention(slot, segments, reach.node.ancestry()[-known:], True, by_alias)]

    def _settings_path(self, slot: Slot) -> list[Mention]:
        """Return a mention for each namesake, and none if the path leads nowhere in this environment."""
        text = slot.text._replace(text=slot.text.text.strip("/"))
        written = _written(replace(slot, text=text))
        nodes, rest = look_up(self.compilation.graph.roots, self._paths.segments(text) or written)
        return [Mention(slot, written, node.ancestry(), rooted=True) for node in nodes if not rest]

    def _in_flow(self, slot: Slot, flow: FlowDeclaration) -> list[Mention]:
        name = slot.text.text
        sources, targets = self.tables_of(flow)
        if slot.part is Part.EXCEPTED_TABLE:
            return [Mention(slot, [name], [each]) for each in self._tables_named(flow, name)]
        tables = {Part.TARGET_COLUMN: targets, Part.SOURCE_COLUMN: sources}.get(slot.part, sources + targets)
        found = [Mention(slot, [name], [column]) for column in columns_named(tables, name)]
        return found or (self._source_path(slot, sources) if slot.part is Part.SOURCE_COLUMN else [])

    def _source_path(self, slot: Slot, sources: Sequence[Node]) -> list[Mention]:
        """Look for `id[Column]` or `orders/id` among the sources, and else read it as a reference."""
        *table, column = self._paths.segments(slot.text) or [slot.text.text]
        found: Sequence[Node] = ()
        if len(table) < 2 and not slot.text.text.startswith("/"):
            named = fitting_among(table[0], sources) if table else sources
            found = fitting(column, lambda name: columns_named(named, name))
        mentions = [Mention(slot, _written(slot), each.ancestry()[-1 - len(table) :]) for each in found]
        return mentions or self._reference(slot)


def _written(slot: Slot) -> list[str]:
    try:
        segments = [slot.text.text] if slot.part in LITERAL else split_path(slot.text.text)
    except PathError:
        return [slot.text.text]
    return _as_one(segments) if slot.part in (Part.RESOURCE, Part.OWNING_RESOURCE) else segments


def _as_one(segments: list[str]) -> list[str]:
    """A resource's name is one segment, even if it holds a slash."""
    if len(segments) < 2:
        return segments
    last, type_name = name_and_type(segments[-1])
    name = "/".join([*segments[:-1], last])
    return [Typed(name, type_name) if type_name else name]
