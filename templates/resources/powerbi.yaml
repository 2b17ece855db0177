type: PowerBI
evidence: assumed
description: Microsoft Power BI.
layers: [Physical]
top: [Server]
nodes:
  Server: {role: system, children: [Workspace]}
  Workspace: {role: folder, children: [Report, Dashboard, Dataset]}
  Report: {role: report, children: [Field]}
  Dashboard: {role: report, children: [Field]}
  Field: {role: report_field}
  Dataset: {role: schema, children: [Table]}
  Table: {role: dataset, children: [Column]}
  Column: {role: field}
