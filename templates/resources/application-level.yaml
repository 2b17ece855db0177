type: Application Level
evidence: assumed
description: Whole applications, joined by application edges where columns are not known.
layers: [Physical]
top: [Application]
nodes:
  Application: {role: system, children: [Component]}
  Component: {role: container, children: [Component]}
