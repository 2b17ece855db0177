type: REST API
evidence: assumed
description: An HTTP service. An Endpoint is the last part of an address, and holds the fields of its body.
optional: true
layers: [Physical]
top: [Server]
nodes:
  Server: {role: system, children: [Path, Endpoint]}
  Path: {role: folder, children: [Path, Endpoint]}
  Endpoint: {role: dataset, children: [Field]}
  Field: {role: field}
