"""What a reader gives is written as sources that compile to exactly that."""

from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lineagec.diagnostics.findings import has_errors
from lineagec.importing import documents
from lineagec.importing.destination import Destination
from lineagec.importing.run import run_import
from lineagec.inputs.sink import Input, facts
from lineagec.model.details import Field, field_values
from lineagec.model.graph import Owner
from lineagec.model.template import EdgeType
from lineagec.pipeline import compile_project
from lineagec.project.location import find_project
from tests.support.memory import edge_lines
from tests.support.names import names
from tests.support.workspace import tidy


def reader(read):
    """Turn `read(sink, origin)` into an input."""
    return Input("test", lambda sink: read(sink, sink.problems.sources.add("in", "in", "").start))


def columns(sink, at, parent, table, column_names):
    return [sink.node(sink.node(parent, table, at), name, at, leaf=True) for name in column_names.split()]


def printed(input, syntax="yaml", project=None):
    """The input as it was lowered, and its sources, which have passed the self-check."""
    destination = Destination(Path("out"), syntax, project)
    imported = destination.read(input)
    sources = destination.sources(imported)
    assert not has_errors([*imported.findings(), *sources.compilation.findings]), sources.texts
    return imported, sources


def test_edges_fold_into_name_order_filter_and_via():
    @reader
    def input(sink, at):
        schema = sink.path(sink.resource("PostgreSQL", at), ["h", "dwh", "Sales"], at)
        key, first, status = columns(sink, at, schema, "a", "id first status")
        b_key, name, loaded = columns(sink, at, schema, "b", "ID name loaded")
        sink.node(schema, "a", at, "Table"), sink.node(schema, "c", at, "View")
        job = sink.node(sink.resource("etl", at, levels=["Job", "Field"]), "load", at)
        sink.edge(key, b_key, at, job=job)
        sink.edge(first, name, at, details=facts(at, logic="trim(first)"), job=job)
        sink.generated(loaded, at, facts(at, logic="now()"), job=job)
        for column in (b_key, name, loaded):
            sink.edge(status, column, at, EdgeType.FILTER, job=job)
        for source, target in zip(
            (b_key, name, loaded), columns(sink, at, schema, "c", "x y z"), strict=True
        ):
            sink.edge(source, target, at)

    assert printed(input, "grammar")[1].texts == {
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


@reader
def a_to_b(sink, at):
    schema = sink.path(sink.resource("Oracle", at), ["D", "S"], at)
    sink.edge(*columns(sink, at, schema, "a", "x"), *columns(sink, at, schema, "b", "x"), at)


def test_the_nodes_of_a_project_are_not_declared_again(workspace):
    workspace.write({"p.lineage": "resource Oracle { D/S/a as s (x) }"})
    imported, sources = printed(a_to_b, "grammar", ".")
    assert list(sources.texts.values()) == [
        "resource Oracle {\n  D/S/b (x)\n}\n\nalias s_2 = /Oracle/D/S\n\ns_2/a -> s_2/b\n"
    ]
    assert edge_lines(sources.compilation.graph) == ["/Oracle/D/S/a/x -> /Oracle/D/S/b/x"]
    [edge] = imported.graph.edges
    owners = map(imported.graph.owner, (edge.source, edge, edge.target))
    assert list(owners) == [Owner("project"), Owner("project", "test"), Owner("project", "test")]


def test_sources_that_would_lose_an_edge_are_not_written(workspace, monkeypatch):
    monkeypatch.setattr(documents, "fold", lambda *_: ())
    outcome = run_import(a_to_b, Destination(Path("out"), "yaml"), force=False)
    assert [(each.code, each.location.file) for each in outcome.findings] == [("lossy-import", "in")]
    assert not Path("out").exists()


@settings(max_examples=150)
@given(st.data(), st.sampled_from(["yaml", "grammar"]))
def test_any_edges_between_awkward_names_fold_without_loss(data, syntax):
    name = st.sampled_from([*data.draw(st.lists(names, min_size=2, max_size=3)), "id", "ID"])
    kind, logic = st.sampled_from([EdgeType.DIRECT, EdgeType.FILTER]), st.sampled_from([None, None, "a", "b"])
    wanted = {}

    @reader
    def input(sink, at):
        root = sink.resource("db", at, levels=["Folder*", "Table", "Column"])
        parent = sink.path(root, data.draw(st.lists(name, max_size=2)), at)
        pairs = data.draw(st.lists(st.tuples(name, name), min_size=2, max_size=9))
        leaf = st.sampled_from([sink.node(sink.node(parent, t, at), c, at, leaf=True) for t, c in pairs])
        wanted.update(data.draw(st.dictionaries(st.tuples(leaf, leaf, kind), logic, max_size=14)))
        for (source, target, edge_type), text in wanted.items():
            sink.edge(source, target, at, edge_type, facts(at, logic=text))

    imported, (_, compilation) = printed(input, syntax)
    assert {node.path for node in compilation.graph.nodes()} == {node.path for node in imported.graph.nodes()}
    assert {
        (e.source.path, e.target.path, e.type): field_values(e.details, Field.LOGIC)
        for e in compilation.graph.edges
    } == {
        (source.path, target.path, kind): (text,) if text else ()
        for (source, target, kind), text in wanted.items()
    }


def test_an_import_adds_to_a_project_that_has_variables_and_namesakes(workspace):
    source = """
        resource PostgreSQL external {
          ${host}/dwh/sales as sales {
            t[Table] (id)
            t[View] (id)
          }
        }
        """
    workspace.write({"lineagec.yaml": "vars: {host: h}", "a.lineage": source})

    @reader
    def input(sink, at):
        table, view = sink.path(sink.resource("PostgreSQL", at), ["h", "dwh", "sales"], at).children_named(
            "t"
        )
        sink.edge(table.children["id"], view.children["id"], at)
        sink.edge(table.children["id"], sink.node(view, "added", at, leaf=True), at)

    run_import(input, Destination(Path("out"), "yaml", "."), force=False)

    assert edge_lines(compile_project(find_project(["."])).graph) == [
        f"/PostgreSQL/h/dwh/sales/t[Table]/id -> /PostgreSQL/h/dwh/sales/t[View]/{name}"
        for name in ("added", "id")
    ]
    assert workspace.run("check").exit_code == 0


def feeding_a(feeders, *, through_job):
    @reader
    def input(sink, at):
        schema = sink.path(sink.resource("Oracle", at), ["D", "S"], at)
        job = sink.node(sink.resource("etl", at, levels=["Job", "Field"]), "merge", at)
        for source in feeders:
            ends = sink.node(schema, source, at), sink.node(schema, "a", at)
            sink.edge(*ends, at, job=job if through_job else None)

    return input


def test_a_table_that_feeds_itself_through_a_job_keeps_that_edge_beside_its_other_sources():
    imported, sources = printed(feeding_a("ab", through_job=True))
    assert sorted(edge_lines(sources.compilation.graph)) == [
        "/Oracle/D/S/a -> /etl/merge",
        "/Oracle/D/S/b -> /etl/merge",
        "/etl/merge -> /Oracle/D/S/a",
    ]
    assert not imported.findings()


@pytest.mark.parametrize("feeders", ["a", "ab"])
def test_a_table_that_feeds_itself_with_no_job_is_reported(feeders):
    [finding] = printed(feeding_a(feeders, through_job=False))[0].findings()
    assert finding.message == "the edge from `/Oracle/D/S/a` to itself is left out"


@settings(max_examples=150)
@given(st.data())
def test_every_edge_of_tables_and_columns_is_written_or_reported(data):
    wanted = {}

    @reader
    def input(sink, at):
        root = sink.resource("db", at, levels=["Table", "Column"])
        leaves = [leaf for table in "abc" for leaf in columns(sink, at, root, table, "x y")]
        job = sink.node(sink.resource("etl", at, levels=["Job", "Field"]), "load", at)
        end = st.sampled_from([*root.children.values(), *leaves])
        kinds = st.sampled_from([EdgeType.DIRECT, EdgeType.FILTER])
        edge = st.tuples(end, end, kinds, st.sampled_from([None, job]))
        wanted.update(data.draw(st.dictionaries(edge, st.sampled_from([None, None, "f"]), max_size=12)))
        for (source, target, kind, through), logic in wanted.items():
            sink.edge(source, target, at, kind, facts(at, logic=logic), job=through)

    imported, sources = printed(input)

    built = {(e.source.path, e.target.path, e.type) for e in sources.compilation.graph.edges}
    onward = [(step, end) for step, end, _ in built if step.startswith("/etl/load")]
    for source, target, kind, through in wanted:
        if through:
            assert any((source.path, step, kind) in built for step, end in onward if end == target.path)
        elif source is target and not source.leaf:
            assert any(f"`{source.path}`" in finding.message for finding in imported.findings())
        else:
            assert (source.path, target.path, kind) in built


def test_force_names_the_sources_that_it_did_not_replace(workspace):
    workspace.write({"links.csv": "/db/a/x,/db/b/x", "out/earlier.lineage": "", "out/notes.txt": ""})
    result = workspace.run("import", "manta", "links.csv", "-o", "out", "--force")
    assert "warning[leftover-file]: `earlier.lineage` was left as it was" in result.stdout
    assert "delete it" in result.stdout
    assert "notes.txt" not in result.stdout


def test_what_the_projects_own_copy_makes_of_an_import_is_no_loss(workspace):
    workspace.write({"p.lineage": "resource Oracle {\n D/S/a (x)\n D/T\n}\nOracle/D/S -> Oracle/D/T by copy"})
    _, sources = printed(a_to_b, project=".")
    assert "/Oracle/D/S/b/x -> /Oracle/D/T/b/x" in edge_lines(sources.compilation.graph)


@pytest.mark.parametrize(("tables", "points_to_it"), [(2, False), (12, True)])
def test_an_import_that_leaves_many_warnings_points_to_the_baseline(workspace, tables, points_to_it):
    unfed = "resource Filesystem {{\nh/a{0}.csv as a{0} (id)\nh/b{0}.csv as b{0} (id, x)\n}}\na{0} -> b{0}\n"
    workspace.write({"old/m.lineage": "".join(map(unfed.format, range(tables)))})
    workspace.run("build", "old", "--target", "ome", "-o", ".")

    printed = workspace.run("import", "manta", "old.zip", "-o", "new").stdout

    assert (f"A build will give {tables} warnings. `lineagec check --update" in printed) == points_to_it
    assert f"{tables} warnings" in workspace.run("check", "new").stdout
