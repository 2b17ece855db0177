"""A fingerprint changes if and only if what it covers does."""

import json
import random
from itertools import combinations

import pytest

from tests.support.fingerprints import fingerprints
from tests.support.memory import compile_files

TABLES, COLUMNS = "abcde", "xyz"
EVERY_COLUMN = [f"{table}/{column}" for table in TABLES for column in COLUMNS]
LOGIC = ["", "v * 0.75", "v * 0.20", "trim(v)", "'a b'", "'a  b'"]


def random_fact(rng):
    """Return an edge or a generated column as (source, target, kind), with its logic."""
    source, target = rng.sample(TABLES, 2)
    kind = rng.choice(["direct"] * 5 + ["filter"] * 2 + ["whole", "generated"])
    if kind == "whole":
        return (source, target, kind), ""
    source, target = (f"{table}/{rng.choice(COLUMNS)}" for table in (source, target))
    if kind == "generated":
        return (None, target, kind), rng.choice(LOGIC[1:])
    return (source, target, kind), "" if kind == "filter" else rng.choice(LOGIC)


def edited(facts, rng):
    facts = dict(facts)
    key = rng.choice(list(facts))
    match rng.randrange(3):
        case 0:
            del facts[key]
        case 1 if key[2] in ("direct", "generated"):
            facts[key] = rng.choice(LOGIC[1:])
        case _:
            facts.update([random_fact(rng)])
    return facts


def covered(facts, column):
    """Work out what a fingerprint covers, with none of the compiler's code."""

    def table(name):
        return name and name[0]

    def enters(key, node):
        return key[1] in (node, table(node)) or table(key[1]) == node

    def is_unfed(node):
        is_written = any(table(target) == table(node) for _, target, _ in facts)
        is_read = any(table(source) == table(node) for source, _, _ in facts)
        is_fed = any(enters(key, node) and key[2] != "filter" for key in facts)
        return node in EVERY_COLUMN and not is_fed and (is_written or not is_read)

    reached = [column]
    for node in reached:
        reached += {key[0] for key in facts if key[0] and enters(key, node)} - set(reached)
    upstream = {each for each in facts.items() if any(enters(each[0], node) for node in reached)}
    return upstream, set(filter(is_unfed, reached))


def written(facts, rng):
    """Write the facts as a project, in which everything else is left to chance."""

    def flow(key, logic):
        source, target, kind = key
        logic = logic if "'" in logic else logic.replace(" ", rng.choice(["", " ", "\n  "]))
        said = {"attributes": {"Note": str(rng.random())}} | ({"logic": logic} if logic else {})
        if kind == "whole":
            return {"from": source, "to": target, "map": "whole"}
        if kind == "filter":
            return {"from": source, "to": target, "type": "filter"}
        entry = said | {"from": [source[2]] if source else []}
        other = source[0] if source else next(each for each in TABLES if each != target[0])
        return {"from": other, "to": target[0], "map": "none", "columns": {target[2]: entry}}

    nodes = {
        f"${{host}}/{table}.csv": {
            "as": table,
            "columns": rng.sample(COLUMNS, len(COLUMNS)),
            "attributes": {"Owner": str(rng.random())},
        }
        for table in rng.sample(TABLES, len(TABLES))
    }
    flows = [flow(*each) for each in rng.sample(list(facts.items()), len(facts))]
    cut = rng.randrange(len(flows) + 1)
    documents = [
        {"resources": {"Filesystem": {"nodes": nodes}}},
        {"flows": flows[:cut]},
        {"flows": flows[cut:]},
    ]
    files = {f"{rng.random()}.lineage.yaml": json.dumps(each) for each in documents}
    found = fingerprints(compile_files(files, variables={"host": rng.choice(["dev", "live"])}))
    return {path.split("/", 3)[3].replace(".csv", ""): value for path, value in found.items()}


