# `lineagec schema project` describes every setting.
# Lineage that no input gives, owners and PII marks go in *.lineage.yaml files beside this one.

# connection: crm  # Names the output files. The default is this folder's name.

# These files are read again at every build. Their paths start at this folder.
# `into` names the resource, and the server, database and schema in it, where the SQL's tables go.
# For dbt, `base` is where `lineagec diff` looks for the manifest of the base branch.
