"""`drift`: compares a project's graph with an export of Manta's repository, or with other evidence."""
