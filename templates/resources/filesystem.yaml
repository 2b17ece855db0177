type: Filesystem
evidence: documented
description: Files on a server, or in an S3 bucket (write `name[Bucket]`).
layers: [Physical]
top: [Server, Bucket]
nodes:
  Server: {role: system, children: [Directory, File]}
  Bucket: {role: system, children: [Directory, File]}
  Directory: {role: folder, children: [Directory, File]}
  File: {role: dataset, children: [Column]}
  Column: {role: field}
