"""Commands kept apart by whether a synchronisation may retire what they name."""

from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import NamedTuple

from lineagec.backends.catalogues import Json


class Stage(NamedTuple):
    """No batch mixes two stages."""

    commands: Sequence[Json]
    shared: bool = False
    """What they name may be someone else's, so it is never synchronised."""


def stages_of(commands: Iterable[tuple[Json, bool]]) -> list[Stage]:
    """From commands in order, each with whether it is shared."""
    runs = groupby(commands, key=lambda pair: pair[1])
    return [Stage([command for command, _ in run], shared) for shared, run in runs]


def batch_name(number: int, *, shared: bool) -> str:
    return f"import_{number:04}{'.shared' if shared else ''}.json"
