"""What the compiler is doing just now, for a terminal to show. Saying it costs one assignment."""

_current = "Working"


def announce(activity: str) -> None:
    global _current
    _current = activity


def current_activity() -> str:
    return _current
