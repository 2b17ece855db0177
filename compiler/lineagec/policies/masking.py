"""Which edges mask an attribute: a flow says so with `attributes: {Masks: PII}`."""

from lineagec.lowering.lower import Lowered
from lineagec.model.details import Details, overridden
from lineagec.model.graph import Edge
from lineagec.model.origin import Origin
from lineagec.policies.policy import attribute
from lineagec.queries.contraction import JOB_ROLES

MASKS = "Masks"


class Masking:
    """Flows that share an edge or a job's leaf pool their attributes there, yet each must mask for itself."""

    def __init__(self, lowered: Lowered, name: str) -> None:
        self._graph = lowered.graph
        self._name = name.casefold()
        self._unmasked: set[Origin] = set()
        """The flows, and their `columns` entries, that do not mask it."""
        self._claims: set[Origin] = set()
        """Where flows say what they mask."""
        for flow, pairings, _, _ in lowered.expansions:
            shared = flow.options.details
            self._note(flow.origin, shared)
            for pairing in pairings:
                for feed in pairing.feeds:
                    self._note(feed.origin, overridden(shared, feed.details))

    def masks(self, edge: Edge) -> bool:
        on_job = self._says_so(edge.target.details) and edge.target.role in JOB_ROLES
        if on_job and (fact := attribute(edge.target.details, MASKS)) and fact.origin not in self._claims:
            return True  # The job's own declaration says it, of all that comes in.
        claimed = on_job or self._says_so(edge.details)
        return claimed and self._unmasked.isdisjoint(self._graph.places(edge))

    def _note(self, origin: Origin, details: Details) -> None:
        if fact := attribute(details, MASKS):
            self._claims.add(fact.origin)
        if not self._says_so(details):
            self._unmasked.add(origin)

    def _says_so(self, details: Details) -> bool:
        fact = attribute(details, MASKS) if details else None
        return fact is not None and self._name in map(str.casefold, fact.values)
