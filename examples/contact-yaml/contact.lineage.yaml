# Teradata feeds PostgreSQL through a Pentaho job that Manta has no scanner for.
resources:
  Teradata:
    external: true                       # Manta's scanners own these nodes
    nodes:
      TDPROD1.example.com/PARTY_PKG/contact: {type: Table, as: src, columns: [id, first_name, last_name, status]}
  PostgreSQL:
    external: true
    nodes:
      gp.example.com/gp_prod/masterdata/contact: {as: dst, columns: [id, full_name, loaded_at]}
  Pentaho:
    nodes:
      MyProject/MyFolder/MyJob: {as: job}

flows:
  - from: src
    to: dst
    via: job
    map: name
    columns:
      full_name: {from: [first_name, last_name], logic: "first_name || ' ' || last_name"}
      loaded_at: {logic: now()}
    filter: [status]
