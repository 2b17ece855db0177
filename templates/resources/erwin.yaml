type: Erwin
evidence: assumed
description: A logical data model in erwin Data Modeler.
layers: [Logical]
top: [Logical System]
nodes:
  Logical System: {role: system, children: [Logical Model File]}
  Logical Model File: {role: folder, children: [Logical Model]}
  Logical Model: {role: container, children: [Logical Entity]}
  Logical Entity:
    role: entity
    children: [Logical Attribute]
    starts: [maps_to, perspective]
    ends: [maps_to]
  Logical Attribute: {role: attribute, starts: [maps_to, perspective], ends: [maps_to]}
