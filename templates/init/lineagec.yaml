# `lineagec schema project` describes every setting.

# connection: crm  # Names the output files. The default is this folder's name.

vars:
  host: dev.example.com

environments:
  prod: {host: prod.example.com}  # lineagec build --env prod

rules:
  logic-mismatch: warning  # Logic names a column that is not among its sources.
