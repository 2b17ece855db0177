"""The readers of block structure. They leave SQL statements and expressions as tokens, for sqlglot."""
