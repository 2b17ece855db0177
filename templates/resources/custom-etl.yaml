type: Custom ETL
evidence: assumed
description: Any tool that moves data and has no template of its own.
layers: [Physical]
top: [Server]
nodes:
  Server: {role: system, children: [Folder, Job]}
  Folder: {role: folder, children: [Folder, Job]}
  Job: {role: job, children: [Step, Field]}
  Step: {role: step, children: [Field]}
  Field: {role: job_field}
