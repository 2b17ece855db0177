type: Custom Reports
evidence: assumed
description: Any reporting tool that has no template of its own.
layers: [Physical]
top: [Server]
nodes:
  Server: {role: system, children: [Folder, Report]}
  Folder: {role: folder, children: [Folder, Report]}
  Report: {role: report, children: [Field]}
  Field: {role: report_field}
