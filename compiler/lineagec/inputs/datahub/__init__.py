"""DataHub's lineage file to a Draft."""
