"""The grammar can say all that YAML can: any Document survives being printed in either, and read back."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lineagec.diagnostics.problems import Problems
from lineagec.diagnostics.sources import SourceMap
from lineagec.macroedges.matching import MatchOptions, Strategy
from lineagec.model.details import Fact, Field
from lineagec.model.paths import Typed, join_path
from lineagec.model.template import EdgeType
from lineagec.syntax.document import (
    CanvasDeclaration,
    ColumnEntry,
    Columns,
    Document,
    FlowDeclaration,
    FlowOptions,
    LayerDeclaration,
    Like,
    NodeBody,
    NodeDeclaration,
    ResourceDeclaration,
    Text,
)
from lineagec.syntax.grammar.printer import print_grammar
from lineagec.syntax.parse import parse_source
from lineagec.syntax.printing import document_values
from lineagec.syntax.values import open_brackets
from lineagec.syntax.yaml.printer import print_yaml
from tests.support.names import names, texts
from tests.support.workspace import tidy

PRINTERS = {"p.lineage.yaml": print_yaml, "p.lineage": print_grammar}


def read(file_name, text):
    problems = Problems()
    document = parse_source(SourceMap().add(file_name, file_name, text), problems)
    assert [problem.message for problem in problems] == [], text
    return document


def builds(record, *arguments, **named):
    """`st.builds` would also fill the fields that are left to their defaults."""
    return st.builds(lambda *given, **by_name: record(*given, **by_name), *arguments, **named)


def maybe(strategy):
    return st.none() | strategy


def few(strategy, **options):
    return st.lists(strategy, max_size=2, **options)


def details(*fields):
    values = {
        field: texts if field is not Field.DATATYPE else texts.filter(lambda t: not open_brackets(t))
        for field in fields
    }
    own = st.fixed_dictionaries(
        {}, optional={field: value.map(lambda v: Fact((v,), 0)) for field, value in values.items()}
    )
    facts = few(texts, min_size=1, unique=True).map(lambda each: Fact(tuple(each), 0))
    return builds(dict.__or__, own, st.dictionaries(names, facts, max_size=2))


name = names.map(Text)
segment = names | builds(Typed, names, names, quoted=st.just(True))
path = builds(
    lambda root, each: Text(root + join_path(each)), st.sampled_from(["", "/"]), few(segment, min_size=1)
)
truth = maybe(st.sampled_from([Text("true"), Text("false")]))
column = builds(NodeBody, type=maybe(name), alias=maybe(name), details=details(*Field))
columns = st.dictionaries(names, column | st.just(NodeBody()), max_size=3).map(
    lambda bodies: Columns(list(bodies), [0] * len(bodies), bodies)
)


def node(children):
    body = builds(
        NodeBody,
        alias=maybe(name),
        external=truth,
        like=maybe(builds(Like, path, st.booleans())),
        resource=maybe(name),
        details=details(Field.DESCRIPTION, Field.LOGIC),
        columns=columns,
        nodes=children,
    )
    return builds(NodeDeclaration, path | st.just(Text("twice")), body)


resource = builds(
    ResourceDeclaration,
    name=path | st.just(Text("twice")),
    layer=maybe(name),
    levels=st.sampled_from([[], [Text("A b*"), Text("C")]]),
    roles=few(st.tuples(name, st.just(Text("job_field")))),
    external=truth,
    description=maybe(texts.map(Text)),
    nodes=few(node(few(node(st.just([]))))),
)
match = builds(MatchOptions, case_sensitive=st.booleans(), strip_source_prefix=few(names).map(tuple))
entry = builds(ColumnEntry, name, few(path), details(Field.LOGIC))
options = builds(
    FlowOptions,
    type=st.sampled_from([EdgeType.DIRECT, EdgeType.FILTER]),
    strategy=st.sampled_from([None, Strategy.WISE, Strategy.COPY]),
    match=match,
    match_tables=match,
    excepted=few(name),
    excepted_tables=few(name),
    columns=few(entry, unique_by=lambda each: each.target),
    filters=few(path),
    via=maybe(path),
    external=st.booleans(),
    unchecked=st.booleans(),
    details=details(Field.DESCRIPTION, Field.LOGIC),
)
flow = builds(FlowDeclaration, st.just(0), few(path, min_size=1), few(path, min_size=1), options)
documents = st.one_of(
    builds(Document, resources=few(resource)),
    builds(Document, flows=few(flow)),
    builds(
        Document,
        layers=few(builds(LayerDeclaration, name, name, st.booleans())),
        aliases=few(st.tuples(name, path)),
        canvases=few(builds(CanvasDeclaration, name, few(path), few(path))),
    ),
)


@settings(max_examples=150)
@given(documents)
def test_any_document_survives_both_syntaxes(document):
    for file_name, printer in PRINTERS.items():
        assert document_values(read(file_name, printer(document))) == document_values(document)


YAML = """
    resources:
      Warehouse:
        type: PostgreSQL
        external: true
        nodes:
          db/dwh/sales:
            as: sales
            nodes:
              customer: {columns: {id: bigint, amount: 'decimal(18,2)', E-mail address: }}
              v_customer: {type: View, columns: [id, label]}
              stage:

    flows:
      - {from: [sales/a, sales/b], to: sales/c, type: filter}
      - from: sales/customer
        to: sales/v_customer
        via: job
        map: name
        match: {ignore_special: true}
        columns:
          label:
            from: [id, amount]
            logic: |-
              case when amount > 0
                then id
              end
          id: id
        filter: [amount]
"""
GRAMMAR = '''
    resource Warehouse[PostgreSQL] external {
      db/dwh/sales as sales {
        customer (id: bigint, amount: "decimal(18,2)", "E-mail address")
        v_customer[View] (id, label)
        stage
      }
    }

    sales/a, sales/b -filter-> sales/c
    sales/customer -> sales/v_customer via job by name (ignore_special = true) {
      label <- id, amount = """
        case when amount > 0
          then id
        end
        """
      id <- id
      filter amount
    }
'''


@pytest.mark.parametrize(("printer", "expected"), [(print_yaml, YAML), (print_grammar, GRAMMAR)])
def test_the_layout_is_what_a_person_would_write(printer, expected):
    assert printer(read("p.lineage.yaml", tidy(YAML))) == tidy(expected)


@pytest.mark.parametrize("file_name", PRINTERS)
def test_long_lists_are_wrapped_and_long_keys_survive(file_name):
    many = [f"column_{number}" for number in range(60)]
    table = NodeDeclaration(Text("t" * 2000), NodeBody(columns=Columns(many, [0] * 60)))
    document = Document(resources=[ResourceDeclaration(Text("db"), nodes=[table])])
    text = PRINTERS[file_name](document)
    assert max(len(line) for line in text.splitlines() if "column_" in line) <= 110
    assert document_values(read(file_name, text)) == document_values(document)
