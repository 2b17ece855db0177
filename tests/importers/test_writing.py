"""A Draft is written as sources that compile to exactly what it holds."""

from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lineagec.cli.importing.common import finish
from lineagec.diagnostics.findings import has_errors
from lineagec.importing.destination import Destination
from lineagec.inputs.draft import Draft, facts
from lineagec.model.details import Field, field_values
from lineagec.model.template import EdgeType
from lineagec.pipeline import compile_project
from lineagec.project.location import find_project
from tests.support.memory import edge_lines
from tests.support.names import names
from tests.support.workspace import tidy


def columns(draft, parent, table, column_names):
    return [draft.node(draft.node(parent, table), name, leaf=True) for name in column_names.split()]


def test_edges_fold_into_name_order_filter_and_via():
    draft = Draft()
    schema = draft.path(draft.resource("PostgreSQL"), ["h", "dwh", "Sales"])
    key, first, status = columns(draft, schema, "a", "id first status")
    b_key, name, loaded = columns(draft, schema, "b", "ID name loaded")
    draft.node(schema, "a", "Table"), draft.node(schema, "c", "View")
    job = draft.node(draft.resource("etl", levels=["Job", "Field"]), "load")
    draft.edge(key, b_key, job=job)
    draft.edge(first, name, details=facts(logic="trim(first)"), job=job)
    draft.generated(loaded, facts(logic="now()"), job=job)
    for column in (b_key, name, loaded):
        draft.edge(status, column, EdgeType.FILTER, job=job)
    for source, target in zip((b_key, name, loaded), columns(draft, schema, "c", "x y z"), strict=True):
        draft.edge(source, target)
    assert Destination(Path("out"), "grammar").sources(draft).texts == {
        "postgresql-sales.lineage": tidy("""
            resource PostgreSQL {
              h/dwh/Sales as sales {
                a (id, first, status)
                b (ID, name, loaded)
                c[View] (x, y, z)
              }
            }

            sales/b -> sales/c by order
            """),
        "etl.lineage": tidy("""
            resource etl {
              levels = [Job, Field]
              load
            }

            sales/a -> sales/b via etl/load by name {
              name <- first = "trim(first)"
              loaded = "now()"
              filter status
            }
            """),
    }


def test_the_nodes_of_a_project_are_not_declared_again(workspace):
    workspace.write({"p.lineage": "resource Oracle { D/S/a as s (x) }"})
    destination = Destination(Path("out"), "grammar", ".")
    draft = destination.new_draft()
    schema = draft.path(draft.resource("Oracle"), ["D", "S"])
    draft.edge(*columns(draft, schema, "a", "x"), *columns(draft, schema, "b", "x"))
    sources = destination.sources(draft)
    assert list(sources.texts.values()) == [
        "resource Oracle {\n  D/S/b (x)\n}\n\nalias s_2 = /Oracle/D/S\n\ns_2/a -> s_2/b\n"
    ]
    assert edge_lines(sources.compilation.graph) == ["/Oracle/D/S/a/x -> /Oracle/D/S/b/x"]


@settings(max_examples=150)
@given(st.data(), st.sampled_from(["yaml", "grammar"]))
def test_any_edges_between_awkward_names_fold_without_loss(data, syntax):
    draft = Draft()
    name = st.sampled_from([*data.draw(st.lists(names, min_size=2, max_size=3)), "id", "ID"])
    root = draft.resource("db", levels=["Folder*", "Table", "Column"])
    parent = draft.path(root, data.draw(st.lists(name, max_size=2)))
    leaves = [
        draft.node(draft.node(parent, table), column, leaf=True)
        for table, column in data.draw(st.lists(st.tuples(name, name), min_size=2, max_size=9))
    ]
    leaf, kind, logic = (
        st.sampled_from(leaves),
        st.sampled_from([EdgeType.DIRECT, EdgeType.FILTER]),
        st.sampled_from([None, None, "a", "b"]),
    )
    wanted = data.draw(st.dictionaries(st.tuples(leaf, leaf, kind), logic, max_size=14))
    for edge, text in wanted.items():
        draft.edge(*edge, facts(logic=text))

    texts, compilation, _ = Destination(Path("out"), syntax).sources(draft)
    assert not has_errors(compilation.findings), texts
    assert {node.path for node in compilation.graph.nodes()} == {node.path for node in draft.graph.nodes()}
    assert {
        (e.source.path, e.target.path, e.type): field_values(e.details, Field.LOGIC)
        for e in compilation.graph.edges
    } == {
        (source.path, target.path, kind): (text,) if text else ()
        for (source, target, kind), text in wanted.items()
    }


