type: Teradata
evidence: observed
description: Teradata. Tables stand directly in a Database.
layers: [Physical]
top: [Server]
nodes:
  Server: {role: system, children: [Database]}
  Database: {role: database, children: [Table, View]}
  Table: {role: dataset, children: [Column]}
  View: {role: dataset, children: [Column]}
  Column: {role: field}
