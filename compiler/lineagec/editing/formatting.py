"""Formatting a source, with the proof that it still says the same."""

from lineagec.diagnostics.problems import Problems
from lineagec.diagnostics.sources import SourceFile
from lineagec.editing.edits import CannotEditError, with_text
from lineagec.editing.format_grammar import format_grammar, grammar_comments
from lineagec.editing.format_yaml import format_yaml, yaml_comments
from lineagec.syntax.parse import parse_source
from lineagec.syntax.printing import document_values


def formatted(file: SourceFile, problems: Problems) -> str | None:
    """None if the file cannot be read whole, which is reported."""
    own = Problems()
    document = parse_source(file, own)
    if own:
        problems.extend(own)
        return None
    lay_out, comments = (
        (format_grammar, grammar_comments) if file.is_grammar else (format_yaml, yaml_comments)
    )
    text = lay_out(file.text)
    if text != file.text:
        again = parse_source(with_text(file, text), own)
        # As text, since maps that differ only in their order are equal.
        same = not own and repr(document_values(again)) == repr(document_values(document))
        if not same or comments(text) != comments(file.text):
            raise CannotEditError(f"{file.shown_as} is left as it is: formatting would change what it says")
    return text
