annotate:
  /PostgreSQL/${host}/bank/dwh: {attributes: {Owner: warehouse-team}}
