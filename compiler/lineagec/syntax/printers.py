"""The two syntaxes by name."""

from collections.abc import Callable
from typing import NamedTuple

from lineagec.syntax.document import Document
from lineagec.syntax.grammar.printer import print_grammar
from lineagec.syntax.yaml.printer import print_yaml


class Syntax(NamedTuple):
    suffix: str
    print: Callable[[Document], str]


SYNTAXES = {"yaml": Syntax(".lineage.yaml", print_yaml), "grammar": Syntax(".lineage", print_grammar)}
