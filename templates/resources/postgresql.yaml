type: PostgreSQL
evidence: observed
description: PostgreSQL and Greenplum. Trigger and the leaves of a routine are assumed to be as in Oracle.
layers: [Physical]
top: [Server]
nodes:
  Server: {role: system, children: [Database]}
  Database: {role: database, children: [Schema]}
  Schema: {role: schema, children: [Table, View, Synonym, Procedure, Function, Sequence, Trigger]}
  Table: {role: dataset, children: [Column]}
  View: {role: dataset, children: [Column]}
  Synonym: {role: dataset, children: [Column]}
  Column: {role: field}
  Procedure: {role: job, children: [Parameter, ReturnValue]}
  Function: {role: job, children: [Parameter, ReturnValue]}
  Trigger: {role: job, children: [Parameter, ReturnValue]}
  Sequence: {role: dataset}
  Parameter: {role: job_field}
  ReturnValue: {role: job_field}
