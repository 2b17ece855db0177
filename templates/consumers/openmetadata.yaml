# OpenMetadata's `/api/v1/lineage` is another API, which takes no events.
title: OpenMetadata
path: /api/v1/openlineage/lineage
logic_by_column: true
needs_types: true
joins_all: true
one_job_a_pair: true
# It answers 200 even if it knows none of the tables.
edge_count: lineageEdgesCreated
