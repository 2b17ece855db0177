"""A dataset's namespace and name to its node, by OpenLineage's naming conventions."""

from collections.abc import Mapping, Sequence

from lineagec.diagnostics.codes import Code
from lineagec.diagnostics.problems import Problems
from lineagec.diagnostics.wording import listing
from lineagec.formats.openlineage import (
    CONVENTIONS,
    FILES,
    LOCAL_HOST,
    OBJECT_STORES,
    Name,
    dataset_name,
)
from lineagec.inputs.places import Places, TypedName
from lineagec.model.graph import Node
from lineagec.model.origin import Origin

_OTHERS = "OpenLineage"
_TYPES = {convention.scheme: type_name for type_name, convention in CONVENTIONS.items()}
_FILE_SCHEMES = ("file", "hdfs", "dbfs", "abfss", *OBJECT_STORES)
_SYNONYMS = {"postgresql": "postgres", "s3a": "s3", "s3n": "s3"}


class Datasets:
    def __init__(self, places: Places, problems: Problems) -> None:
        self._places, self._problems = places, problems
        self._nodes: dict[Name, Node] = {}
        self._taken: set[Node] = set()
        self._same_as: dict[Name, Name] = {}
        self._in_project: dict[Name, list[Node]] = {}
        for table in places.project_tables:
            self._in_project.setdefault(_canonical(dataset_name(table, {})), []).append(table)

    def join(self, symlinks: Mapping[Name, Sequence[Name]]) -> None:
        """Makes one dataset of each that the events list and its other names. Call it before `node`."""
        listed = set(map(_canonical, symlinks))

        def merit(name: Name) -> tuple[bool, bool, bool]:
            is_file = name.namespace.partition(":")[0] in _FILE_SCHEMES
            return name in self._in_project, name in listed, not is_file

        for name, others in symlinks.items():
            for other in others:
                kept, dropped = sorted(map(self._main_name, (name, other)), key=merit, reverse=True)
                if kept != dropped:
                    self._same_as[dropped] = kept

    def _main_name(self, name: Name) -> Name:
        name = _canonical(name)
        while name in self._same_as:
            name = self._same_as[name]
        return name

    def node(self, name: Name, origin: Origin, hierarchy: Sequence[TypedName] = ()) -> Node:
        """`hierarchy` is the whole path, where lineagec wrote the event."""
        if name not in self._nodes:
            if hierarchy:
                self._nodes[name] = self._places.typed(hierarchy, origin)
            else:
                if (canonical := self._main_name(name)) not in self._nodes:
                    self._nodes[canonical] = self._place(canonical, origin)
                self._nodes[name] = self._nodes[canonical]
            self._taken.add(self._nodes[name])
        return self._nodes[name]

    def _place(self, name: Name, origin: Origin) -> Node:
        known = self._in_project.get(name, [])
        if len(known) == 1:
            return known[0]
        scheme, _, host = name.namespace.partition("://")
        if known:
            reason = f"could be {listing((table.path for table in known), 'or')}"
        elif scheme not in _TYPES and scheme not in _FILE_SCHEMES:
            return self._places.named(_OTHERS, name, origin)
        elif (node := self._conventional(scheme, host, name, origin)) is None:
            reason = f"is not named as OpenLineage's conventions for `{scheme}` say"
        elif node in self._taken:
            reason = f"would have the path of another dataset, `{node.path}`"
        else:
            return node
        node = self._places.named(_OTHERS, name, origin)
        message = f"`{name.name}` in `{name.namespace}` {reason}, so it is put at `{node.path}`"
        self._problems.add(Code.UNRESOLVED_LINEAGE, origin, message)
        return node

    def _conventional(self, scheme: str, host: str, name: Name, origin: Origin) -> Node | None:
        if scheme in _FILE_SCHEMES:
            top = (host or LOCAL_HOST) if scheme == "file" else name.namespace
            steps = [step for step in name.name.split("/") if step]
            return self._places.in_technology(
                FILES, [top, *steps], origin, "Bucket" if scheme in OBJECT_STORES else None
            )
        server = [] if scheme == "oracle" else [host or scheme]
        steps = [name.name] if scheme == "kafka" else name.name.split(".")
        return self._places.in_technology(_TYPES[scheme], [*server, *steps], origin)


def _canonical(name: Name) -> Name:
    """One spelling of those that mean the same dataset."""
    scheme, separator, host = name.namespace.partition("://")
    scheme, host = _SYNONYMS.get(scheme, scheme), host.rstrip("/")
    if scheme in _TYPES and (port := CONVENTIONS[_TYPES[scheme]].port):
        host = host.removesuffix(f":{port}")
    if scheme == "file" and host in ("", LOCAL_HOST):
        separator = host = ""
    path = (name.name.strip("/") or name.name) if scheme in _FILE_SCHEMES else name.name
    return Name(scheme + separator + host, path)
