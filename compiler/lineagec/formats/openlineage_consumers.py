"""What each consumer of OpenLineage needs. The facts are in `templates/consumers/`, one file each."""

import re
from collections.abc import Mapping
from functools import cache
from typing import Any, NamedTuple

import yaml

from lineagec.bundled import TEMPLATES

_FOLDER = TEMPLATES / "consumers"


class Consumer(NamedTuple):
    """The defaults are those of a server that follows the specification. A limit of 0 is no limit."""

    name: str = ""
    title: str = ""

    logic_by_column: bool = False
    """It shows a column's `transformationDescription`, and not the logic of each input."""
    needs_types: bool = False
    """It refuses a column that has no data type."""
    external_schemas: bool = True
    """False if the columns that we list would replace those that it has scanned."""
    joins_all: bool = False
    """It joins each input of a run to each output, whatever the column lineage says."""
    one_job_a_pair: bool = False
    """What a job says of two tables replaces what another said of them."""
    archive: bool = False
    """It also imports a ZIP of job and dataset events."""

    namespace_characters: str = ""
    """All that a namespace may hold, as the inside of a character class."""
    names_are_uris: bool = False
    """It drops a dataset whose namespace has a scheme, unless namespace and name make a URI."""
    ignores_hosts: bool = False
    """It tells tables apart by their scheme and name alone."""

    longest_name: int = 0
    most_bytes: int = 0
    most_links: int = 0

    parent: str = ""
    """The form in which the server's address must end. A word in capitals stands for any name."""
    path: str = "/lineage"
    """What is added to that address."""
    batch_events: int = 0
    """The most events in the array that a request carries. With 0, a request is one event."""
    batch_bytes: int = 0
    ibm_login: bool = False
    edge_count: str = ""
    """The field of a reply that says how many pairs of tables were joined."""

    def namespace(self, written: str) -> str:
        allowed = self.namespace_characters
        return re.sub(f"[^{allowed}]", "_", written) if allowed else written

    @property
    def file_suffix(self) -> str:
        """An event's file says whom it is for, so that `publish` can tell a build from before a change."""
        return f".{self.name}.json" if self.name else ".json"


def consumer_of(settings: Mapping[str, Any]) -> Consumer:
    """`settings` is the section `openlineage`, whose schema allows only the names of the files."""
    return _bundled(settings["consumer"]) if "consumer" in settings else Consumer()


def consumer_names() -> list[str]:
    return sorted(path.stem for path in _FOLDER.glob("*.yaml"))


@cache
def _bundled(name: str) -> Consumer:
    return Consumer(name, **yaml.safe_load((_FOLDER / f"{name}.yaml").read_bytes()))
