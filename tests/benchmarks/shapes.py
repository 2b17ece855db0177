"""Projects that grow in one direction only. Each function takes a size, and returns the project's files.

Every table has the column `status`, which the project to compare with calls `state`.
"""

import json

SETTINGS = "connection: c\nalation: {sources: {/PostgreSQL: {data_source: 1}}}\n"
SCHEMA = "/PostgreSQL/db/dwh/main"
COLUMNS = ["id", "status", "amount"]


def source(tables, flows=(), jobs=(), **more):
    """Write YAML, in which `s` is the schema of the tables, and `j` the folder of the jobs."""
    lines = [
        "resources:",
        "  PostgreSQL:",
        "    nodes:",
        "      db/dwh/main:",
        "        as: s",
        "        nodes:",
    ]
    lines += (f"          {name}: {json.dumps(body)}" for name, body in tables.items())
    lines.append("      db/dwh/other: {type: Schema}")
    if jobs:
        lines += ["  Custom ETL:", "    nodes:", "      etl/nightly:", "        as: j", "        nodes:"]
        lines += (f"          {name}: {json.dumps(body)}" for name, body in jobs.items())
    lines += ["flows:", *(f"  - {json.dumps(flow)}" for flow in flows)]
    lines += (f"{key}: {json.dumps(value, indent=1)}" for key, value in more.items())
    return "\n".join(lines) + "\n"


def project(*arguments, settings=None, **more):
    added = "".join(f"{key}: {json.dumps(value, indent=1)}\n" for key, value in (settings or {}).items())
    return {"lineagec.yaml": SETTINGS + added, "all.lineage.yaml": source(*arguments, **more)}


def numbered(size, prefix="t", body=COLUMNS):
    return {f"{prefix}{number}": body for number in range(size)}


def flow(origin, target, **options):
    return {"from": f"s/{origin}", "to": f"s/{target}", **options}


def table_in_the_grammar(name):
    return f"resource PostgreSQL {{\n  db/dwh/main/{name} ({', '.join(COLUMNS)})\n}}\n"


def readers(size):
    """One table feeds all the others."""
    return project(numbered(size), [flow("t0", f"t{n}") for n in range(1, size)])


def readers_in_the_grammar(size):
    tables = "".join(f"    {name} ({', '.join(COLUMNS)})\n" for name in numbered(size))
    flows = "".join(f"s/t0 -> s/t{n}  # Reader {n}.\n" for n in range(1, size))
    text = f"resource PostgreSQL {{\n  db/dwh/main as s {{\n{tables}  }}\n  db/dwh/other[Schema]\n}}\n{flows}"
    return {"lineagec.yaml": SETTINGS, "all.lineage": text}


def readers_in_files(size):
    """The same, with a file for each reader."""
    files = {f"t{n}.lineage": f"{table_in_the_grammar(f't{n}')}s/t0 -> s/t{n}\n" for n in range(1, size)}
    return project(numbered(1)) | files


def copies(size):
    """The readers have no columns but those that `copy` makes."""
    hub = {"t0": {"columns": dict.fromkeys(COLUMNS, "int")}}
    flows = [flow("t0", f"t{n}", map="copy") for n in range(1, size)]
    return project(numbered(size, body={"type": "Table"}) | hub, flows)


def writers(size):
    """All the other tables feed one, each with logic of its own."""
    return project(numbered(size), [flow(f"t{n}", "t1", logic=f"rule {n}") for n in range(size) if n != 1])


def writers_through_a_job(size):
    flows = [flow(f"t{n}", "t1", via="j/load", logic=f"rule {n}") for n in range(size) if n != 1]
    return project(numbered(size), flows, {"load": {}})


def joined_tables(size):
    """One flow takes a column from each of many tables."""
    entries = {f"status_{n}": f"t{n}/status" for n in range(size)}
    join = {"from": [f"s/t{n}" for n in range(size)], "to": "s/wide", "map": "none", "columns": entries}
    return project(numbered(size) | {"wide": list(entries)}, [join])


def wide_table(size):
    """Three tables of many columns, joined by name and then column by column."""
    columns = [*COLUMNS, *numbered(size, "status_")]
    entries = {name: {"from": name, "logic": f"trim({name})"} for name in columns}
    flows = [flow("t0", "t1"), flow("t1", "t2", map="none", columns=entries, filter=["id"], via="j/load")]
    return project(numbered(3, body=columns), flows, {"load": {}})


def chain(size):
    """Each table feeds the next, through a job of its own."""
    flows = [flow(f"t{n}", f"t{n + 1}", via=f"j/load{n}") for n in range(size - 1)]
    return project(numbered(size), flows, numbered(size - 1, "load", {}))


def chain_of_copies(size):
    flows = [flow(f"t{n}", f"t{n + 1}", map="copy") for n in reversed(range(size - 1))]
    return project(numbered(size, body={"type": "Table"}) | numbered(1), flows)


def likenesses(size):
    """Each table with a generated column has a twin, which is `like` it and takes its edges."""
    twins = {f"twin{n}": {"like": {"node": f"s/t{n}", "edges": True}} for n in range(1, size)}
    flows = [flow("t0", f"t{n}", map="name", columns={"amount": {"logic": "0"}}) for n in range(1, size)]
    return project(numbered(size) | twins, flows)


def busy_job(size):
    """One job loads many tables, each from a source of its own."""
    flows = [flow(f"t{n}", f"t{n + 1}", via="j/load") for n in range(0, size, 2)]
    return project(numbered(size + size % 2), flows, {"load": {}})


