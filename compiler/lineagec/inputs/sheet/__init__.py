"""A source-to-target mapping sheet to a Draft."""
