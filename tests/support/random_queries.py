"""Seeded random DuckDB queries, in which every column that a result is made from changes that result."""

import random

KEYS = ("a.id", "a.g", "b.aid")
"""Only joins and windows read these."""
VALUES = ("a.x", "a.y", "a.j", "a.s.p", "a.s.n.q", "a.l.e", "a.l.f", "b.v", "b.w")
SCHEMA = """
    CREATE TABLE a (id INT, g INT, x BIGINT, y BIGINT, j JSON,
        s STRUCT(p BIGINT, n STRUCT(q BIGINT)), l STRUCT(e BIGINT, f BIGINT)[]);
    CREATE TABLE b (aid INT, v BIGINT, w BIGINT);
"""
_OF_A = (
    "x",
    "y",
    "s.p",
    "a.s.n.q",
    "s['n']['q']",
    "l[1].e",
    "coalesce(j->'k', j->'z')::BIGINT",
    "(j->>'k')::BIGINT",
)


def rows(changed=None):
    """Return statements that fill the tables, with other values in one column or field."""

    def cell(name):
        if name in KEYS:
            usual, other = ("i % 2", "i // 3") if name == "a.g" else ("i", "(i * 2 + 1) % 5")
            return other if name == changed else usual
        return f"i * i + {VALUES.index(name) + (1000 if name == changed else 1)}"

    number, group, x, y, j, p, q, e, f = map(cell, (*KEYS[:2], *VALUES[:7]))
    items = f"[({e}, {f}), ({e} + 1, {f} + 1)]"
    of_a = f"{number}, {group}, {x}, {y}, {{'k': {j}}}, ({p}, {{'q': {q}}}), {items}"
    return f"""INSERT INTO a SELECT {of_a} FROM range(5) r (i);
        INSERT INTO b SELECT {cell("b.aid")}, {cell("b.v")}, {cell("b.w")} FROM range(4) r (i)"""


def _number(pick, atoms, depth=2):
    """Every form grows with each operand that it keeps, so no two changes cancel out."""
    if not depth:
        return pick(atoms)
    one, other = _number(pick, atoms, depth - 1), _number(pick, atoms, depth - 1)
    return pick(
        [
            one,
            f"({one} + {other})",
            f"({{'m': {one}, 'o': {other}}}).{pick('mo')}",
            f"struct_pack(m := {one}, o := {other})['{pick('mo')}']",
            f"(row({one}, {other})::STRUCT(m BIGINT, o BIGINT)).{pick('mo')}",
            f"list_sum([{one}, {other}])::BIGINT",
            f"list_transform([{{'m': {one}, 'o': {other}}}], lambda z: z.{pick('mo')} + 1)[1]",
            f"coalesce(to_json({{'m': {one}}})->'m', '0')::BIGINT",
        ]
    )


def query(seed):
    """Two levels: the inner one packs numbers into a struct and a list, and the outer takes them out."""
    pick = random.Random(seed).choice

    def inner():
        source, more = pick(
            [
                ("a", ()),
                ("a JOIN b ON id = aid", ("v", "w")),
                ("a LEFT JOIN b ON id = aid, unnest(l) u (item)", ("v", "item.e", "item.f")),
            ]
        )
        n = [_number(pick, _OF_A + more, pick([0, 1, 2])) for _ in range(6)]
        window = pick([n[0], f"(sum({n[0]}) OVER (PARTITION BY g))::BIGINT"])
        box = f"{{'h': {n[1]}, 'deep': {{'k': {n[2]}, 'r': {n[3]}}}}}"
        box = pick([box, f"coalesce({box}, NULL)", f"[{box}][1]"])
        return (
            f"SELECT {window} AS plain, {box} AS box, [{{'c': {n[4]}, 'd': {n[5]}}}] AS items FROM {source}"
        )

    first = pick([inner(), f"{inner()} UNION ALL {inner()}"])
    source, more = pick([("m", ()), ("m, unnest(items) t (one)", ("one.c", "one.d"))])
    atoms = ("plain", "box.h", "m.box.deep.k", "(box).deep.r", "items[1].c", *more)
    results = [f"{_number(pick, atoms, pick([0, 1]))} AS r{n}" for n in range(3)]
    results.append(pick(["box.h", "unnest(box.deep)", "box.* EXCLUDE (deep)"]))
    return f"WITH m AS ({first}) SELECT {', '.join(results)} FROM {source}"
