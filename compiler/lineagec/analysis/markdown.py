"""Users' text in Markdown."""

import re

from lineagec.diagnostics.wording import printable


def code(text: str) -> str:
    """Mark text as code, in which GitHub finds no mention, link or markup. It is safe in a table's cell."""
    text = printable(text)
    if text and text == text.strip() and not re.search(r"[`|<\\]", text):
        return f"`{text}`"
    escaped = re.sub(r"[^\w ,]|_", lambda found: f"&#{ord(found[0])};", text)
    return f"<code>{escaped}</code>"
