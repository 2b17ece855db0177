"""`lineagec fmt`: tidying the space between tokens."""
