"""OME to source to OME gives back what there was."""

import random
import re

import pytest

from lineagec.importing import documents
from tests.support.manta_rows import built_tables, csv_bytes, export_rows, meaning, ome_files, warehouse
from tests.support.round_trips import graph_of
from tests.support.workspace import REPOSITORY

PIECES = [*"aaAbb/\\\"'[],.:#<> \n\r\t", "${x}", "$${", "[Table]", "null", "filter", "é", "名", '"""', "t.a"]
CHAINS = {
    "Oracle": ["Database", "Schema", "Table|View|Procedure", "Column|Parameter"],
    "PostgreSQL": ["Server", "Database", "Schema", "Table|View", "Column"],
    "Filesystem": ["Server", "Directory", "File", "Column"],
    "Oracle scripts": ["Script", "Insert|Where", "ColumnFlow|a[b]|${t}"],
}

both_syntaxes = pytest.mark.parametrize("syntax", ["yaml", "grammar"])


def random_edges(chance, nodes, disorder):
    """Some pass through a new leaf that is named as `via` would name it."""
    rows = list(nodes.values())
    parents = {row[1] for row in rows}
    ends = [row for row in rows if row[1] and (row[0] not in parents or chance.random() < disorder * 2)]
    edges = {}
    for _ in range(30):
        source, target = chance.choice(ends), chance.choice(ends)
        pairs = [(source, source if chance.random() < disorder else target)]
        if chance.random() < 0.3:
            siblings = [[row for row in ends if row[1] == end[1]] for end in (source, target)]
            pairs = zip(siblings[0] if chance.random() < 0.5 else [source] * 4, siblings[1], strict=False)
        kind = chance.choice(["DIRECT", "FILTER"])
        edges.update({(one[0], other[0], kind): one[4] for one, other in pairs})
    for job in chance.sample([row for row in rows if row[0] in parents], 2):
        target = chance.choice([row for row in ends if row[0] not in parents])
        key = job[0], f"{rows[int(target[1])][2]}.{target[2]}", "ColumnFlow"
        if job[4] == "Oracle scripts" and key not in nodes:
            leaf = nodes[key] = [str(len(nodes)), *key, job[4]]
            edges[leaf[0], target[0], "DIRECT"] = job[4]
            edges[chance.choice(ends)[0], leaf[0], chance.choice(["DIRECT", "FILTER"])] = job[4]
    return edges


def random_tables(seed):
    """Half of the graphs keep to their templates. The rest have nodes and edges anywhere."""
    chance = random.Random(seed)
    disorder = chance.choice([0, 0.15])

    def name():
        return "".join(chance.choices(PIECES, k=chance.choice([1, 1, 1, 2, 3])))

    types = chance.sample(list(CHAINS), 3)
    resources = [
        [kind, chance.choice([kind, "r", name()]), kind, chance.choice(["", name()]), "1"] for kind in types
    ]
    nodes = {}

    def grow(parent, resource, levels):
        for _ in range(chance.randint(1, 4 if len(levels) == 1 else 2)):
            key = parent or resource, name(), chance.choice(levels[0].split("|"))
            if key not in nodes:
                own = str(len(nodes))
                nodes[key] = [own, parent, *key[1:], resource]
                if levels[1:]:
                    grow(own, resource, levels[1:])
                if chance.random() < disorder:
                    other = chance.choice(types)
                    grow(own, other, CHAINS[other][-chance.randint(1, 2) :])

    for kind in types:
        grow("", kind, CHAINS[kind])
    edges = random_edges(chance, nodes, disorder)

    def attributes(count):
        names = ["DESCRIPTION", "DATA_TYPE", "TRANSFORMATION_LOGIC", name()]
        values = ["", "x", "decimal(1", name(), name()]
        return [
            [str(chance.randrange(count)), chance.choice(names), chance.choice(values)] for _ in range(25)
        ]

    return {
        "layer": [["1", chance.choice(["Physical", "My layer-1"]), "Physical"], ["2", "Logical", "Other"]],
        "resource": resources,
        "node": list(nodes.values()),
        "edge": [[str(number), *edge, resource] for number, (edge, resource) in enumerate(edges.items())],
        "node_attribute": attributes(len(nodes)),
        "edge_attribute": attributes(len(edges)),
    }


@both_syntaxes
@pytest.mark.parametrize("seed", range(20))
def test_a_random_export_survives(seed, syntax, workspace):
    tables = random_tables(seed)
    rows = export_rows(tables)
    random.Random(seed).shuffle(rows)
    workspace.write({"export.csv": csv_bytes(rows)})

    result = workspace.run("import", "manta", "export.csv", "-o", "out", "--syntax", syntax)

    assert result.exit_code == 0, result.output[:1500]
    assert meaning(built_tables(workspace, "out")) == meaning(tables)


def example_projects():
    """A workspace has a connection for each member, so its members stand in its place."""
    for example in sorted((REPOSITORY / "examples").glob("*/")):
        yield from [each.parent for each in sorted(example.glob("*/**/lineagec.yaml"))] or [example]


