"""A project of a realistic shape: a file for each subject, with jobs, filters and logic, in both syntaxes."""

TABLES = range(4)
COLUMNS = ", ".join(["id", "status", *(f"value_{number}" for number in range(10))])

YAML = """\
resources:
  PostgreSQL:
    nodes:
      db/dwh/subject_{subject}/raw_{table}: [{columns}, note]
      db/dwh/subject_{subject}/mart_{table}: [{columns}, label, loaded_at]
  Custom ETL:
    nodes:
      etl/subject_{subject}/load_{table}:
flows:
  - from: PostgreSQL/db/dwh/subject_{subject}/raw_{table}
    to: PostgreSQL/db/dwh/subject_{subject}/mart_{table}
    via: Custom ETL/etl/subject_{subject}/load_{table}
    map: name
    columns:
      label: {{from: [note, PostgreSQL/db/dwh/subject_{earlier}/mart_{table}/id], logic: "note || id"}}
      loaded_at: {{logic: now()}}
    filter: [{filter}]
"""
GRAMMAR = """\
resource PostgreSQL {{
  db/dwh/subject_{subject}/raw_{table} ({columns}, note)
  db/dwh/subject_{subject}/mart_{table} ({columns}, label, loaded_at)
}}
resource "Custom ETL" {{
  etl/subject_{subject}/load_{table}
}}
PostgreSQL/db/dwh/subject_{subject}/raw_{table} -> PostgreSQL/db/dwh/subject_{subject}/mart_{table} \
via "Custom ETL"/etl/subject_{subject}/load_{table} by name {{
  label <- note, PostgreSQL/db/dwh/subject_{earlier}/mart_{table}/id = "note || id"
  loaded_at = "now()"
  filter {filter}
}}
"""


def warehouse(files, filter_column="status"):
    """Each subject also reads an earlier one, so that lineage is several steps deep."""
    project = {}
    for subject in range(files):
        template, joint, suffix = (
            (YAML, "---\n", ".lineage.yaml") if subject % 2 else (GRAMMAR, "", ".lineage")
        )
        values = {"subject": subject, "earlier": subject // 2, "columns": COLUMNS, "filter": filter_column}
        parts = (template.format(table=table, **values) for table in TABLES)
        project[f"area_{subject // 25}/subject_{subject}{suffix}"] = joint.join(parts)
    return project