def test_a_draft_adds_to_a_project_that_has_variables_and_namesakes(workspace):
    source = """
        resource PostgreSQL external {
          ${host}/dwh/sales as sales {
            t[Table] (id)
            t[View] (id)
          }
        }
        """
    workspace.write({"lineagec.yaml": "vars: {host: h}", "a.lineage": source})
    destination = Destination(Path("out"), "yaml", ".")
    draft = destination.new_draft()
    table, view = draft.path(draft.resource("PostgreSQL"), ["h", "dwh", "sales"]).children_named("t")
    draft.edge(table.children["id"], view.children["id"])
    draft.edge(table.children["id"], draft.node(view, "added", leaf=True))

    destination.write(destination.sources(draft), force=False)

    assert edge_lines(compile_project(find_project(["."])).graph) == [
        f"/PostgreSQL/h/dwh/sales/t[Table]/id -> /PostgreSQL/h/dwh/sales/t[View]/{name}"
        for name in ("added", "id")
    ]
    assert workspace.run("check").exit_code == 0


def test_a_table_that_feeds_itself_through_a_job_keeps_that_edge_beside_its_other_sources():
    draft = Draft()
    schema = draft.path(draft.resource("Oracle"), ["D", "S"])
    job = draft.node(draft.resource("etl", levels=["Job", "Field"]), "merge")
    for source in "ab":
        draft.edge(draft.node(schema, source), draft.node(schema, "a"), job=job)

    sources = Destination(Path("out"), "yaml").sources(draft)

    assert sorted(edge_lines(sources.compilation.graph)) == [
        "/Oracle/D/S/a -> /etl/merge",
        "/Oracle/D/S/b -> /etl/merge",
        "/etl/merge -> /Oracle/D/S/a",
    ]
    assert not sources.left_out


@pytest.mark.parametrize("feeders", ["a", "ab"])
def test_a_table_that_feeds_itself_with_no_job_is_reported(feeders, workspace, capsys):
    draft, destination = Draft(), Destination(workspace.root / "out", "yaml")
    schema = draft.path(draft.resource("Oracle"), ["D", "S"])
    for source in feeders:
        draft.edge(draft.node(schema, source), draft.node(schema, "a"))

    finish(destination, destination.sources(draft), [], force=False)

    assert "the edge from `/Oracle/D/S/a` to itself is left out" in capsys.readouterr().out


@settings(max_examples=150)
@given(st.data())
def test_every_edge_of_tables_and_columns_is_written_or_reported(data):
    draft = Draft()
    root = draft.resource("db", levels=["Table", "Column"])
    leaves = [leaf for table in "abc" for leaf in columns(draft, root, table, "x y")]
    job = draft.node(draft.resource("etl", levels=["Job", "Field"]), "load")
    end = st.sampled_from([*root.children.values(), *leaves])
    kinds = st.sampled_from([EdgeType.DIRECT, EdgeType.FILTER])
    edge = st.tuples(end, end, kinds, st.sampled_from([None, job]))
    wanted = data.draw(st.dictionaries(edge, st.sampled_from([None, None, "f"]), max_size=12))
    for (source, target, kind, through), logic in wanted.items():
        draft.edge(source, target, kind, facts(logic=logic), job=through)

    sources = Destination(Path("out"), "yaml").sources(draft)

    assert not has_errors(sources.compilation.findings), sources.texts
    built = {(e.source.path, e.target.path, e.type) for e in sources.compilation.graph.edges}
    onward = [(step, end) for step, end, _ in built if step.startswith(job.path)]
    for source, target, kind, through in wanted:
        if through:
            assert any((source.path, step, kind) in built for step, end in onward if end == target.path)
        elif source is target and not source.leaf:
            assert any(f"`{source.path}`" in finding.message for finding in sources.left_out)
        else:
            assert (source.path, target.path, kind) in built


def test_force_names_the_sources_that_it_did_not_replace(workspace):
    workspace.write({"links.csv": "/db/a/x,/db/b/x", "out/earlier.lineage": "", "out/notes.txt": ""})
    result = workspace.run("import", "manta", "links.csv", "-o", "out", "--force")
    assert "Left as they were: `earlier.lineage`. Delete" in result.stdout
