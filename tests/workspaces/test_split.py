"""A project that is split into members at random is still the same project."""

from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

from hypothesis import given, settings
from hypothesis import strategies as st

import lineagec
from lineagec.queries.compare import compare
from tests.support.ome import read_zip
from tests.support.round_trips import graph_of
from tests.support.workspace import Workspace

DATABASE = "/PostgreSQL/h/d"
JOBS = ["/Custom ETL/h/p/load", "/Custom ETL/h/p/merge"]


def declaration(path, body):
    _, resource, rest = path.split("/", 2)
    return f"resources: {{{resource}: {{nodes: {{'{rest}': {body}}}}}}}"


def random_parts(random):
    """Return the texts of a project's files by name. Each declares one node or states one flow."""
    sources = [declaration(job, "{}") for job in JOBS]
    scripts, tables, declared = [], [], []
    for number in range(10):
        schema, name = random.choice(["raw", "mart"]), f"t{number}"
        table = f"{DATABASE}/{schema}/{name}"
        kind = random.choice(["columns", "external", "like", "copy", "sql"]) if tables else "columns"
        earlier = tables and random.choice(tables)
        if kind == "sql":
            read = ".".join(earlier.split("/")[-2:])
            scripts.append(f"create table {schema}.{name} as select * from {read} where id > 0;")
        elif kind == "copy":
            sources += [declaration(table, "{}") + f"\nflows: [{earlier} -> {table} by copy]"]
        elif kind == "like":
            sources.append(declaration(table, f"{{like: {earlier}}}"))
        else:
            columns = ", ".join(["id", *random.sample("abcd", 2)])
            external = str(kind == "external").lower()
            sources.append(declaration(table, f"{{columns: [{columns}], external: {external}}}"))
            declared.append(table)
        tables.append(table)
    for _ in range(10):
        target = random.choice(declared)
        source = random.choice([each for each in tables if each != target])
        more = random.choice(
            ["", ", filter: [id]", ", attributes: {Rule: r}", f", via: {random.choice(JOBS)}"]
        )
        sources.append(f"flows: [{{from: {source}, to: {target}{more}}}]")
    return {
        f"{number:02}{suffix}": text
        for suffix, texts in ((".lineage.yaml", sources), (".sql", scripts))
        for number, text in enumerate(texts)
    }


def project_of(parts, folder="."):
    reads_sql = any(name.endswith(".sql") for name in parts)
    text = f"inputs: [{{sql: '*.sql', dialect: postgres, into: {DATABASE}/raw}}]" if reads_sql else ""
    return {f"{folder}/{name}": text for name, text in {"lineagec.yaml": text, **parts}.items()}


def write_both(random, folder):
    """Write the project to `one`, and the same files among some members to `split`."""
    parts = random_parts(random)
    members = [{} for _ in range(random.randint(2, 5))]
    for name, text in parts.items():
        random.choice(members)[name] = text
    Workspace(folder / "one").write(project_of(parts))
    split = Workspace(folder / "split").write({"lineagec.yaml": "members: ['m*']"})
    for number, own in enumerate(members):
        split.write(project_of(own, f"m{number}"))
    return folder / "one", folder / "split"


def built_edges(project):
    """Count the edges in the OME ZIPs, and the edges and links in the ZIPs for Manta's input folder."""
    result = lineagec.build(project, targets=["ome", "manta"])
    assert result.ok, result.findings
    ome, manta = Counter(), Counter()
    for output in result.outputs:
        for name, rows in read_zip(output.path).items():
            if name == "edge.csv":
                ome.update(tuple(row[1:4]) for row in rows)
            elif name.endswith("/edge.csv"):
                manta.update(tuple(row[1:3]) for row in rows if row[3] == "DIRECT")
            elif name.endswith("/links.csv"):
                manta.update(map(tuple, rows))
    return ome, manta


@settings(max_examples=25)
@given(st.randoms(use_true_random=True))
def test_the_members_give_the_same_graph(random):
    with TemporaryDirectory() as folder:
        one, split = map(graph_of, write_both(random, Path(folder)))
        members = {file.read_text(): file.parent.name for file in Path(folder).glob("split/*/*")}

    assert one.edges
    found = compare(one, split)
    assert found.is_empty, found[:2]
    for table in (node for node in split.parents() if node.parent and node.parent.type == "Schema"):
        declared = (f"create table {table.parent.name}.{table.name} ", f"/{table.name}':")
        (owner,) = (name for text, name in members.items() if any(each in text for each in declared))
        assert split.owner(table).project == owner


@settings(max_examples=25)
@given(st.randoms(use_true_random=True))
def test_the_members_builds_hold_each_edge_exactly_once(random):
    with TemporaryDirectory() as folder:
        one, split = map(built_edges, write_both(random, Path(folder)))

    assert split == one
    assert set(split[0].values()) == {1}
