type: Netezza
evidence: assumed
description: IBM Netezza.
layers: [Physical]
top: [Server]
nodes:
  Server: {role: system, children: [Database]}
  Database: {role: database, children: [Schema]}
  Schema: {role: schema, children: [Table, View, Synonym, Procedure, Function, Sequence]}
  Table: {role: dataset, children: [Column]}
  View: {role: dataset, children: [Column]}
  Synonym: {role: dataset, children: [Column]}
  Column: {role: field}
  Procedure: {role: job, children: [Parameter, ReturnValue]}
  Function: {role: job, children: [Parameter, ReturnValue]}
  Sequence: {role: dataset}
  Parameter: {role: job_field}
  ReturnValue: {role: job_field}
