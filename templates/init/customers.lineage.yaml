# A job loads a file into a table. `lineagec expand` shows the columns that this joins.
resources:
  Filesystem:
    nodes:
      localhost/exports/customers.csv: {as: export, columns: [id, first_name, last_name, status]}
  PostgreSQL:
    external: true  # Manta's scanner owns these nodes.
    nodes:
      ${host}/dwh/sales/customer: {type: Table, as: customer, columns: [id, full_name, loaded_at]}
  Scripts:
    levels: [Job, Field]
    nodes:
      load_customers.py: {as: load}

flows:
  - from: export
    to: customer
    via: load
    map: name
    columns:
      full_name: {from: [first_name, last_name], logic: "first_name || ' ' || last_name"}
      loaded_at: {logic: now()}
    filter: [status]
