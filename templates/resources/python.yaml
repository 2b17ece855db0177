type: Python
evidence: assumed
description: Python scripts and notebooks.
optional: true
layers: [Physical]
top: [Server]
nodes:
  Server: {role: system, children: [Directory, Script, Notebook]}
  Directory: {role: folder, children: [Directory, Script, Notebook]}
  Script: {role: job, children: [Function, Field]}
  Notebook: {role: job, children: [Function, Field]}
  Function: {role: step, children: [Field]}
  Field: {role: job_field}
