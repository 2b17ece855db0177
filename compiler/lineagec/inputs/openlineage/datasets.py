"""A dataset's namespace and name to its node, by OpenLineage's naming conventions."""

from collections.abc import Iterable, Mapping, Sequence

from lineagec.diagnostics.codes import Code
from lineagec.diagnostics.problems import Problems
from lineagec.diagnostics.wording import listing
from lineagec.formats.openlineage import (
    BUCKET,
    CONVENTIONS,
    FILES,
    LOCAL_HOST,
    NO_TYPE,
    OBJECT_STORES,
    Json,
    Name,
    dataset_name,
)
from lineagec.inputs.places import Places, TypedName
from lineagec.inputs.sink import ListedColumn
from lineagec.model.details import NO_DETAILS, Details
from lineagec.model.graph import Node
from lineagec.model.origin import Origin

_OTHERS = "OpenLineage"
_TYPES = {convention.scheme: type_name for type_name, convention in CONVENTIONS.items()}
_FILE_SCHEMES = ("file", "hdfs", "dbfs", "abfss", *OBJECT_STORES)
_SYNONYMS = {"postgresql": "postgres", "s3a": "s3", "s3n": "s3"}
_FOLDS_TABLES = frozenset(
    {
        "awsathena",
        "db2",
        "hive",
        "mssql",
        "oracle",
        "postgres",
        "redshift",
        "snowflake",
        "sqlserver",
        "teradata",
        "trino",
        "unitycatalog",
    }
)
"""The schemes of the platforms on which a name without quotes means the same in any case."""
_FOLDS_COLUMNS = _FOLDS_TABLES | {"bigquery", "mysql"}


