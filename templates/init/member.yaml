# A member of a workspace. It has the `vars`, `environments` and `templates` of the workspace's root.
# Its lineage is in *.lineage.yaml files beside this one, and in `inputs`.

# connection: crm  # Names the output files. The default is this folder's name.

rules:
  logic-mismatch: warning  # Logic names a column that is not among its sources.
