"""libyaml's errors in our own words, with a hint for each trap that YAML sets."""

import re

import yaml

from lineagec.diagnostics.codes import Code
from lineagec.diagnostics.problems import Note
from lineagec.diagnostics.sources import line_end, line_start
from lineagec.diagnostics.wording import character_name
from lineagec.model.origin import offset
from lineagec.syntax.values import Reading
from lineagec.syntax.yaml.anchors import RefusedError

_INDENTATION = "check the indentation: entries of one map or list start in the same column"

# Part of libyaml's description, our message, our hint.
_PROBLEMS = (
    ("expected ',' or ']'", "expected `,` or `]` in this list", "close the list, or put the text in quotes"),
    ("expected ',' or '}'", "expected `,` or `}` in this map", "close the map, or put the text in quotes"),
    (
        "mapping values are not",
        "this `: ` cannot start a value here",
        "quote text that holds `: `, or " + _INDENTATION,
    ),
    ("expected key", "this does not line up with the keys above it", _INDENTATION),
    ("expected '-'", "this does not line up with the list above it", _INDENTATION),
    ("expected ':'", "expected `:` after this key", "write `name:` for a node that has nothing more to say"),
    ("cannot start any token", "YAML does not allow this character here", "put the text in quotes"),
    ("unknown escape", "YAML does not know this escape", "use single quotes around text that holds `\\`"),
    ("hexdecimal", "this escape needs hexadecimal digits", "use single quotes around text that holds `\\`"),
    ("invalid Unicode", "this escape is not a character", "write the character itself"),
    ("unexpected end of stream", "this quote is never closed", None),
    ("unexpected document indicator", "this quote is never closed", None),
    ("expected node content", "expected a value here", "close every bracket, and quote text that holds one"),
    ("entries are not allowed", "a list cannot start here", "start each `- ` on a line of its own"),
    ("alphabetic or numeric", "YAML reads this as an anchor or an alias", "put the text in quotes"),
    ("<document start>", "this is outside the map that the file starts with", _INDENTATION),
)
_UNQUOTED_TEXT = re.compile(r"[^\s,\[\]{}'\"]*(?:\$\{[^}]*\}|(?<=[^\s,:\[{])\[[^\]]*\])[^\s,\]}]*")
_FALSE_SPACE = re.compile(r"(?:(?<=:)|(?<= -)|(?<=^-))[^\S\x00-\x7f]", re.MULTILINE)
_QUOTED_THEN_MORE = re.compile(r"""(?:^|[\s\[{,])(?:"[^"]*"|'[^']*')\s*$""")


def report_yaml_error(error: yaml.YAMLError, reading: Reading) -> None:
    file = reading.file
    if isinstance(error, yaml.reader.ReaderError):
        _report_control_character(error, reading)
        return
    assert isinstance(error, yaml.MarkedYAMLError)
    assert error.problem_mark is not None
    problem = error.problem or ""
    origin = file.start + error.problem_mark.index
    context = file.start + error.context_mark.index if error.context_mark else origin
    if "nesting" in problem:  # libyaml reads ahead, and can meet its own limit before we meet ours.
        reading.problems.extend([RefusedError.too_deep(origin).problem])
        return
    message, hint = next((words for part, *words in _PROBLEMS if part in problem), ("this is not YAML", None))
    assert message is not None
    if "never closed" in message or "expected `:`" in message or not file.text[error.problem_mark.index :]:
        origin = context
    line, column = file.line_and_column(origin)
    # The text after a false space runs on into the next line, where libyaml then stumbles.
    line_before = line_start(file.text, max(offset(origin) - column, 0))
    if space := _FALSE_SPACE.search(file.text, line_before, line_end(file.text, offset(origin))):
        message = f"YAML does not take {character_name(space[0])} for a space"
        hint = "type an ordinary space in its place"
        reading.problems.add(Code.SYNTAX, file.start + space.start(), message, hint=hint)
        return
    message, hint = _trap(file.line(line), column - 1, f"{error.context} {problem}") or (message, hint)
    in_brackets = "flow" in (error.context or "") and file.line_and_column(context)[0] != line
    note = Note(context, "opened here") if in_brackets else None
    reading.problems.add(Code.SYNTAX, origin, message, hint=hint, note=note)


def _trap(line: str, column: int, problem: str) -> tuple[str, str] | None:
    if re.search(r"\btag\b", problem):
        return "YAML reads this as a tag", "put text that starts with `!` in quotes"
    if "tab" in problem or line[column : column + 1] == "\t":
        return "YAML does not allow a tab here", "indent with spaces"
    if line.startswith(("<<<<<<<", "=======", ">>>>>>>")):
        return "this is the mark of a merge conflict", "resolve the conflict"
    if line.startswith("```"):
        return "this is a Markdown code fence, not YAML", "delete this line and the one that closes it"
    for text in _UNQUOTED_TEXT.finditer(line):
        if text.start() <= column < text.end() and "expected ','" in problem:
            return (
                f"inside brackets, YAML cuts `{text[0]}` at its own bracket",
                f"put it in quotes: '{text[0]}'",
            )
    if _QUOTED_THEN_MORE.search(line[:column]):
        return "text goes on after its closing quote", "put the whole value in single quotes: '\"a/b\"/c'"
    return None


def _report_control_character(error: yaml.reader.ReaderError, reading: Reading) -> None:
    file = reading.file
    # Unlike its other marks, libyaml counts this position in bytes.
    position = len(file.text.encode()[: error.position].decode(errors="ignore"))
    character = file.text[position : position + 1]
    hint = "if this is UTF-16, save the file as UTF-8" if character == "\0" else "remove it"
    message = f"YAML does not allow the control character {character!a}"
    reading.problems.add(Code.SYNTAX, file.start + position, message, hint=hint)
