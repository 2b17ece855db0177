"""Finding and adding statements in a text of the grammar."""

from collections.abc import Iterator, Sequence
from itertools import takewhile
from textwrap import dedent

from lineagec.diagnostics.sources import line_end, line_start
from lineagec.editing.edits import Edit, Extent, insertion, shifted, with_comma, with_comments
from lineagec.editing.move.repair_flows import Additions
from lineagec.model.origin import offset
from lineagec.syntax.document import (
    Document,
    FlowDeclaration,
    NodeBody,
    NodeDeclaration,
    ResourceDeclaration,
    Text,
)
from lineagec.syntax.grammar.printer import grammar_name, grammar_path, print_grammar
from lineagec.syntax.grammar.tree import GrammarToken, GrammarTree


class GrammarEditor:
    """`YamlEditor` has the same methods. Positions are in the old text, and new text is not indented."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._tree = GrammarTree(text)

    def declaration(self, start: int) -> Extent | None:
        """Return the lines of the node or resource declared here, or None if it has no lines of its own."""
        return with_comments(self._text, Extent(start, self._end_of(start)))

    def inline_declaration(self, start: int) -> tuple[Extent, Extent, str]:
        """Return a declaration that shares a line, what goes with it, and what it lacks to stand alone."""
        end = self._end_of(start)
        return Extent(start, end), Extent(len(self._text[:start].rstrip(" \t")), end), ""

    def column(self, start: int) -> tuple[Extent, Extent]:
        """Return the column declared here, and all that goes when it is taken from its list."""
        *_, last = takewhile(lambda token: token.text != ",", self._tree.statement_at(start))
        item = Extent(start, last.end)
        return item, with_comma(self._text, item)

    def table(self, path: str, column: str, start: int) -> str:
        """Return a table's declaration that holds `column`, the text of the column declared at `start`."""
        return f"{grammar_path(path)} ({column})"

    def add_column(self, after: int, column: str, start: int) -> Edit | None:
        """Add such a column to the list whose last is at `after`. Return None if it does not fit the list."""
        return insertion(self.column(after)[0].end, f", {column}")

    def node(self, path: str, body: NodeBody) -> str:
        resource = ResourceDeclaration(Text("_"), nodes=[NodeDeclaration(Text(path), body)])
        return dedent("\n".join(print_grammar(Document(resources=[resource])).split("\n")[1:-2]))

    def resource(self, name: str, nodes: str, after: Extent | None) -> Edit:
        """Declare a resource anew. `after` is another's declaration, if it may stand beside that."""
        block = f"resource {grammar_path(name)} {{\n  {shifted(nodes, 2)}\n}}"
        return insertion(len(self._text.rstrip()), f"\n\n{block}")

    def amend(
        self, flow: FlowDeclaration, additions: Additions, split_flows: Sequence[FlowDeclaration]
    ) -> Iterator[Edit]:
        """Make the additions to a flow, and put the split flows after it."""
        start = offset(flow.origin)
        yield from self.add_to_flow(start, flow, additions)
        if split_flows:
            yield insertion(line_end(self._text, self._end_of(start)), f"\n{_printed(split_flows)}")

    def replace(self, flow: FlowDeclaration, flows: Sequence[FlowDeclaration]) -> Edit:
        """Put other flows in the place of one. The comments inside it go above them."""
        start = offset(flow.origin)
        end = self._end_of(start)
        comments = [comment.text for comment in self._tree.comments if start <= comment.start < end]
        return Edit(start, end, "\n".join([*comments, _printed(flows)]))

    def add_to_flow(self, start: int, flow: FlowDeclaration, additions: Additions) -> Iterator[Edit]:
        tokens = self._tree.statement_at(start)
        options, block = (next((token for token in tokens if token.text == sign), None) for sign in "({")
        *_, head = (token for token in tokens if token not in (options, block))
        if additions.columns and flow.options.strategy is None:
            yield insertion(head.end, " by name")

        settings = []
        for key, names in additions.lists.items():
            items = ", ".join(map(grammar_name, names))
            if (value := options and _value_of(key, options)) is None:
                settings.append(f"{key} = [{items}]")
            elif value.text == "[":
                yield _appended(value, items)
            else:
                yield Edit(value.start, value.end, f"[{value.text}, {items}]")
        if new := ", ".join(settings):
            yield _appended(options, new) if options else insertion(head.end, f" ({new})")

        lines = (
            f"  {grammar_name(name)} <- {grammar_path(path)}\n" for name, path in additions.columns.items()
        )
        if entries := "".join(lines):
            yield self._in_block(block, entries) if block else insertion(tokens[-1].end, f" {{\n{entries}}}")

    def _in_block(self, block: GrammarToken, entries: str) -> Edit:
        closing = block.end - 1
        start = line_start(self._text, closing)
        if before := self._text[start:closing].rstrip():
            return Edit(start + len(before), closing, f"\n{entries}")
        return insertion(start, entries)

    def _end_of(self, statement: int) -> int:
        return self._tree.statement_at(statement)[-1].end


def _printed(flows: Sequence[FlowDeclaration]) -> str:
    return print_grammar(Document(flows=flows)).rstrip("\n")


def _value_of(key: str, options: GrammarToken) -> GrammarToken | None:
    tokens = options.children
    settings = zip(tokens, tokens[1:], tokens[2:], strict=False)
    return next(
        (value for name, sign, value in settings if name.text.strip('"') == key and sign.text == "="), None
    )


def _appended(bracket: GrammarToken, items: str) -> Edit:
    last = next((token for token in reversed(bracket.children) if token.text not in (",", "\n")), None)
    return insertion(last.end, f", {items}") if last else insertion(bracket.start + 1, items)
