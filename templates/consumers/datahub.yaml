# DataHub answers 500 to anything but a run event, and names the orchestrator after `processing_engine`.
title: DataHub
path: /openapi/openlineage/api/v1/lineage
# An event's schema becomes the dataset's, and we know only some of an external table's columns.
external_schemas: false
names_are_uris: true
ignores_hosts: true
