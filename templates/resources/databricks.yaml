type: Databricks
evidence: assumed
description: >-
  Databricks with Unity Catalog. The Server is the workspace's host, and a catalog is the Database. Write a
  folder of notebooks as `name[Folder]`.
optional: true
layers: [Physical]
top: [Server]
nodes:
  Server: {role: system, children: [Database, Folder]}
  Database: {role: database, children: [Schema]}
  Schema: {role: schema, children: [Table, View, Procedure, Function]}
  Table: {role: dataset, children: [Column]}
  View: {role: dataset, children: [Column]}
  Column: {role: field}
  Procedure: {role: job, children: [Parameter, ReturnValue]}
  Function: {role: job, children: [Parameter, ReturnValue]}
  Parameter: {role: job_field}
  ReturnValue: {role: job_field}
  Folder: {role: folder, children: [Folder, Notebook, Job]}
  Notebook: {role: job, children: [Field]}
  Job: {role: job, children: [Field]}
  Field: {role: job_field}
