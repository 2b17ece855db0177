"""What `import manta` adds to an import: jobs that fold to `via`, pulls, and the check for losses."""
