"""The reader of source-to-target mapping sheets."""
