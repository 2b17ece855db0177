type: MySQL
evidence: assumed
description: MySQL and MariaDB. Tables stand directly in a Database.
layers: [Physical]
top: [Server]
nodes:
  Server: {role: system, children: [Database]}
  Database: {role: database, children: [Table, View, Procedure, Function, Trigger]}
  Table: {role: dataset, children: [Column]}
  View: {role: dataset, children: [Column]}
  Column: {role: field}
  Procedure: {role: job, children: [Parameter, ReturnValue]}
  Function: {role: job, children: [Parameter, ReturnValue]}
  Trigger: {role: job, children: [Parameter, ReturnValue]}
  Parameter: {role: job_field}
  ReturnValue: {role: job_field}
