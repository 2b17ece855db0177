"""Reading the keys of a map that the schema has accepted."""

from lineagec.model.details import NO_DETAILS, Details, Fact, FactKey, Field
from lineagec.syntax.document import Text
from lineagec.syntax.values import Map, texts, truth

_FIELDS = {field.value: field for field in Field}


def text_at(mapping: Map, key: str) -> Text | None:
    value = mapping.get(key)
    return None if value is None else Text(value, mapping.value_origin(key))


def texts_at(mapping: Map, key: str) -> list[Text]:
    """Read a key that takes one text or a list of them."""
    value = mapping.get(key)
    if isinstance(value, str):
        return [Text(value, mapping.value_origin(key))]
    return [Text(*entry) for entry in value.entries()] if value else []


def truth_at(mapping: Map, key: str) -> Text | None:
    written = text_at(mapping, key)
    return written and Text(str(truth(written.text)).lower(), written.origin)


def pairs_at(mapping: Map, key: str) -> list[tuple[Text, Text]]:
    """Read a key that takes a map from text to text."""
    entries = mapping[key].entries() if mapping.get(key) else ()
    return [
        (Text(name, name_origin), Text(value, value_origin))
        for name, value, name_origin, value_origin in entries
    ]


def details_of(mapping: Map) -> Details:
    details: dict[FactKey, Fact] = {
        field: Fact((mapping[key],), mapping.value_origin(key))
        for key, field in _FIELDS.items()
        if mapping.get(key) is not None
    }
    for name, value, origin, _ in mapping["attributes"].entries() if mapping.get("attributes") else ():
        if values := tuple(dict.fromkeys(texts(value))):
            details[name] = Fact(values, origin)
    return details or NO_DETAILS


def is_damaged(mapping: Map, *keys: str) -> bool:
    """Return True if the map lost a part, or the map under one of these keys did."""
    return mapping.damaged or any(isinstance(mapping.get(key), Map) and mapping[key].damaged for key in keys)
