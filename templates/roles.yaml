# What a node type of each role may do, unless its template says otherwise.

x-above-tables: &above_tables
  starts: [maps_to, perspective, application_direct, application_filter]
  ends: [maps_to, perspective, application_direct, application_filter]
  placeable: true
  visible_children: 0

x-table: &table
  starts: &data [direct, filter, maps_to, perspective, application_direct, application_filter]
  ends: *data
  placeable: true
  visible_children: 30

x-leaf: &leaf
  <<: *table
  placeable: false
  visible_children: 0

system: *above_tables
database: *above_tables
schema: *above_tables
container: *above_tables

# A load can take a whole folder, and a file whose columns are not listed is inferred to be one.
folder:
  <<: *table
  visible_children: 0

dataset: *table
job: *table
step: *table
report: *table
entity: *table

field: *leaf
job_field: *leaf
report_field: *leaf
attribute: *leaf
