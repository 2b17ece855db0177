"""The reader of OpenLineage events."""
