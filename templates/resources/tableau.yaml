type: Tableau
evidence: assumed
description: Tableau Server and Tableau Cloud.
layers: [Physical]
top: [Server]
nodes:
  Server: {role: system, children: [Site]}
  Site: {role: folder, children: [Project]}
  Project: {role: folder, children: [Workbook, Data Source, Project]}
  Workbook: {role: folder, children: [Worksheet, Dashboard, Data Source]}
  Worksheet: {role: report, children: [Field]}
  Dashboard: {role: report, children: [Field]}
  Field: {role: report_field}
  Data Source: {role: dataset, children: [Column]}
  Column: {role: field}
