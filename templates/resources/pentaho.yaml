type: Pentaho
evidence: documented
description: Pentaho Data Integration, as in IBM's example of a custom technology.
layers: [Physical]
top: [Pentaho]
nodes:
  Pentaho: {role: system, children: [Pentaho Folder]}
  Pentaho Folder: {role: folder, children: [Pentaho Job]}
  Pentaho Job: {role: job, children: [Pentaho Expression]}
  Pentaho Expression: {role: job_field}
