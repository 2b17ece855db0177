"""Details as a key of the language can hold them."""

from collections.abc import Container, Hashable

from lineagec.formats.manta import MANTA_NAMES
from lineagec.model.details import Details, Fact, FactKey, Field
from lineagec.syntax.values import open_brackets


def representable(details: Details, fields: Container[Field]) -> Details:
    """A field that has no key here, or has several values, becomes the attribute that it stands for."""
    if not details:
        return details
    result: dict[FactKey, Fact] = {}
    for key, fact in details.items():
        if isinstance(key, Field):
            unbalanced = key is Field.DATATYPE and open_brackets(fact.values[0])
            key = key if key in fields and len(fact.values) == 1 and not unbalanced else MANTA_NAMES[key]
        result[key] = Fact(result[key].values + fact.values, 0) if key in result else fact
    return result


def sameness(details: Details) -> Hashable:
    """Equal for details that say the same, wherever they were found."""
    return frozenset((key, fact.values) for key, fact in details.items()) if details else None
