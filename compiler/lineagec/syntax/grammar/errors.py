"""Lark's errors in our own words. No token's name reaches a user."""

import re
from typing import NamedTuple

from lark import UnexpectedInput, UnexpectedToken

from lineagec.diagnostics.wording import character_name
from lineagec.syntax.grammar.tree import CLOSING, is_closed, unclosed_brackets

_TOKENS = {
    "PATH": "a name",
    "LONG_TEXT": "text",
    "ARROW": "`->`",
    "_FEEDS": "`<-`",
    "_EQUALS": "`=`",
    "_COLON": "`:`",
    "_COMMA": "`,`",
    "_AS": "`as`",
    "_VIA": "`via`",
    "_BY": "`by`",
    "EXTERNAL": "`external`",
    "LPAREN": "`(`",
    "_RPAREN": "`)`",
    "LBRACKET": "`[`",
    "_RBRACKET": "`]`",
    "LBRACE": "`{`",
    "_RBRACE": "`}`",
    "_NL": "the end of the line",
}

# Matched against the line, with \0 where the error is.
_FINAL_HINTS = (
    (r"^\0?(<{7}|={7}|>{7})", "this is the mark of a merge conflict"),
    (r"\0\x00", "if this is UTF-16, save the file as UTF-8"),
    (
        r"^(version|layers|resources|aliases|flows|annotate|canvases)\0:|^---\0$",
        "this looks like YAML, which goes in a file named `*.lineage.yaml`",
    ),
)
_HINTS = (
    (r"\0[^\S \t]", "type an ordinary space in its place"),
    (r"\0\s*(=>|-{2,}>|→|~>)", "an arrow is `->`, or has a type in it: `-filter->`"),
    (r"-\0>|\0-(\w+-)?>\S|\S\0<-|\0<-\S", "an arrow has a space on each side"),
    (r'\0"(?:[^"\\]|\\.)*$', 'close the quote on this line, or use """ for text of several lines'),
    (r"\0'", "the grammar has double quotes only"),
    (r"^\s*(resource|alias|filter) *\0(->|<-|=|,)", "put this word in double quotes to use it as a name"),
    (r"^\s*\S+ +\0(->|<-|<=) ", "a flow is `source -> target`; inside its braces, write `target <- source`"),
    (r"^\s*alias +\S+ +\0", "write `alias name = path`"),
    (r"^\s*annotate +\S+ *\0", "write `annotate path { description = text }`"),
    (r"\bexternal +\0as\b", "`as` comes before `external`"),
    (r"^\s*[^\s=]+ +\0\[", "columns go in round brackets, and a type touches its name: `v[View] (a, b)`"),
    (r"\0;\s*$", "a statement ends with its line, and needs no `;`"),
    (r"\bby\s+\S+.*\0via\b", "`via` comes before `by`"),
    (r":\s*\w+\0\(", 'put a data type that has brackets in double quotes: "decimal(18,2)"'),
    (r"^\s*\w+\0:", "a setting is written `key = value`"),
    (r"\0(//|--)\s", "a comment starts with `#`"),
    (r"^\s*\0\{", "put `{` at the end of the line before"),
    (r"=\s*[^\s\"]+ *\0[^\s,)}]", "put text that holds spaces or signs in double quotes"),
    (r"[\w.] +\0\w|\w\0[^\s,(){}\[\]:=]", "put a name that holds spaces or signs in double quotes"),
)


class Explanation(NamedTuple):
    position: int
    message: str
    hint: str | None
    final: bool = False
    """To go on would only find the same mistake again."""


def explain_syntax_error(error: UnexpectedInput, text: str) -> Explanation:
    at_end = isinstance(error, UnexpectedToken) and error.token.type == "$END"
    position = len(text.rstrip()) if at_end else error.pos_in_stream or 0
    if unclosed := _unclosed(text, position, at_end=at_end):
        return unclosed

    accepted = error.interactive_parser.accepts()  # type: ignore[no-untyped-call]
    before, after = text[:position].rpartition("\n")[2], text[position:].partition("\n")[0]
    if re.match(r">(?!\S)", after) and (shaft := re.search(r"(?<!\S)-(\w+-)?$", before)):
        # Where a name was due, the lexer took the arrow's hyphen for one.
        position, accepted = position - len(shaft[0]), {"PATH"}
        before, after = before[: shaft.start()], shaft[0] + after
    found = _found(after)
    wanted = [words for token, words in _TOKENS.items() if token in accepted and words != found]
    choices = f"{', '.join(wanted[:-1])} or {wanted[-1]}" if len(wanted) > 1 else "".join(wanted)
    message = f"expected {choices or 'something else'}, found {found}"
    if "ARROW" in accepted and found == _TOKENS["ARROW"]:
        message = "this arrow touches a name"
    marked = f"{before}\0{after}"
    hint = next((hint for pattern, hint in (*_FINAL_HINTS, *_HINTS) if re.search(pattern, marked)), None)
    return Explanation(position, message, hint, any(hint == final for _, final in _FINAL_HINTS))


def _unclosed(text: str, position: int, *, at_end: bool) -> Explanation | None:
    """The parser notices a missing bracket or quote only later, so point back at the opening one."""
    if position >= 2 and text.startswith('"""', position - 2):
        return Explanation(position - 2, 'this `"""` is never closed', 'add `"""`', final=True)
    if not (opened := unclosed_brackets(text[:position])):
        return None
    bracket, start = opened[-1]
    if at_end or (bracket != "{" and "\n" in text[start:position] and not is_closed(text, start)):
        return Explanation(start, f"this `{bracket}` is never closed", f"add `{CLOSING[bracket]}`")
    return None


def _found(rest_of_line: str) -> str:
    word = re.match(r"-\w+->|[\w.]+|[-=<>]+|.", rest_of_line.lstrip(" \t"))
    if word is None or word[0] == "#":
        return _TOKENS["_NL"]
    return character_name(word[0]) if len(word[0]) == 1 else f"`{word[0][:40]}`"