@both_syntaxes
@pytest.mark.parametrize("example", list(example_projects()), ids=lambda path: path.name)
def test_every_example_survives(example, syntax, workspace):
    tables = built_tables(workspace, example, "first")

    result = workspace.run("import", "manta", "first/c.zip", "-o", "out", "--syntax", syntax)

    assert result.exit_code == 0, result.output
    assert meaning(built_tables(workspace, "out")) == meaning(tables)


@pytest.mark.parametrize("built", ["c.zip", "c.input.zip", "c.omd.json"])
def test_each_target_gives_back_the_flow_through_its_job(built, workspace):
    example = REPOSITORY / "examples/contact-yaml"
    workspace.run("build", example, "-o", "first", "--connection", "c")

    assert (
        workspace.run("import", "manta", f"first/{built}", "-o", "out", "--syntax", "grammar").exit_code == 0
    )
    text = (workspace.root / "out/pentaho-myfolder.lineage").read_text()
    assert "party_pkg/contact -> masterdata/contact via myfolder/MyJob by name {" in text
    assert "filter status" in text
    assert meaning(built_tables(workspace, "out")) == meaning(built_tables(workspace, example))


def test_builds_whose_names_extend_one_another_are_all_read(workspace):
    names = ["a", "a.b", "a.b.c", "a.b.c.d", "a.b.c.d.e"]
    for name in names:
        workspace.write({"p/p.lineage": f'resource PostgreSQL {{\nh/d/s/"t_{name}" (id)\n}}'})
        workspace.run("build", "p", "-o", "first", "--connection", name, "--target", "manta")

    result = workspace.run("import", "manta", "first", "-o", "out")

    assert result.exit_code == 0, result.output
    assert {node.name for node in graph_of("out").nodes() if node.is_table} == {f"t_{n}" for n in names}


def test_a_fault_in_writing_is_caught_before_anything_is_written(workspace, monkeypatch):
    fold = documents.fold
    monkeypatch.setattr(documents, "fold", lambda *arguments: list(fold(*arguments))[1:])

    result = workspace.write(ome_files(warehouse())).run("import", "manta", "in", "-o", "out")

    assert result.exit_code == 1
    assert "error[lossy-import]: the sources would lose the DIRECT edge" in result.output
    assert not (workspace.root / "out").exists()


@both_syntaxes
@pytest.mark.parametrize(
    ("rows", "words"),
    [
        (
            {"layer": [["2", "Second", "Physical"]], "resource": [["t", "Hive", "Hive", "", "2"]]},
            "both of the type Physical",
        ),
        ({"edge": [["9", "a1", "b1", "MAPS_TO", "o"]]}, "from a Physical layer to a Physical layer"),
        ({"edge": [["9", "a", "b", "PERSPECTIVE", "o"]]}, "it ends in a Physical layer"),
        ({"edge": [["9", "db", "db", "DIRECT", "o"]]}, "no strategy joins a node to itself"),
        ({"edge": [["9", "a", "a", "FILTER", "o"]]}, "no strategy joins a node to itself"),
    ],
)
def test_a_row_against_the_rules_survives_because_the_source_opts_in(rows, words, syntax, workspace):
    tables = {kind: own + rows.get(kind, []) for kind, own in warehouse().items()}

    result = workspace.write(ome_files(tables)).run("import", "manta", "in", "-o", "out", "--syntax", syntax)

    assert result.exit_code == 0, result.output
    assert meaning(built_tables(workspace, "out")) == meaning(tables)
    for path in (workspace.root / "out").iterdir():
        path.write_text(re.sub(r"(unchecked\W+)true", r"\1false", path.read_text()))
    result = workspace.run("check", "out")
    assert result.exit_code == 1
    assert words in result.output


def test_a_row_that_no_source_can_say_is_refused(workspace):
    tables = warehouse()
    tables["layer"].append(["2", "Old (2019)", "Logical"])

    result = workspace.write(ome_files(tables)).run("import", "manta", "in", "-o", "out")

    assert (result.exit_code, result.output.count("error[lossy-import]")) == (1, 1)
    assert "cannot name a layer" in result.output


def test_the_last_value_of_an_edge_attribute_stays_the_last(workspace):
    tables = warehouse() | {"edge_attribute": [["1", "RUN", value] for value in "aba"]}

    workspace.write(ome_files(tables)).run("import", "manta", "in", "-o", "out")

    assert [value for _, _, value in built_tables(workspace, "out")["edge_attribute"]] == ["b", "a"]


def test_a_job_that_only_generates_keeps_its_place_among_the_flows(workspace):
    source = """
        resources:
          PostgreSQL:
            nodes: {h/d/s/a: {as: a, columns: [x]}, h/d/s/b: {as: b, columns: [x, z]}}
          Pentaho:
            nodes: {p/f/one: {as: one}, p/f/two: {as: two}}
        flows:
          - {from: a, to: b, via: one, map: none, columns: {z: {logic: now()}}}
          - {from: a, to: b, via: two}
        """
    built_tables(workspace.write({"first/a.lineage.yaml": source}), "first")

    workspace.run("import", "manta", "built/c.zip", "-o", "out")

    text = (workspace.root / "out/pentaho-f.lineage.yaml").read_text()
    assert text.index("via: f/one") < text.index("via: f/two")
