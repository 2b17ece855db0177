type: Oracle
evidence: documented
description: >-
  Oracle Database. There is no Server above a Database. IBM documents the type names. Their nesting is as
  seen in scanner output, and is assumed for objects, cursors, variables and their parts.
layers: [Physical]
top: [Database]
nodes:
  Database: {role: database, children: [Schema]}
  Schema:
    role: schema
    children:
      [Table, View, PLSQL Synonym, Procedure, Function, Trigger, PLSQL Package, PLSQL Sequence, PLSQL Object]
  Table: {role: dataset, children: [Column, Pseudocolumn]}
  View: {role: dataset, children: [Column, Pseudocolumn]}
  PLSQL Synonym: {role: dataset, children: [Column, Pseudocolumn]}
  Column: {role: field}
  Pseudocolumn: {role: field}
  Procedure: {role: job, children: &of_routines [Parameter, ReturnValue, PLSQL Variable, PLSQL Cursor]}
  Function: {role: job, children: *of_routines}
  Trigger: {role: job, children: *of_routines}
  PLSQL Package: {role: folder, children: [Procedure, Function, PLSQL Cursor, PLSQL Variable]}
  PLSQL Sequence: {role: dataset, children: [Pseudocolumn]}
  PLSQL Object: {role: folder, children: [Procedure, Function, PLSQL Variable]}
  PLSQL Cursor: {role: job, children: [PLSQL RecordField, Parameter]}
  Parameter: {role: job_field, children: &parts [PLSQL RecordField, PLSQL ArrayItem, Pseudocolumn]}
  ReturnValue: {role: job_field, children: *parts}
  PLSQL Variable: {role: job_field, children: *parts}
  PLSQL RecordField: {role: job_field, children: *parts}
  PLSQL ArrayItem: {role: job_field, children: *parts}
