type: Kafka
evidence: assumed
description: Apache Kafka.
layers: [Physical]
top: [Cluster]
nodes:
  Cluster: {role: system, children: [Topic]}
  Topic: {role: dataset, children: [Column]}
  Column: {role: field}
