type: PowerDesigner CDM
evidence: observed
description: A conceptual data model in SAP PowerDesigner.
layers: [Conceptual]
top: [Logical System]
nodes:
  Logical System: {role: system, children: [Conceptual Model File]}
  Conceptual Model File: {role: folder, children: [Conceptual Model]}
  Conceptual Model: {role: container, children: [Conceptual Entity]}
  Conceptual Entity:
    role: entity
    children: [Conceptual Attribute]
    starts: [maps_to, perspective]
    ends: [maps_to]
  Conceptual Attribute: {role: attribute, starts: [maps_to, perspective], ends: [maps_to]}
