"""Finding and adding statements in the grammar."""

from collections.abc import Iterator, Sequence
from itertools import pairwise, takewhile
from textwrap import dedent

from lineagec.diagnostics.sources import line_end, line_start
from lineagec.editing.edits import Edit, insertion, shifted
from lineagec.editing.grammar_tokens import Token, grammar_tokens, statement_at
from lineagec.editing.repair import Additions
from lineagec.editing.structure import Extent, list_item, with_comments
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


class GrammarStructure:
    def __init__(self, text: str) -> None:
        self._text = text

    def declaration(self, start: int) -> Extent | None:
        return with_comments(self._text, Extent(start, statement_at(self._text, start)[-1].end))

    def inline_declaration(self, start: int) -> tuple[Extent, Extent, str]:
        end = statement_at(self._text, start)[-1].end
        return Extent(start, end), Extent(len(self._text[:start].rstrip(" \t")), end), ""

    def column(self, start: int) -> tuple[Extent, Extent]:
        tokens = takewhile(lambda token: token.depth or token.text != ",", statement_at(self._text, start))
        item = Extent(start, list(tokens)[-1].end)
        return item, list_item(self._text, item)

    def table(self, path: str, column: str, start: int) -> str:
        return f"{grammar_path(path)} ({column})"

    def add_column(self, after: int, column: str, start: int) -> Edit | None:
        return insertion(self.column(after)[0].end, f", {column}")

    def node(self, path: str, body: NodeBody) -> str:
        resource = ResourceDeclaration(Text("_"), nodes=[NodeDeclaration(Text(path), body)])
        return dedent("\n".join(print_grammar(Document(resources=[resource])).split("\n")[1:-2]))

    def resource(self, name: str, nodes: str, after: Extent | None) -> Edit:
        block = f"resource {grammar_path(name)} {{\n  {shifted(nodes, 2)}\n}}"
        return insertion(len(self._text.rstrip()), f"\n\n{block}")

    def amend(
        self, flow: FlowDeclaration, additions: Additions, split_flows: Sequence[FlowDeclaration]
    ) -> Iterator[Edit]:
        start = offset(flow.origin)
        yield from flow_edits(self._text, start, flow, additions)
        if split_flows:
            end = line_end(self._text, statement_at(self._text, start)[-1].end)
            yield insertion(end, "\n" + print_grammar(Document(flows=split_flows)).rstrip("\n"))

    def replace(self, flow: FlowDeclaration, flows: Sequence[FlowDeclaration]) -> Edit:
        start = offset(flow.origin)
        end = statement_at(self._text, start)[-1].end
        lines = [*comments_in(self._text[start:end]), print_grammar(Document(flows=flows)).rstrip("\n")]
        return Edit(start, end, "\n".join(lines))


def comments_in(text: str) -> list[str]:
    return [token.text for token in grammar_tokens(text) if token.is_comment]


def flow_edits(text: str, start: int, flow: FlowDeclaration, additions: Additions) -> Iterator[Edit]:
    tokens = statement_at(text, start)
    outer = {token.text: token for token in tokens if token.depth == 0 and token.text in "(){}"}
    head = list(takewhile(lambda token: token.text not in "({", tokens))[-1]
    if additions.columns and flow.options.strategy is None:
        yield insertion(head.end, " by name")
    options = [t for t in tokens if outer["("].start < t.start < outer[")"].start] if "(" in outer else []
    settings = []
    for key, names in additions.lists.items():
        items = ", ".join(map(grammar_name, names))
        if value := _value_of(key, options):
            yield from _extended(value, items)
        else:
            settings.append(f"{key} = [{items}]")
    if settings and "(" in outer:
        yield _appended(outer["("], options, ", ".join(settings))
    elif settings:
        yield insertion(head.end, f" ({', '.join(settings)})")
    if entries := "".join(
        f"  {grammar_name(name)} <- {grammar_path(source)}\n" for name, source in additions.columns.items()
    ):
        yield _in_block(text, outer.get("}"), tokens[-1], entries)


def _value_of(key: str, options: Sequence[Token]) -> list[Token]:
    for position, (name, sign) in enumerate(pairwise(options)):
        if name.depth == 1 and name.text.strip('"') == key and sign.text == "=":
            first, *rest = options[position + 2 :]
            return [first, *takewhile(lambda token: token.depth > 1, rest)]
    return []


def _extended(value: Sequence[Token], items: str) -> list[Edit]:
    if value[0].text == "[":
        return [_appended(value[0], value[1:], items)]
    return [Edit(value[0].start, value[0].end, f"[{value[0].text}, {items}]")]


def _appended(bracket: Token, inside: Sequence[Token], items: str) -> Edit:
    last = next((token for token in reversed(inside) if token.text not in (",", "\n")), None)
    return insertion(last.end, f", {items}") if last else insertion(bracket.end, items)


def _in_block(text: str, closing: Token | None, last: Token, entries: str) -> Edit:
    if closing is None:
        return insertion(last.end, f" {{\n{entries}}}")
    start = line_start(text, closing.start)
    if before := text[start : closing.start].rstrip():
        return Edit(start + len(before), closing.start, f"\n{entries}")
    return insertion(start, entries)
