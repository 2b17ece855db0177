"""What a target cannot represent, counted and reported as `not-exported`."""

from lineagec.diagnostics.codes import Code
from lineagec.diagnostics.problems import Problems
from lineagec.diagnostics.wording import counted
from lineagec.model.span import Span


class NotExported:
    """One warning for each kind of thing left out, on the first place that writes one."""

    def __init__(self, target: str) -> None:
        self._target = target
        self._places: dict[tuple[str, str], list[Span]] = {}

    def add(self, noun: str, reason: str, span: Span) -> None:
        """Counts one: `add("filter edge", "Alation has no filter lineage", edge.span)`."""
        self._places.setdefault((noun, reason), []).append(span)

    def report(self, problems: Problems) -> None:
        for (noun, reason), spans in self._places.items():
            message = f"the target `{self._target}` leaves out {counted(len(spans), noun)}: {reason}"
            problems.add(Code.NOT_EXPORTED, min(spans), message)
