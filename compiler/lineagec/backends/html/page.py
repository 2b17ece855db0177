"""The files of templates/viewer and one payload, as a single page."""

import json
from base64 import b64encode
from collections.abc import Mapping
from hashlib import sha256
from string import Template
from typing import Any

from lineagec.bundled import TEMPLATES

STYLES = ("theme", "sidebar", "panel", "stage", "chrome")
LOGIC = (
    *("graph", "labels", "hops", "trace", "answers", "flows", "search", "exports"),
    *("scope", "links", "scene", "overview", "views", "layout", "geometry", "address"),
)
"""These scripts never touch the DOM."""
INTERFACE = (
    *("dom", "lists", "camera", "gestures", "shapes", "stage", "tree", "report", "sidebar"),
    *("facts", "panel", "picture", "takeaway", "chrome", "live", "app"),
)


def render_page(data: Mapping[str, Any]) -> str:
    """Return the page. If the data has `live`, the page may ask its own server for a newer one."""
    style = "\n".join(_read(f"{name}.css") for name in STYLES)
    script = "\n".join(_read(f"{name}.js") for name in (*LOGIC, *INTERFACE))
    policy = [
        "default-src 'none'",
        f"script-src {_hash_source(script)}",
        f"style-src {_hash_source(style)}",
        "img-src data:",
        "base-uri 'none'",
        "form-action 'none'",
        "require-trusted-types-for 'script'",
        *(["connect-src 'self'"] if "live" in data else []),
    ]
    # Without a `<`, no name can end the element that holds the data, or start a comment in it.
    text = json.dumps(data, separators=(",", ":")).replace("<", "\\u003c")
    return Template(_read("page.html")).substitute(
        policy="; ".join(policy), style=style, script=script, data=text
    )


def _read(name: str) -> str:
    return (TEMPLATES / "viewer" / name).read_text(encoding="utf-8")


def _hash_source(text: str) -> str:
    return f"'sha256-{b64encode(sha256(text.encode()).digest()).decode()}'"
