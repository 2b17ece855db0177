"""A workspace of four teams: `core` -> `dwh`, which is SQL -> `risk`, and `apart`, which stands alone."""

SCHEMA = "/PostgreSQL/${host}/d"

TEAMS = {
    "lineagec.yaml": "members: [teams/*]\nvars: {host: dev}\nenvironments: {prod: {host: live}}\n",
    "teams/core/lineagec.yaml": "connection: core\n",
    "teams/core/m.lineage": "resource PostgreSQL {\n  ${host}/d/core/loan as t (id, amount)\n}\n",
    "teams/dwh/lineagec.yaml": f"inputs: [{{sql: sql, dialect: postgres, into: '{SCHEMA}/dwh'}}]\n",
    "teams/dwh/sql/exposure.sql": "create table exposure as select * from core.loan;\n",
    "teams/risk/lineagec.yaml": "connection: risk\n",
    "teams/risk/m.lineage": (
        f"resource Filesystem {{\n  h/rwa.csv as t (id, amount)\n}}\n{SCHEMA}/dwh/exposure -> t\n"
    ),
    "teams/apart/lineagec.yaml": "connection: apart\n",
    "teams/apart/m.lineage": "resource Filesystem {\n  h/a.csv as a (x)\n  h/b.csv as b (x)\n}\na -> b\n",
}


def with_added(name, text):
    """Return the file of that name with more text at its end."""
    return {name: TEAMS.get(name, "") + text + "\n"}
