"""Outside data to sources. Each importer fills a Draft, and `writing` turns that into files."""
