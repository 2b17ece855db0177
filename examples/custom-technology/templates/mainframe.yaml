type: Mainframe
description: Data sets and batch jobs on z/OS.
layers: [Physical]
top: [LPAR]
nodes:
  LPAR: {role: system, children: [Catalog, Job Library]}
  Catalog: {role: folder, children: [Data Set]}
  Data Set: {role: dataset, children: [Record Field]}
  Record Field: {role: field}
  Job Library: {role: folder, children: [Batch Job]}
  Batch Job: {role: job, children: [Working Field]}
  Working Field: {role: job_field}
