"""A source of dbt refers to a table, which belongs to whoever makes it."""

import json

import pytest

from tests.support.memory import codes, compile_files, edge_lines

ABOVE = "/PostgreSQL/h/d/"


def dbt(folder, model, select, source, catalogued=()):
    """A project with one model in the schema `s`, and one source there."""
    table = {"database": "d", "schema": "s"}
    built = {"name": model, "resource_type": "model", "compiled_code": select}
    manifest = {
        "metadata": {"adapter_type": "postgres"},
        "nodes": {"model.p.m": table | built | {"depends_on": {"nodes": ["source.p.t"]}}},
        "sources": {"source.p.t": table | {"name": source, "resource_type": "source"}},
    }
    columns = {name: {"name": name, "type": "int", "index": at} for at, name in enumerate(catalogued)}
    files = {
        f"{folder}/lineagec.yaml": "inputs: [{dbt: manifest.json, into: /PostgreSQL/h}]",
        f"{folder}/manifest.json": json.dumps(manifest),
    }
    catalog = {"nodes": {}, "sources": {"source.p.t": {"columns": columns}}}
    return files | ({f"{folder}/catalog.json": json.dumps(catalog)} if catalogued else {})


MAKERS = {
    "sql": {
        "maker/lineagec.yaml": f"inputs: [{{sql: t.sql, dialect: postgres, into: {ABOVE}s}}]",
        "maker/t.sql": "create table t (x int)",
    },
    "source": {
        "maker/lineagec.yaml": "connection: maker",
        "maker/m.lineage": "resource PostgreSQL {\nh/d/s/t (x)\n}",
    },
    "dbt": dbt("maker", "t", "select x from d.s.raw", "raw"),
}


def table(built):
    return next(node for node in built.graph.nodes() if node.path == f"{ABOVE}s/t")


@pytest.mark.parametrize("members", ["maker, reader", "reader, maker"])
@pytest.mark.parametrize("catalogued", [(), ("x",), ("x", "dropped")])
@pytest.mark.parametrize("maker", MAKERS)
def test_a_source_is_the_table_of_the_member_that_makes_it(maker, catalogued, members):
    reader = dbt("reader", "m", "select * from d.s.t", "t", catalogued)
    built = compile_files({"lineagec.yaml": f"members: [{members}]"} | MAKERS[maker] | reader)
    assert codes(built) == []
    assert [(node.name, built.graph.owner(node).project) for node in table(built).walk()] == [
        ("t", "maker"),
        ("x", "maker"),
    ]
    assert f"{ABOVE}s/t/x -> {ABOVE}s/m/x" in edge_lines(built.graph)


@pytest.mark.parametrize(("columns", "found"), [(("x",), []), (("x", "y"), ["unresolved-lineage"])])
def test_two_members_may_have_one_source(columns, found):
    one, other = (
        dbt(name, name, "select * from d.s.t", "t", each) for name, each in (("a", ["x"]), ("b", columns))
    )
    built = compile_files({"lineagec.yaml": "members: [a, b]"} | one | other)
    assert codes(built) == found
    assert {f"{ABOVE}s/t/{name} -> {ABOVE}s/b/{name}" for name in columns} <= set(edge_lines(built.graph))


@pytest.mark.parametrize("is_dbt_external", [True, False])
def test_a_source_is_external_if_the_input_that_makes_it_is(is_dbt_external):
    flags = [str(each).lower() for each in (is_dbt_external, not is_dbt_external)]
    settings = f"""
        inputs:
          - {{dbt: reader/manifest.json, into: /PostgreSQL/h, external: {flags[0]}}}
          - {{sql: t.sql, dialect: postgres, into: {ABOVE}s, external: {flags[1]}}}
    """
    files = dbt("reader", "m", "select * from d.s.t", "t", ["x"])
    del files["reader/lineagec.yaml"]
    built = compile_files(files | {"lineagec.yaml": settings, "t.sql": "create table t (x int)"})
    assert codes(built) == []
    assert [node.external for node in table(built).walk()] == [not is_dbt_external] * 2
