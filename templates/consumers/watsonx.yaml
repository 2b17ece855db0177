# IBM watsonx.data intelligence takes run events over HTTP, and job and dataset events in a ZIP.
title: watsonx
path: /gov_lineage/v2/lineage_events/openlineage/batch
ibm_login: true
archive: true
# No limit is known, so both are assumed.
batch_events: 100
batch_bytes: 1000000
