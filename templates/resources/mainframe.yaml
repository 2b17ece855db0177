type: Mainframe
evidence: assumed
description: Data sets and batch jobs on z/OS. A Library is a partitioned data set. Write a job as `name[Job]`.
optional: true
layers: [Physical]
top: [LPAR]
nodes:
  LPAR: {role: system, children: [Library, Data Set, Job]}
  Library: {role: folder, children: [Data Set, Job, Program]}
  Data Set: {role: dataset, children: [Record Field]}
  Record Field: {role: field}
  Job: {role: job, children: [Step, Field]}
  Program: {role: job, children: [Field]}
  Step: {role: step, children: [Field]}
  Field: {role: job_field}
