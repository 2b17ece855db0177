"""JSON Schemas for the files that lineagec reads and writes."""