class Datasets:
    def __init__(self, places: Places, problems: Problems) -> None:
        self._places, self._problems = places, problems
        self._nodes: dict[Name, Node] = {}
        self._taken: set[Node] = set()
        self._same_as: dict[Name, Name] = {}
        self._in_project: dict[Name, list[Node]] = {}
        self._spellings: dict[tuple[str, ...], str] = {}
        self._folded_columns: dict[Node, dict[str, str]] = {}
        for table in places.project_tables:
            name = _canonical(self._name_in_events(table))
            self._in_project.setdefault(name, []).append(table)
            self._first_spelling(name)

    def _name_in_events(self, table: Node) -> Name:
        """A dataset that the project keeps among the others stays there, though it may fit a template."""
        root, *nodes = table.ancestry()
        if root.name == _OTHERS and len(nodes) == 2:
            name = Name(nodes[0].name, nodes[1].name)
            if self._has_optional_template(name):
                return name
        return dataset_name(table, {})

    def _has_optional_template(self, name: Name) -> bool:
        return _scheme(name) in _TYPES and self._places.is_optional(_TYPES[_scheme(name)])

    def join(self, symlinks: Mapping[Name, Mapping[Name, Origin]]) -> None:
        """Make one dataset of each that the events list and its other names. Call it before `node`."""
        listed = set(map(self._main_name, symlinks))
        # A table and its files are rightly one. Two tables, or two folders, may not be.
        members = {name: {_is_file(name): name} for name in listed}

        def merit(name: Name) -> tuple[bool, bool, bool]:
            return name in self._in_project, name in listed, not _is_file(name)

        for name, others in symlinks.items():
            for other, origin in others.items():
                kept, dropped = sorted(map(self._main_name, (name, other)), key=merit, reverse=True)
                if kept != dropped:
                    self._same_as[dropped] = kept
                    for is_file, member in members.pop(dropped, {}).items():
                        if (first := members.setdefault(kept, {}).setdefault(is_file, member)) != member:
                            self._report_merged(first, member, origin)

    def _report_merged(self, one: Name, other: Name, origin: Origin) -> None:
        message = (
            f"the events list both `{one.name}` in `{one.namespace}` and `{other.name}` in "
            f"`{other.namespace}`, but a symlink makes them one dataset"
        )
        hint = "if they are two, take the `symlinks` facet out of this event"
        self._problems.add(Code.UNRESOLVED_LINEAGE, origin, message, hint=hint)

    def _main_name(self, name: Name) -> Name:
        if (name := _canonical(name)) not in self._in_project:
            name = self._first_spelling(name)
        while name in self._same_as:
            name = self._same_as[name]
        return name

    def _first_spelling(self, name: Name) -> Name:
        """Where the platform folds case, the host, database, schema and table each keep their first case."""
        if _scheme(name) not in _FOLDS_TABLES:
            return name
        steps = [name.namespace, *name.name.split(".")]
        folded = tuple(step.casefold() for step in steps)
        namespace, *names = (
            self._spellings.setdefault(folded[:end], step) for end, step in enumerate(steps, 1)
        )
        return Name(namespace, ".".join(names))

    def column(
        self, table: Node, name: str, origin: Origin, details: Details = NO_DETAILS, *, exact: bool = False
    ) -> Node:
        """Unless `exact` is set, a column keeps its first case where the platform folds it."""
        if table in self._folded_columns:
            first = self._folded_columns[table].setdefault(name.casefold(), name)
            name = name if exact or name in table.children else first
        return self._places.column(table, name, origin, details)

    def node(self, name: Name, origin: Origin, hierarchy: Sequence[TypedName] = ()) -> Node:
        """`hierarchy` is the whole path, where lineagec wrote the event."""
        if name not in self._nodes:
            if hierarchy:
                self._nodes[name] = self._places.typed(hierarchy, origin)
            else:
                if (canonical := self._main_name(name)) not in self._nodes:
                    self._nodes[canonical] = self._place(canonical, origin)
                self._nodes[name] = self._nodes[canonical]
                if _scheme(canonical) in _FOLDS_COLUMNS:
                    self._folded_columns.setdefault(self._nodes[name], {})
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
            if self._has_optional_template(name):
                return self._places.named(_OTHERS, name, origin)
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
            if scheme == "s3" and host and not self._places.has_top(FILES, top):
                top = host  # That is Manta's name for a bucket. A project that has the other one keeps it.
            steps = [step for step in name.name.split("/") if step]
            return self._places.in_technology(
                FILES, [top, *steps], origin, BUCKET if scheme in OBJECT_STORES else None
            )
        server = [] if scheme == "oracle" else [host or scheme]
        steps = [name.name] if scheme == "kafka" else name.name.split(".")
        return self._places.in_technology(_TYPES[scheme], [*server, *steps], origin)


class Schemas:
    """The columns of the databases' tables. A schema with no types may list only the documented ones."""

    def __init__(self, datasets: Iterable[tuple[Name, Sequence[Json]]]) -> None:
        self._columns: dict[Name, dict[str, ListedColumn]] = {}
        for name, fields in datasets:
            if fields and all(each.get("type") not in (None, "", NO_TYPE) for each in fields):
                columns = self._columns.setdefault(_key(name), {})
                for each in fields:
                    columns[each["name"]] = ListedColumn(each["name"], each["type"], each.get("description"))

    def of(self, table: Node) -> list[ListedColumn]:
        """The table may have no type yet, so its server is told by its place."""
        if table.resource.type not in CONVENTIONS:
            return []
        below_server = table.ancestry()[1 if table.resource.type == "Oracle" else 2 :]
        name = Name(dataset_name(table, {}).namespace, ".".join(node.name for node in below_server))
        return list(self._columns.get(_key(name), {}).values())


def _key(name: Name) -> Name:
    name = _canonical(name)
    return Name(*map(str.casefold, name)) if _scheme(name) in _FOLDS_TABLES else name


def _scheme(name: Name) -> str:
    return name.namespace.partition(":")[0]


def _is_file(name: Name) -> bool:
    return _scheme(name) in _FILE_SCHEMES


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
