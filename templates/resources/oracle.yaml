type: Oracle
evidence: documented
description: >-
  Oracle Database. There is no Server above a Database. IBM documents the type names; their nesting is as
  seen in scanner output.
layers: [Physical]
top: [Database]
nodes:
  Database: {role: database, children: [Schema]}
  Schema:
    role: schema
    children: [Table, View, PLSQL Synonym, Procedure, Function, Trigger, PLSQL Package, PLSQL Sequence]
  Table: {role: dataset, children: [Column]}
  View: {role: dataset, children: [Column]}
  PLSQL Synonym: {role: dataset, children: [Column]}
  Column: {role: field}
  Procedure: {role: job, children: [Parameter, ReturnValue]}
  Function: {role: job, children: [Parameter, ReturnValue]}
  Trigger: {role: job, children: [Parameter, ReturnValue]}
  PLSQL Package: {role: folder, children: [Procedure, Function]}
  PLSQL Sequence: {role: dataset}
  Parameter: {role: job_field}
  ReturnValue: {role: job_field}
