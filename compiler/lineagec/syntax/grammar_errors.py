"""Lark's errors in our own words. No token's name reaches a user."""

import re

from lark import UnexpectedInput, UnexpectedToken

from lineagec.syntax.brackets import CLOSING, innermost_open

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
_HINTS = (
    (r"^\0?(<{7}|={7}|>{7})", "this is the mark of a merge conflict"),
    (r"\0\s*(=>|-{2,}>|→|~>)", "an arrow is `->`, or has a type in it: `-filter->`"),
    (r"-\0>|\0-(\w+-)?>\S|\S\0<-|\0<-\S", "an arrow has a space on each side"),
    (r'\0"(?:[^"\\]|\\.)*$', 'close the quote on this line, or use """ for text of several lines'),
    (r"\0'", "the grammar has double quotes only"),
    (r"\0\x00", "if this is UTF-16, save the file as UTF-8"),
    (r"^\s*(resource|alias|filter) *\0(->|<-|=|,)", "put this word in double quotes to use it as a name"),
    (r"^\s*(resource|alias|filter) +-\0>", "put this word in double quotes to use it as a name"),
    (r"\bby\s+\S+.*\0via\b", "`via` comes before `by`"),
    (r":\s*\w+\0\(", 'put a data type that has brackets in double quotes: "decimal(18,2)"'),
    (r"^\s*\w+\0:", "this looks like YAML, which goes in a file named `*.lineage.yaml`"),
    (r"\0(//|--)\s", "a comment starts with `#`"),
    (r"^\s*\0\{", "put `{` at the end of the line before"),
    (r"=\s*[^\s\"]+ *\0[^\s,)}]", "put text that holds spaces or signs in double quotes"),
    (r"[\w.] +\0\w|\w\0[^\s,(){}\[\]:=]", "put a name that holds spaces or signs in double quotes"),
)


def explain_syntax_error(error: UnexpectedInput, text: str) -> tuple[int, str, str | None]:
    """The position, the message and the hint."""
    at_end = isinstance(error, UnexpectedToken) and error.token.type == "$END"
    position = len(text.rstrip()) if at_end else error.pos_in_stream or 0
    if at_end and (unclosed := innermost_open(text)):
        bracket, position = unclosed
        return position, f"this `{bracket}` is never closed", f"add `{CLOSING[bracket]}`"

    accepted = error.interactive_parser.accepts()  # type: ignore[no-untyped-call]
    wanted = [words for token, words in _TOKENS.items() if token in accepted]
    choices = f"{', '.join(wanted[:-1])} or {wanted[-1]}" if len(wanted) > 1 else "".join(wanted)
    before, after = text[:position].rpartition("\n")[2], text[position:].partition("\n")[0]
    word = re.match(r"[\w.]+|[-=<>]+|\S|", after)
    found = f"`{word[0][:40]}`" if word and word[0] else _TOKENS["_NL"]
    marked = f"{before}\0{after}"
    hint = next((hint for pattern, hint in _HINTS if re.search(pattern, marked)), None)
    return position, f"expected {choices or 'nothing more'}, found {found}", hint
