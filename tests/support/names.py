"""Hypothesis strategies for the names and texts that break printers and readers."""

from hypothesis import strategies as st

_AWKWARD = [
    *"/\\\"'[]{}(),:#$&*!|>-=~%@`?<; \t\n\r",
    *[
        "${",
        "$${",
        "${x}",
        "\\u{41}",
        '"""',
        " #",
        ": ",
        "->",
        "<<",
        "---",
        "\x85",
        "\u2028",
        "\ufeff",
        "\x7f",
    ],
    *[
        "null",
        "no",
        "010",
        "filter",
        "resource",
        "alias",
        "as",
        "via",
        "external",
        "é",
        "e\u0301",
        "名",
        "😀",
    ],
    *["a", "B", "id", "[T]"],
]

texts = st.lists(st.sampled_from(_AWKWARD) | st.characters(codec="utf-8"), max_size=5).map("".join)
names = texts.filter(bool)
