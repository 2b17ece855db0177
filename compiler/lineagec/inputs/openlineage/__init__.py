"""OpenLineage events to a Draft."""
