type: Shell
evidence: assumed
description: Shell, PowerShell and batch scripts.
optional: true
layers: [Physical]
top: [Server]
nodes:
  Server: {role: system, children: [Directory, Script]}
  Directory: {role: folder, children: [Directory, Script]}
  Script: {role: job, children: [Command, Field]}
  Command: {role: step, children: [Field]}
  Field: {role: job_field}
