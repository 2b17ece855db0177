"""A Draft to the source files that a person would have written."""
