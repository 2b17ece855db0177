"""Pieces of sentences that messages share, and the escapes that make users' text safe to print."""

import json
import re
from collections.abc import Iterable
from unicodedata import name as unicode_name

_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")

# GitHub's runner obeys `::name` at the start of a line, and `##[name]` anywhere in one.
_CI_COMMAND = re.compile(r"\A\s*::|##\[")


def listing(names: Iterable[str], conjunction: str = "and", *, most: int = 8) -> str:
    """Return the names as "`a`, `b` and `c`". Those past `most` are only counted."""
    every = list(names)
    words = [f"`{name}`" for name in every[:most]]
    if len(every) > most:
        words.append(f"{len(every) - most:,} more")
    return f"{', '.join(words[:-1])} {conjunction} {words[-1]}" if len(words) > 1 else "".join(words)


def counted(number: int, noun: str) -> str:
    ending = "" if number == 1 else "es" if noun.endswith(("s", "ch")) else "s"
    return f"{number:,} {noun}{ending}"


def printable(text: str) -> str:
    """Spell out control characters, so that the text is one line and cannot steer a terminal or a CI log."""
    text = _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], text)
    return _CI_COMMAND.sub(lambda found: f"{found[0][:-1]}\\x{ord(found[0][-1]):x}", text)


def inert_json(value: object, *, indent: int | None = 2) -> str:
    """Return JSON that a CI runner cannot take for a command. Without `indent` it is much faster to write."""
    return json.dumps(value, indent=indent).replace("##[", r"##\u005b")


def character_name(character: str) -> str:
    """Return the character in backticks or, if it cannot be seen, its number and name."""
    if character.isprintable():
        return f"`{character}`"
    return f"U+{ord(character):04X} {unicode_name(character, '').lower()}".rstrip()


def nearest(name: str, candidates: Iterable[str]) -> str | None:
    """Return the candidate that `name` is most likely a slip for."""
    from rapidfuzz import process
    from rapidfuzz.distance import OSA

    found = process.extractOne(
        name, list(candidates), scorer=OSA.normalized_similarity, processor=str.casefold, score_cutoff=0.5
    )
    return found[0] if found else None


def did_you_mean(name: str, candidates: Iterable[str]) -> str:
    """Return a sentence to append to an error message, or nothing."""
    found = nearest(name, candidates)
    return f" Did you mean `{found}`?" if found else ""
