type: Redshift
evidence: assumed
description: Amazon Redshift. The Server is the cluster and its region, such as `sales.eu-west-1`.
optional: true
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
