type: BigQuery
evidence: assumed
description: Google BigQuery. A project is the Database, and a dataset is the Schema.
layers: [Physical]
top: [Server]
nodes:
  Server: {role: system, children: [Database]}
  Database: {role: database, children: [Schema]}
  Schema: {role: schema, children: [Table, View, Procedure, Function]}
  Table: {role: dataset, children: [Column]}
  View: {role: dataset, children: [Column]}
  Column: {role: field}
  Procedure: {role: job, children: [Parameter, ReturnValue]}
  Function: {role: job, children: [Parameter, ReturnValue]}
  Parameter: {role: job_field}
  ReturnValue: {role: job_field}
