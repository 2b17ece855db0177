# The lineage inside the warehouse is read from its SQL at every build.
inputs:
  - sql: sql
    dialect: postgres
    into: /PostgreSQL/${host}/dwh/public

vars:
  host: dwh-dev.example.com

environments:
  prod: {host: dwh.example.com}