def scanned_job(size):
    """The same, as a scanner gives it: the job is a wide table, of which each target reads a small part."""
    tables, fields, flows = numbered(size + size % 2), [], []
    for n in range(0, size, 2):
        own = {column: f"{n} {column}" for column in COLUMNS}
        fields += own.values()
        into = {field: column for column, field in own.items()}
        flows.append({"from": f"s/t{n}", "to": "j/load", "map": "none", "columns": into})
        flows.append({"from": "j/load", "to": f"s/t{n + 1}", "map": "none", "columns": own})
    return project(tables, flows, {"load": fields})


def readers_of_a_wide_table(size):
    """Each reader takes one column by name."""
    readers = {f"t{n}": [f"status_{n}"] for n in range(1, size)}
    hub = {"t0": [*COLUMNS, *numbered(size, "status_")]}
    return project(hub | readers, [flow("t0", name) for name in readers])


def lattice(size):
    """Two jobs at each level read both jobs of the level before, and each loads a table."""
    flows = [{"from": "s/t0", "to": ["j/load0", "j/load1"]}]
    for n in range(size):
        flows.append({"from": f"j/load{n}", "to": f"s/t{n + 1}"})
        if first := n // 2 * 2:
            flows += (
                {"from": f"j/load{first - back}", "to": f"j/load{n}", "logic": "sum"} for back in (1, 2)
            )
    return project(numbered(size + 1), flows, numbered(size, "load"))


def _pairs(size, **more):
    tables = numbered(size + size % 2, body={"columns": COLUMNS, "attributes": {"Owner": "finance"}})
    return project(tables, [flow(f"t{n}", f"t{n + 1}") for n in range(0, size, 2)], **more)


def forbid_rules(size):
    """A rule for each pair of tables, of which every tenth is broken."""
    rules = [{"from": f"s/t{n}", "to": f"s/t{n + 1 if n % 20 == 0 else n - 1}"} for n in range(0, size, 2)]
    return _pairs(size, settings={"policies": {"forbid": rules}})


def broken_forbid_rules(size):
    """One table feeds all the others, and a rule for each of them forbids that."""
    rules = [{"from": "s/t0", "to": f"s/t{n}"} for n in range(1, size)]
    flows = [flow("t0", f"t{n}") for n in range(1, size)]
    return project(numbered(size), flows, settings={"policies": {"forbid": rules}})


def selecting_rules(size):
    """Each table is a product of its own, which a `require` rule and a `forbid` rule select by `where`."""
    tables = {f"t{n}": {"columns": COLUMNS, "attributes": {"Product": f"p{n}"}} for n in range(size)}
    policies = {
        "require": [{"attribute": "Product", "where": {"Product": f"p{n}"}} for n in range(size)],
        "forbid": [{"where": {"Product": f"p{n}"}, "to": f"s/t{n - 1}"} for n in range(1, size)],
    }
    flows = [flow(f"t{n}", f"t{n + 1}") for n in range(0, size - 1, 2)]
    return project(tables, flows, settings={"policies": policies})


def require_rules(size):
    rules = [{"attribute": "Owner", "under": f"s/t{n}"} for n in range(size)]
    return _pairs(size, settings={"policies": {"require": rules}})


def annotations(size):
    """Every source's `status` is marked, and no target's is, so a policy reports each."""
    marks = {f"s/t{n}/status": {"attributes": {"PII": "true"}} for n in range(0, size, 2)}
    return _pairs(size, annotate=marks, settings={"policies": {"propagate": [{"attribute": "PII"}]}})


def leaks(size):
    """One rule, which every reader at the end of a long chain breaks."""
    flows = [flow(f"t{n}", f"t{n + 1}") for n in range(size - 1)]
    flows += [flow(f"t{size - 1}", name) for name in numbered(size, "open")]
    rule = {"from": "s/t0", "to": [f"s/{name}" for name in numbered(size, "open")]}
    return project(numbered(size) | numbered(size, "open"), flows, settings={"policies": {"forbid": [rule]}})


def approvals(size):
    """Every column of a long chain, which ends at `t0`, needs a sign-off that it lacks."""
    tables = numbered(size, body={"columns": COLUMNS, "attributes": {"CDE": "true"}})
    policies = {"approve": [{"where": {"CDE": "true"}, "attribute": "Approved"}]}
    flows = [flow(f"t{n + 1}", f"t{n}", logic="trim") for n in range(size - 1)]
    return project(tables, flows, settings={"policies": policies})


def misspelt_tables(size):
    return project(numbered(size), [flow("t0", f"tt{n}") for n in range(1, size)])


def misspelt_columns(size):
    entries = {name: name.replace("status", "staus") for name in numbered(size, "status_")}
    return project(numbered(2, body=list(entries)), [flow("t0", "t1", map="none", columns=entries)])


def whole_tables(size):
    """Edges between whole tables, to and from one that has many columns."""
    flows = [flow(f"t{n}", "t1", map="whole") for n in range(0, size, 2)]
    flows += [flow("t1", f"t{n}", map="whole") for n in range(3, size, 2)]
    return project(numbered(size) | {"t1": [*COLUMNS, *numbered(size, "status_")]}, flows)


def members(size):
    """A workspace, in which each member reads a table of the one before."""
    files = {"lineagec.yaml": "members: [teams/*]\n"}
    for n in range(size):
        text = table_in_the_grammar(f"t{n}")
        files[f"teams/m{n}/lineagec.yaml"] = f"connection: m{n}\n"
        files[f"teams/m{n}/all.lineage"] = text + (f"{SCHEMA}/t{n - 1} -> {SCHEMA}/t{n}\n" if n else "")
    return files
