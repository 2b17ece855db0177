type: Excel
evidence: assumed
description: Microsoft Excel. Write a workbook as `name.xlsx[Workbook]`.
optional: true
layers: [Physical]
top: [Server]
nodes:
  Server: {role: system, children: [Directory, Workbook]}
  Directory: {role: folder, children: [Directory, Workbook]}
  Workbook: {role: folder, children: [Sheet, Table, Pivot Table, Chart]}
  Sheet: {role: dataset, children: [Column]}
  Table: {role: dataset, children: [Column]}
  Column: {role: field}
  Pivot Table: {role: report, children: [Field]}
  Chart: {role: report, children: [Field]}
  Field: {role: report_field}
