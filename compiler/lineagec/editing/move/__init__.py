"""`lineagec mv`: renaming or moving a node, with its lineage kept."""
