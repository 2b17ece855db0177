"""What `import manta` adds to an import: the refusal of rows that no source can say, and pulls."""