@pytest.mark.parametrize("seed", range(40))
def test_it_changes_if_and_only_if_what_it_covers_does(seed):
    rng = random.Random(seed)
    versions = [dict(random_fact(rng) for _ in range(rng.randrange(8, 16)))]
    for _ in range(5):
        versions.append(edited(versions[-1], rng))
    results = [(facts, written(facts, rng)) for facts in [versions[0], *versions]]

    for (one, of_one), (other, of_other) in combinations(results, 2):
        changed = {each for each in EVERY_COLUMN if of_one[each] != of_other[each]}
        assert changed == {each for each in EVERY_COLUMN if covered(one, each) != covered(other, each)}


STORED = {
    "lineagec.yaml": """
        vars: {host: dev}
        inputs: [{sql: a.sql, dialect: tsql, into: "/MSSQL/${host}/d/dbo"}]
    """,
    "a.sql": """
        create table loan (id int, amount int, state char(1));
        create table exposure (id int, amount int, weighted int, other int);
        create table lost (id int);
        go
        create view open_loan as
        select l.id, l.amount * 0.75 as amount from loan l left join lost o on o.id = l.id where state = 'o'
        go
        create procedure weigh as begin
          declare @weight int = 2;
          insert into exposure (id, weighted) select id, amount * @weight from open_loan;
        end
        go
        insert into lost select from from;
    """,
    "a.lineage": """
        resource Filesystem {
          ${host}/in.csv as start (amount)
          ${host}/a.csv as a (amount, made)
          ${host}/b.csv as b (amount)
          ${host}/c.csv as c (amount)
        }
        resource "Custom ETL" { h/nightly/load as load }
        start -> a via load {
          amount <- amount = "amount * 0.75"
          made = "now()"
        }
        a -> b by whole
        b -> c
        c -> b
    """,
}


def test_stored_fingerprints_still_hold():
    """Users keep these in their approvals. A change that alters one needs an entry in docs/upgrading.md."""
    found = fingerprints(compile_files(STORED))
    expected = {
        "/Filesystem/dev/in.csv/amount": "d1e755e273b9c16eafc43d777ef06ae2",
        "/Filesystem/dev/a.csv/amount": "095c71068cc9c8e02f2dbbe38f00186b",
        "/Filesystem/dev/a.csv/made": "09baab9528c8de3b53c18bc4bef2aea8",
        "/Filesystem/dev/c.csv/amount": "b0db7c30a0beee66ef74713c994ae7fa",
        "/MSSQL/dev/d/dbo/exposure/weighted": "d576b6c33ab075e8002da4db6bfc6907",
        "/MSSQL/dev/d/dbo/exposure/other": "547d77fadddcd0e96985254667866ec1",
        "/MSSQL/dev/d/dbo/lost/id": "71f0de91d32ee3606fb4979de1975b59",
        "/MSSQL/dev/d/dbo/open_loan/amount": "c6a3a1bdb5eb00dde27c815024f3a5a8",
    }
    assert {path: found[path] for path in expected} == expected


def test_the_environment_plays_no_part():
    dev, live = (fingerprints(compile_files(STORED, variables={"host": host})) for host in ("dev", "live"))
    assert sorted(dev.values()) == sorted(live.values())
    assert dev.keys() != live.keys()


def test_the_order_of_asking_plays_no_part():
    compilation = compile_files(STORED)
    columns = [node for node in compilation.graph.nodes() if node.leaf]
    backwards = {node.path: compilation.approvals.fingerprints.of(node) for node in reversed(columns)}
    assert backwards == fingerprints(compile_files(STORED))


def test_a_long_chain_needs_no_recursion():
    tables = "\n".join(f"h/t{number} as t{number} (x)" for number in range(2001))
    flows = "\n".join(f"t{number + 1} -> t{number}" for number in range(2000))
    found = fingerprints(compile_files({"a.lineage": f"resource Filesystem {{\n{tables}\n}}\n{flows}\n"}))
    assert len(set(found.values())) == 2001
