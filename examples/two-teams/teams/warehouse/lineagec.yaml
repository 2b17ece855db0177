connection: warehouse

inputs:
  - sql: sql
    dialect: postgres
    into: /PostgreSQL/${host}/bank/dwh
