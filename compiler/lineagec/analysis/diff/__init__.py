"""What differs between the lineage of two versions of a project."""
