"""Line breaking that both printers share."""

from collections.abc import Iterator, Sequence

WIDTH = 110


def wrapped(head: str, items: Sequence[str], tail: str, indent: str) -> Iterator[str]:
    """A list in brackets: on the line of its head if it fits, and else filling lines of its own."""
    line = f"{head}{', '.join(items)}{tail}"
    if len(line) <= WIDTH or not items:
        yield line
        return
    yield head
    line = f"{indent}{items[0]},"
    for item in items[1:]:
        if len(line) + len(item) + 2 > WIDTH:
            yield line
            line = f"{indent}{item},"
        else:
            line += f" {item},"
    yield line
    yield indent + tail
