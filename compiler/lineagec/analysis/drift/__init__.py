"""A project against a later export of the repository of Manta."""
