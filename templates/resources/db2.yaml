type: DB2
evidence: observed
description: IBM Db2. Trigger, Package and the leaves of a routine are assumed to be as in Oracle.
layers: [Physical]
top: [Server]
nodes:
  Server: {role: system, children: [Database]}
  Database: {role: database, children: [Schema]}
  Schema: {role: schema, children: [Table, View, Synonym, Procedure, Function, Sequence, Trigger, Package]}
  Table: {role: dataset, children: [Column]}
  View: {role: dataset, children: [Column]}
  Synonym: {role: dataset, children: [Column]}
  Column: {role: field}
  Procedure: {role: job, children: [Parameter, ReturnValue]}
  Function: {role: job, children: [Parameter, ReturnValue]}
  Trigger: {role: job, children: [Parameter, ReturnValue]}
  Package: {role: folder, children: [Procedure, Function]}
  Sequence: {role: dataset}
  Parameter: {role: job_field}
  ReturnValue: {role: job_field}
