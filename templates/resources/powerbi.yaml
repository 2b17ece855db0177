type: PowerBI
evidence: assumed
description: Microsoft Power BI. A `.pbix` file is a Report, and its `Datamodel` is a Dataset in it.
layers: [Physical]
top: [Server]
nodes:
  Server: {role: system, children: [Workspace]}
  Workspace: {role: folder, children: [Report, Dashboard, Dataset]}
  Report: {role: report, children: [Field, Dataset]}
  Dashboard: {role: report, children: [Field]}
  Field: {role: report_field}
  Dataset: {role: schema, children: [Table]}
  Table: {role: dataset, children: [Column]}
  Column: {role: field}
