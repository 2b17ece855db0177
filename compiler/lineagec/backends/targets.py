"""The targets by name. Each is imported when it is first used."""

from importlib import import_module
from typing import cast

from lineagec.backends.target import Target
from lineagec.diagnostics.wording import did_you_mean, listing
from lineagec.errors import UsageError

TARGETS = ("ome", "manta", "omd", "collibra", "alation", "openlineage", "sheet", "html")
DEFAULT_TARGETS = ("ome", "manta", "omd")


def load_target(name: str) -> Target:
    if name not in TARGETS:
        known = listing(TARGETS, most=len(TARGETS))
        raise UsageError(
            f"there is no target `{name}`: the targets are {known}.{did_you_mean(name, TARGETS)}"
        )
    return cast(Target, import_module(f"lineagec.backends.{name}"))
