"""Whether two spellings name one data type."""

import re
from typing import NamedTuple

_SYNONYMS = {
    "": """
        integer = int; smallint = int2; bigint = int8; decimal = numeric = dec; boolean = bool
        char = character; varchar = character varying = char varying; varbinary = binary varying
        nchar = national character = national char; double = double precision = float8; real = float4
        nvarchar = national character varying = national char varying = nchar varying; integer = int4
        timestamp = timestamp without time zone; timestamptz = timestamp with time zone
        time = time without time zone; timetz = time with time zone; varbit = bit varying""",
    "PostgreSQL": """
        integer = serial = serial4; bigint = bigserial = serial8; smallint = smallserial = serial2
        double = float; char = bpchar = nchar; varchar = nvarchar""",
    "MySQL": """
        tinyint = boolean = int1; mediumint = int3 = middleint; decimal = fixed; double = real
        float = float4; longtext = json; char = nchar; varchar = nvarchar; bigint unsigned = serial""",
    "MSSQL": "float = double; rowversion = timestamp",
    "Oracle": """
        number = decimal; number(38) = integer = smallint; varchar2 = varchar; nvarchar2 = nvarchar
        float = double""",
    "Snowflake": """
        number = decimal = integer = bigint = smallint = tinyint = byteint; float = double = real
        varchar = text = string = nvarchar = nvarchar2 = varchar2; varchar(1) = char = nchar
        timestamp_ntz = timestamp = datetime = timestampntz; timestamp_tz = timestamptz; binary = varbinary
        timestamp_ltz = timestamp with local time zone = timestampltz""",
    "BigQuery": """
        int64 = integer = bigint = smallint = tinyint = byteint; float64 = float; bignumeric = bigdecimal""",
}
"""For any database and then by technology. The first of each group stands for the rest."""

_DEFAULT_SIZES = {
    "": {"char": "1", "nchar": "1", "bit": "1"},
    "PostgreSQL": {"timestamp": "6", "timestamptz": "6", "time": "6", "timetz": "6"},
    "MySQL": {"decimal": "10", "binary": "1", "datetime": "0", "timestamp": "0", "time": "0", "year": "4"},
    "MSSQL": {
        "decimal": "18",
        "float": "53",
        "datetime2": "7",
        "datetimeoffset": "7",
        "time": "7",
        **dict.fromkeys(("varchar", "nvarchar", "binary", "varbinary"), "1"),
    },
    "Oracle": {"timestamp": "6", "timestamptz": "6", "timestamp with local time zone": "6", "float": "126"},
    "Snowflake": {"number": "38", "varchar": "16777216", "timestamp_ntz": "9", "timestamp_tz": "9"},
}
_SINGLE_PRECISION = {"PostgreSQL": "real", "MSSQL": "real", "MySQL": "float"}
"""What `float(n)` is up to 24 bits. With more it is a double."""

_IN_ENGINES = """
    string = text = varchar = char = nvarchar = nchar = varchar2 = nvarchar2 = longtext = mediumtext = clob
    bigint = long; smallint = short; tinyint = byte; decimal = number; float = real
    timestamp = datetime = datetime2 = timestamptz = timestamp_ntz; binary = varbinary = bytea = blob"""
"""Spark and its like report the type that they read a column as."""

_SIZE = re.compile(r"\((.*)\)", re.DOTALL)
_NOT_THE_SIZE = re.compile(r"('[^']*')|\s+(?:(?:byte|char)\b)?")
_ARRAY = re.compile(r"(?:\s*\[\d*\]|\s+array\b)+$")
_ZEROFILL = re.compile(r"(?:\s+unsigned)?\s+zerofill(?:\s+unsigned)?")
_NOT_THE_TYPE = re.compile(r"""\A(?:[\w"]+\.)+|["`]|\s+(?:signed|binary$|(?:collate|character set)\s.*)""")


class _Datatype(NamedTuple):
    name: str
    size: str
    """Whatever is in its brackets."""
    is_array: bool = False


def _first_of_each(groups: str) -> dict[str, str]:
    rows = [[name.strip() for name in group.split("=")] for group in re.split("[;\n]", groups)]
    return {name: first for first, *others in rows for name in others}


_USUAL_NAMES = {technology: _first_of_each(groups) for technology, groups in _SYNONYMS.items()}
_ENGINE_NAMES = _first_of_each(_IN_ENGINES)


def is_same_datatype(ours: str, theirs: str, technology: str, *, exactly: bool = True) -> bool:
    """Unless `exactly`, theirs may come from a tool that drops sizes, or has its own names for types."""
    one, other = _parsed(ours, technology), _parsed(theirs, technology)
    if technology == "MySQL" and _is_sized_lob(one, other):
        return True
    if one == other or exactly:
        return one == other
    if other.name in ("array", "user-defined"):  # This is all that information_schema says of them.
        return one.is_array or other.name != "array"
    names = {_ENGINE_NAMES.get(each.name, each.name) for each in (one, other)}
    return len(names) == 1 and (one.size == other.size or "(" not in theirs)


def _is_sized_lob(*pair: _Datatype) -> bool:
    """For `text(n)` or `blob(n)`, MySQL picks one of four types, by `n` and the character set."""
    names = {re.sub("^(?:tiny|medium|long)", "", each.name) for each in pair}
    return names in ({"text"}, {"blob"}) and sum(bool(each.size) for each in pair) == 1


def _parsed(written: str, technology: str) -> _Datatype:
    text = _ZEROFILL.sub(" unsigned", written.strip().lower())
    found = _SIZE.search(text)
    size = _NOT_THE_SIZE.sub(r"\1", found[1]).replace("*", "38") if found else ""
    text, arrays = _ARRAY.subn("", _NOT_THE_TYPE.sub("", _SIZE.sub(" ", text)).strip())
    words = text.split()
    sign = [words.pop()] if words[1:] and words[-1] == "unsigned" else []
    own, name = _USUAL_NAMES.get(technology, {}), " ".join(words)
    if name == "float" and size.isdecimal() and technology in _SINGLE_PRECISION:
        name = _SINGLE_PRECISION[technology] if int(size) <= 24 else "double"
        name = own.get(name, name)
        return _Datatype(name, _DEFAULT_SIZES[technology].get(name, ""), bool(arrays))
    name = name if name in own else _USUAL_NAMES[""].get(name, name)
    name, _, implied = own.get(name, name).removesuffix(")").partition("(")
    defaults = _DEFAULT_SIZES[""] | _DEFAULT_SIZES.get(technology, {})
    size = (size or implied or defaults.get(name, "")).removesuffix(",0")
    if technology == "MySQL" and "int" in name:
        size = ""  # It is only a width for display.
    return _Datatype(" ".join([name, *sign]), size, bool(arrays))
