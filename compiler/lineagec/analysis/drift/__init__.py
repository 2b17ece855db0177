"""`drift`: compares a project's graph with that of a later export of Manta's repository."""
