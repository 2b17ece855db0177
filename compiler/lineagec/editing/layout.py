"""The rules for lines and comments that both formatters follow."""

INDENT = 2


class Layout:
    """Formatted text, as it is written from left to right."""

    def __init__(self) -> None:
        self._pieces: list[str] = []
        self.indent = 0
        """Of the line that is being written."""

    def start_line(self, indent: int, line_ends: int) -> None:
        """Of several empty lines one is kept, and none at the top of the file."""
        if self._pieces:
            self._pieces.append("\n" * min(line_ends, 2))
        self._pieces.append(" " * indent)
        self.indent = indent

    def add(self, text: str) -> None:
        self._pieces.append(text)

    def add_comment(self, comment: str, gap: int) -> None:
        """After code. A wider gap is kept, since it lines comments up."""
        self._pieces.append(" " * max(gap, 2) + comment.rstrip(" \t"))

    def text(self, *, end_line: bool = True) -> str:
        text = "".join(self._pieces)
        return text + "\n" if end_line and text and not text.endswith("\n") else text
