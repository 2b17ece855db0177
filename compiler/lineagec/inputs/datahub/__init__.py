"""The reader of DataHub's lineage file."""
