"""The reader of SQL scripts. sqlglot parses queries; names are resolved and lineage worked out here."""
