type: Perspective
evidence: assumed
description: Another way to group nodes, such as by application or by team.
layers: [Perspective]
top: [Container]
nodes:
  Container:
    role: container
    children: [Container]
    starts: [perspective, application_direct, application_filter]
    ends: [perspective, application_direct, application_filter]
