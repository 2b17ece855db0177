"""Manta's files to sources: read into a Repository, shaped into a Draft, and checked for losses."""
