# Google's Data Lineage API, which takes run events only.
title: Dataplex
parent: /v1/projects/PROJECT/locations/LOCATION
path: ":processOpenLineageRunEvent"
joins_all: true
most_bytes: 5000000
most_links: 1000
longest_name: 4000
