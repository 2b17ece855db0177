"""The space between the tokens of a `.lineage` file."""

from lineagec.editing.grammar_tokens import Token, grammar_tokens
from lineagec.editing.layout import INDENT, Layout
from lineagec.syntax.grammar.tree import CLOSING, OPENING


def format_grammar(text: str) -> str:
    layout = Layout()
    opened: list[int] = []  # For each open bracket, the indent of its line.
    previous, line_ends = None, 0
    for token in grammar_tokens(text):
        if token.text == "\n":
            line_ends += 1
            continue
        indent = opened[-1] + INDENT if opened else 0
        if token.text in CLOSING.values():
            outer = opened.pop()
            indent = indent if token.text == "]" else outer  # A list's bracket hangs, as it must in YAML.
        if previous is None or line_ends:
            layout.start_line(indent, line_ends)
            layout.add(token.text.rstrip(" \t"))
        elif token.is_comment:
            layout.add_comment(token.text, token.start - previous.end)
        else:
            layout.add(_gap(previous, token) + token.text)
        if token.text in OPENING:
            opened.append(layout.indent)
        previous, line_ends = token, 0
    return layout.text()


def grammar_comments(text: str) -> list[str]:
    return [token.text.rstrip() for token in grammar_tokens(text) if token.is_comment]


def _gap(before: Token, after: Token) -> str:
    tight = (
        before.text in ("(", "[") or after.text in (")", "]", ",", ":") or before.text + after.text == "{}"
    )
    # After a space, a name that starts with `#` would be a comment.
    return "" if tight or after.text.startswith("#") else " "
